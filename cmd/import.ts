import { basename, displayPath } from "../lib/core/path.ts";
import { stdout } from "../lib/report/terminal/screen.ts";
import { importRecord, readBundle } from "../lib/run/archive/bundle.ts";
import { defineCommand, flag } from "./frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";

export default defineCommand({
  details: "What is imported counts as saved, so aat run clean keeps it.",
  args: [{ name: "file", doc: "an .aar or .aab file" }],
  flags: {
    name: flag.text("NAME", "the name to save it under (default: the file's)"),
    json: OUTPUT_FLAGS.json,
    ...ARCHIVE_FLAGS,
  },
  onProblem: jsonProblem(),
  run({ args: [file], flags }) {
    const { kind, path } = importRecord(readBundle(file), file, archivesOf(flags), flags.name);
    const name = basename(path).replace(/^!/, "");
    if (flags.json) stdout.json({ type: kind, name, ref: basename(path), path });
    else stdout.line(stdout.paint(`Imported ${kind} "${name}" → ${displayPath(path)}`));
    return 0;
  },
});
