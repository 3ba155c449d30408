import { basename } from "../../lib/core/path.ts";
import { type PartName, PARTS } from "../../lib/report/show/parts.ts";
import { printBatch, printRun } from "../../lib/report/show/print.ts";
import { isBundle, openRecord } from "../../lib/run/archive/open.ts";
import { openRun } from "../../lib/run/archive/read.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, OUTPUT_FLAGS } from "../frame/project.ts";

const FLAGS = {
  step: flag.text("ID", "show one step, by its id or by a node that ran once"),
  iteration: flag.integer("show one request of a repeated step, from 1", 1),
  request: flag.boolean("print the request body"),
  response: flag.boolean("print the response body"),
  messages: flag.boolean("print the messages that it sent or read on a stream"),
  inputs: flag.boolean("print the inputs"),
  outputs: flag.boolean("print the outputs"),
  resolutions: flag.boolean("print where each input came from"),
  path: flag.text("PATH", "print what a GJSON path selects in that part (by default the response)"),
  shape: flag.boolean("print the part's structure, one path per line"),
  curl: flag.boolean("print the step's request as a curl command"),
  "max-bytes": flag.integer("cut a printed part here; 0 prints it whole", 0, 65536),
  compact: flag.boolean("print JSON on one line"),
  ...OUTPUT_FLAGS,
  ...ARCHIVE_FLAGS,
};
type Flags = FlagValues<typeof FLAGS>;

function chosenPart(flags: Flags): PartName | undefined {
  const given = (Object.keys(PARTS) as PartName[]).filter((name) => flags[name]);
  if (given.length > 1) throw usageProblem(`choose one of --${given.join(" and --")}`);
  for (const name of ["shape", "curl", "iteration"] as const) {
    if (flags[name] && flags.step === undefined) throw usageProblem(`--${name} needs --step`);
  }
  const part = given[0] ?? (flags.path !== undefined || flags.shape ? "response" : undefined);
  if (flags.compact && !flags.json && !part) throw usageProblem("--compact needs --json, or a part to print");
  if (flags.curl && part) throw usageProblem("--curl prints the whole request, so it takes no part");
  return part;
}

export default defineCommand({
  args: [{ name: "run", doc: "latest, a run or batch id, BATCH/RUN, BATCH/PLAN, a path, or an .aar file" }],
  flags: FLAGS,
  async run({ args: [reference], flags }) {
    const options = { ...flags, part: chosenPart(flags), maxBytes: flags["max-bytes"] };
    const { kind, path } = await openRecord(reference, () => archivesOf(flags));
    if (kind === "run") {
      // An exported run is shown under the file's name, not under the folder that it was unpacked to.
      printRun(isBundle(reference) ? { ...openRun(path), path: reference } : openRun(path), options);
    } else if (isBundle(reference)) {
      throw usageProblem(
        `${reference} is an exported batch`,
        "unpack it with aat import, or open it with aat web view",
      );
    } else if (options.part || flags.step !== undefined) {
      throw usageProblem(`"${reference}" is a batch; name one of its runs, as ${basename(path)}/PLAN`);
    } else printBatch(path, options);
    return 0;
  },
});
