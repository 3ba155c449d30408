import { kindOf } from "../../lib/core/files.ts";
import { basename, dirname, isInside } from "../../lib/core/path.ts";
import { percentEncode } from "../../lib/core/text.ts";
import { openRecord, ownFolderOf } from "../../lib/run/archive/open.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { defineCommand } from "../frame/command.ts";
import { extrasOf } from "../../lib/serve/web/extras.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { archivesOf, RECORD_ARGUMENT } from "../frame/project.ts";
import { projectSite, serveSite, VIEW_FLAGS } from "./site.ts";

export default defineCommand({
  details: "A server that is already showing the archives is reused. A file is shown read-only, and needs no project.",
  args: [{ ...RECORD_ARGUMENT, optional: true }],
  flags: VIEW_FLAGS,
  async run({ args: [reference = "latest"], flags, interrupt }) {
    const found = await openRecord(reference, () => archivesOf(flags));
    const folder = ownFolderOf(found.path);
    const isShelved = kindOf(reference) !== "file" && isInside(archivesOf(flags), folder);
    const alone = {
      shelf: new Shelf(dirname(folder), basename(folder)),
      readOnly: true,
      extras: () => extrasOf(flags.manifest, showWarnings),
    };
    const path = `/${found.kind === "run" ? "runs" : "batches"}/${percentEncode(basename(folder))}`;
    return serveSite(
      isShelved ? projectSite(flags) : alone,
      flags,
      { path, open: !flags["no-open"], reuse: true },
      interrupt(),
    );
  },
});
