import { SuiteDesk, USUAL_SUITE } from "../../lib/serve/spectest/desk.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { archivesIn } from "../../lib/suites/spectest/archives.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { serveSite, VIEW_FLAGS } from "../web/site.ts";
import { REPORT_DIR_FLAG } from "./folder.ts";
import { runForJob } from "./perform.ts";

export default defineCommand({
  details: "This is aat web on the archives of aat spectest run, with a page that shows, updates and runs the suite.",
  flags: {
    host: VIEW_FLAGS.host,
    port: flag.integer("the port, or 0 for a free one", 0, 8088),
    "no-open": VIEW_FLAGS["no-open"],
    file: { ...flag.text("FILE", "the suite, under the current folder", USUAL_SUITE), short: "f" },
    ...REPORT_DIR_FLAG,
  },
  async run({ flags, interrupt }) {
    const { file, "report-dir": reportDir } = flags;
    const output = archivesIn(reportDir);
    await using desk = new SuiteDesk(".", runForJob);
    const site = { shelf: new Shelf(output), extras: () => ({ visualizers: [] }), suite: { desk, file, reportDir } };
    return await serveSite(
      site,
      { ...flags, output, manifest: undefined },
      { path: "/", open: !flags["no-open"] },
      interrupt(),
    );
  },
});
