/** `aat coverage`: which operations and documented statuses a run or a batch reached. */
import { loadSpec } from "../lib/contract/openapi/mod.ts";
import { counted } from "../lib/core/text.ts";
import { coverageOf } from "../lib/report/coverage/measure.ts";
import { coverageLines } from "../lib/report/coverage/text.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import type { Found } from "../lib/run/archive/find.ts";
import { isUnfinished, openWhole } from "../lib/run/archive/open.ts";
import { archiveIn, foldersIn, openRun, stepsOf } from "../lib/run/archive/read.ts";
import { Descriptions, loadProject } from "../lib/suites/graph/check/mod.ts";
import { defineCommand, type Flag, flag, usageProblem } from "./frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";

const least: Flag<number | undefined> = {
  doc: "exit 1 if a smaller share of the operations is covered",
  value: "PERCENT",
  initial: undefined,
  read(text) {
    if (!/^\d+(\.\d+)?%?$/.test(text) || parseFloat(text) > 100) throw new Error("a number from 0 to 100");
    return parseFloat(text);
  },
};

/** The folders of the runs that a record has. A batch counts even if it has not finished. */
function runsOf({ kind, path }: Found): string[] {
  return kind === "batch" ? foldersIn(path).filter(archiveIn) : [path];
}

export default defineCommand({
  args: [{
    name: "run",
    doc: "runs or batches: latest (the default), an id, a path, or an .aar or .aab file",
    optional: true,
    variadic: true,
  }],
  flags: {
    ...ARCHIVE_FLAGS,
    oas: flag.list("FILE", "measure against this OpenAPI file, not the project's"),
    min: least,
    json: OUTPUT_FLAGS.json,
  },
  onProblem: jsonProblem(),
  async run({ args, flags }) {
    const references = args.length > 0 ? args : ["latest"];
    const found = await Promise.all(references.map((one) => openWhole(one, () => archivesOf(flags))));
    if (flags.min !== undefined && found.some(isUnfinished)) {
      throw usageProblem("--min needs runs that have finished, and one has not");
    }
    const runs = [...new Set(found.flatMap(runsOf))];
    const { operations, rpcs } = flags.oas.length > 0
      ? { operations: flags.oas.flatMap((file) => loadSpec(file).operations), rpcs: [] }
      : await new Descriptions(loadProject({ manifest: flags.manifest })).everyCall("name one with --oas FILE");
    const coverage = coverageOf(stepsOf(runs.values().map((run) => openRun(run))), operations, rpcs);
    if (flags.json) stdout.json(coverage);
    else {
      stdout.line(
        stdout.paint(`Coverage of ${counted(runs.length, "run")}`, "dim"),
        "",
        ...coverageLines(coverage, stdout),
      );
    }
    const { covered, total, percent } = coverage.summary.operations;
    if (flags.min === undefined) return 0;
    if ((total > 0 ? covered * 100 / total : 0) >= flags.min) return 0;
    stderr.line(`${stderr.paint("FAILED", "red")}: ${percent}% of operations are covered, below --min ${flags.min}`);
    return 1;
  },
});
