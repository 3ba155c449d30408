import { diffSubjects } from "../../lib/report/diff/runs.ts";
import { diffText } from "../../lib/report/diff/text.ts";
import { storedSubject } from "../../lib/report/subject.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { isUnfinished, openRecord, openWhole } from "../../lib/run/archive/open.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS, RECORD_ARGUMENT } from "../frame/project.ts";

export default defineCommand({
  details: "Compares outcomes, statuses, response shapes and timing, of two runs or two batches.",
  args: [{ ...RECORD_ARGUMENT, name: "before" }, { name: "after", doc: "the same, for the other side" }],
  flags: {
    values: flag.boolean("also compare the values in the responses"),
    "exit-code": flag.boolean("exit 1 if anything but timing changed, or a side has not finished"),
    json: OUTPUT_FLAGS.json,
    ...ARCHIVE_FLAGS,
  },
  onProblem: jsonProblem(),
  async run({ args, flags }) {
    const openBoth = (open: typeof openRecord) => Promise.all(args.map((one) => open(one, () => archivesOf(flags))));
    let found = await openBoth(openRecord);
    if (found[0].kind !== found[1].kind && args.includes("latest")) found = await openBoth(openWhole);
    if (found[0].kind !== found[1].kind) {
      throw usageProblem("a run cannot be compared with a batch", "name one of the batch's runs, as BATCH/PLAN");
    }
    const before = storedSubject(found[0]);
    const after = storedSubject(found[1]);
    const tests = diffSubjects(before, after, flags.values);
    if (flags.json) stdout.json({ version: 1, before: before.id, after: after.id, tests });
    else stdout.line(stdout.paint(`${before.id} → ${after.id}`, "dim"), diffText(tests, flags.values, stdout));
    const hasChanged = tests.some(({ changes }) => changes.some(({ kind }) => kind !== "timing"));
    return flags["exit-code"] && (hasChanged || found.some(isUnfinished)) ? 1 : 0;
  },
});
