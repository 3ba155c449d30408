import { Shelf } from "../../lib/serve/web/shelf.ts";
import { archivesIn } from "../../lib/suites/spectest/archives.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { serveSite, VIEW_FLAGS } from "../web/site.ts";
import { REPORT_DIR_FLAG } from "./folder.ts";

export default defineCommand({
  details: "This is aat web, on the archives of aat spectest run.",
  flags: {
    host: VIEW_FLAGS.host,
    port: flag.integer("the port, or 0 for a free one", 0, 8088),
    "no-open": VIEW_FLAGS["no-open"],
    ...REPORT_DIR_FLAG,
  },
  run({ flags, interrupt }) {
    const output = archivesIn(flags["report-dir"]);
    const site = { shelf: new Shelf(output), extras: () => ({ visualizers: [] }) };
    return serveSite(
      site,
      { ...flags, output, manifest: undefined },
      { path: "/", open: !flags["no-open"] },
      interrupt(),
    );
  },
});
