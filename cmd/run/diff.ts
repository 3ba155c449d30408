import { counted, shorten } from "../../lib/core/text.ts";
import { type Change, diffSubjects, type TestDiff } from "../../lib/report/diff/runs.ts";
import { storedSubject } from "../../lib/report/subject.ts";
import { columns, stdout, type Style } from "../../lib/report/terminal/screen.ts";
import { openRecord, openWhole } from "../../lib/run/archive/open.ts";
import { defineCommand, flag, usageProblem } from "../frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS, RECORD_ARGUMENT } from "../frame/project.ts";

const MOST_PER_STEP = 25;
const LONGEST_VALUE = 60;

function changeText({ kind, path, before, after }: Change): string {
  const [a, b] = [before, after].map((text) => text && shorten(text, LONGEST_VALUE));
  const text = a === undefined ? `added (${b})` : b === undefined ? `removed (was ${a})` : `${a} → ${b}`;
  const isVerdict = kind === "outcome" || kind === "result";
  const style: Style | undefined = isVerdict && b
    ? (b === "passed" ? "green" : "red")
    : b === undefined
    ? "yellow"
    : undefined;
  return (path ? `${stdout.paint(path, "cyan")}: ` : "") + stdout.paint(text, style);
}

function testLines({ name, changes }: TestDiff): string[] {
  const rows = [...Map.groupBy(changes, ({ step }) => step ?? "(run)")].flatMap(([step, all]) => [
    ...all.slice(0, MOST_PER_STEP).map((change, at) => [
      at === 0 ? stdout.paint(step) : "",
      stdout.paint(change.kind, "dim"),
      changeText(change),
    ]),
    ...all.length > MOST_PER_STEP ? [["", "", `… and ${all.length - MOST_PER_STEP} more; --json has them all`]] : [],
  ]);
  return ["", stdout.paint(name, "bold"), ...columns(rows, "  ")];
}

export default defineCommand({
  details: "Compares outcomes, statuses, response shapes and timing, of two runs or two batches.",
  args: [{ ...RECORD_ARGUMENT, name: "before" }, { name: "after", doc: "the same, for the other side" }],
  flags: {
    values: flag.boolean("also compare the values in the responses"),
    "exit-code": flag.boolean("exit 1 if anything but timing changed"),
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
    const [a, b] = found.map(storedSubject);
    const tests = diffSubjects(a, b, flags.values);
    const changes = tests.flatMap((test) => test.changes);
    const total = changes.length > 0 ? counted(changes.length, "change") : "No change";
    const scope = flags.values ? "" : " in outcomes, statuses, shapes or timing; --values also compares values";
    if (flags.json) stdout.json({ version: 1, before: a.id, after: b.id, tests });
    else {
      stdout.line(
        [stdout.paint(`${a.id} → ${b.id}`, "dim"), ...tests.flatMap(testLines), "", total + scope].join("\n"),
      );
    }
    return flags["exit-code"] && changes.some(({ kind }) => kind !== "timing") ? 1 : 0;
  },
});
