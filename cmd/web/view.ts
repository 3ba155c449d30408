import { kindOf, scratchFolder, writeAtomically } from "../../lib/core/files.ts";
import { basename, dirname, isInside, join } from "../../lib/core/path.ts";
import { percentEncode } from "../../lib/core/text.ts";
import { nameFromFile } from "../../lib/run/archive/names.ts";
import { openRecord } from "../../lib/run/archive/open.ts";
import { openRun } from "../../lib/run/archive/read.ts";
import { ARCHIVE_FILE } from "../../lib/run/archive/write.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { defineCommand } from "../frame/command.ts";
import { extrasOf } from "../frame/extras.ts";
import { archivesOf, RECORD_ARGUMENT } from "../frame/project.ts";
import { projectSite, serveSite, VIEW_FLAGS } from "./site.ts";

/** A run's folder. An archive that lies on its own is copied into one, so that its neighbours are not served. */
function folderOf(path: string): string {
  if (kindOf(path) === "folder") return path;
  const { metadata } = openRun(path);
  if (basename(path) === ARCHIVE_FILE && basename(dirname(path)) === metadata.runId) return dirname(path);
  const folder = join(scratchFolder(), nameFromFile(path));
  writeAtomically(join(folder, ARCHIVE_FILE), Deno.readFileSync(path));
  return folder;
}

export default defineCommand({
  details: "A server that is already showing the archives is reused. A file is shown read-only, and needs no project.",
  args: [{ ...RECORD_ARGUMENT, optional: true }],
  flags: VIEW_FLAGS,
  async run({ args: [reference = "latest"], flags, interrupt }) {
    const found = await openRecord(reference, () => archivesOf(flags));
    const folder = folderOf(found.path);
    const isShelved = kindOf(reference) !== "file" && isInside(archivesOf(flags), folder);
    const alone = {
      shelf: new Shelf(dirname(folder), basename(folder)),
      readOnly: true,
      extras: () => extrasOf(flags.manifest),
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
