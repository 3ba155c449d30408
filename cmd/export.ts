import { writeOutput } from "../lib/core/output.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { EXPORT_SIGNATURE, exportRecord, EXTENSIONS } from "../lib/run/archive/bundle.ts";
import { folderName, openWhole } from "../lib/run/archive/open.ts";
import { defineCommand, flag, FORCE_FLAG } from "./frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS, RECORD_ARGUMENT } from "./frame/project.ts";

export default defineCommand({
  details: "The file is a zip that aat import, aat web view and aat report read.",
  args: [RECORD_ARGUMENT],
  flags: {
    file: { ...flag.text("FILE", "where to write it (default: NAME.aar for a run, NAME.aab for a batch)"), short: "o" },
    json: OUTPUT_FLAGS.json,
    ...FORCE_FLAG,
    ...ARCHIVE_FLAGS,
  },
  onProblem: jsonProblem(),
  async run({ args: [reference], flags }) {
    const found = await openWhole(reference, () => archivesOf(flags));
    const name = folderName(found).replace(/^!/, "");
    const path = flags.file ?? name + EXTENSIONS[found.kind];
    writeOutput({ path, signature: EXPORT_SIGNATURE, force: flags.force }, exportRecord(found));
    if (flags.json) stdout.json({ type: found.kind, name, path });
    else stdout.line(stdout.paint(`Exported ${found.kind} "${name}" → ${path}`));
    return 0;
  },
});
