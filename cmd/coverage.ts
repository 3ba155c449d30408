/** `aat coverage`: which operations and documented statuses a run or a batch reached. */
import { loadSpec, type Spec } from "../lib/contract/openapi/mod.ts";
import { problem } from "../lib/core/diagnostic.ts";
import { basename, dirname, join } from "../lib/core/path.ts";
import { kindOf, listFolder } from "../lib/core/files.ts";
import { counted } from "../lib/core/text.ts";
import { coverageOf } from "../lib/report/coverage/measure.ts";
import { coverageLines } from "../lib/report/coverage/text.ts";
import { stderr, stdout } from "../lib/report/terminal/screen.ts";
import { findRecord } from "../lib/run/archive/find.ts";
import { archiveIn, openRun } from "../lib/run/archive/read.ts";
import { BATCH_FILE } from "../lib/run/archive/write.ts";
import type { StepRecord } from "../lib/run/record.ts";
import { Descriptions } from "../lib/suites/graph/contract/descriptions.ts";
import { loadProject } from "../lib/suites/graph/project/project.ts";
import { defineCommand, type Flag, flag } from "./frame/command.ts";
import { ARCHIVE_FLAGS, archivesOf, jsonProblem, OUTPUT_FLAGS } from "./frame/project.ts";

const least: Flag<number | undefined> = {
  doc: "exit 1 if a smaller share of the operations ran",
  value: "PERCENT",
  initial: undefined,
  read(text) {
    if (!/^\d+(\.\d+)?%?$/.test(text) || parseFloat(text) > 100) throw new Error("a number from 0 to 100");
    return parseFloat(text);
  },
};

export async function contractOf(manifest: string | undefined): Promise<{ specs: Spec[]; rpcs: string[] }> {
  const descriptions = new Descriptions(loadProject({ manifest }));
  const { specs, protos } = descriptions.files;
  if (specs.length + protos.length === 0) {
    throw problem("no-spec", "the project names no OpenAPI file and no descriptors", {
      advice: "name one with --oas FILE",
    });
  }
  const methods = await Promise.all(protos.map((file) => descriptions.methods(file)));
  return {
    specs: await Promise.all(specs.map((file) => descriptions.spec(file))),
    rpcs: methods.flatMap((all) => [...all.keys()]),
  };
}

/** The folders of the runs that a reference names. `latest` is the whole batch when the last run was part of one. */
function runsOf(reference: string, archives: () => string): string[] {
  const { kind, path } = findRecord(reference, archives);
  const isInBatch = reference === "latest" &&
    (kindOf(join(path, "..", BATCH_FILE)) || basename(dirname(path)).startsWith("batch-"));
  const batch = kind === "batch" ? path : isInBatch ? dirname(path) : undefined;
  return batch ? listFolder(batch).map(({ name }) => join(batch, name)).filter(archiveIn) : [path];
}

function* stepsOf(runs: readonly string[]): Generator<StepRecord> {
  for (const run of runs) for (const step of openRun(run).steps) yield step.load();
}

export default defineCommand({
  args: [{
    name: "run",
    doc: "runs or batches: latest (the default), an id or a path",
    optional: true,
    variadic: true,
  }],
  flags: {
    ...ARCHIVE_FLAGS,
    oas: flag.list("FILE", "measure against this OpenAPI file, not the project's"),
    min: least,
    json: OUTPUT_FLAGS.json,
  },
  onProblem: jsonProblem((error) => ({ error })),
  async run({ args, flags }) {
    const runs = [
      ...new Set((args.length > 0 ? args : ["latest"]).flatMap((one) => runsOf(one, () => archivesOf(flags)))),
    ];
    const { specs, rpcs } = flags.oas.length > 0
      ? { specs: flags.oas.map(loadSpec), rpcs: [] }
      : await contractOf(flags.manifest);
    const coverage = coverageOf(stepsOf(runs), specs.flatMap((spec) => spec.operations), rpcs);
    if (flags.json) stdout.json(coverage);
    else {stdout.line(
        stdout.paint(`Coverage of ${counted(runs.length, "run")}`, "dim"),
        "",
        ...coverageLines(coverage, stdout),
      );}
    const { covered, total, percent } = coverage.summary.operations;
    if (flags.min === undefined || (total > 0 ? covered * 100 / total : 0) >= flags.min) return 0;
    stderr.line(`${stderr.paint("FAILED", "red")}: ${percent}% of operations ran, below --min ${flags.min}`);
    return 1;
  },
});
