/** Tools that read archives. Whatever a run sent or got is hidden by field name before a model sees it. */
import { collecting, problem } from "../../../core/diagnostic.ts";
import { formatDuration } from "../../../core/duration.ts";
import { isAbsolute, relative } from "../../../core/path.ts";
import { boolean, integerFrom, optional, required, string } from "../../../core/shape/mod.ts";
import { counted, shorten } from "../../../core/text.ts";
import { coverageOf } from "../../../report/coverage/measure.ts";
import { coverageLines } from "../../../report/coverage/text.ts";
import { diffSubjects } from "../../../report/diff/runs.ts";
import { batchLines, overviewOf } from "../../../report/show/batch.ts";
import { findStep, partOf, requirePart } from "../../../report/show/parts.ts";
import { runLines } from "../../../report/show/run.ts";
import { shapeOf, shapeRows } from "../../../report/show/shape.ts";
import { stepLines } from "../../../report/show/step.ts";
import { storedSubject, type Subject } from "../../../report/subject.ts";
import { columns, PLAIN } from "../../../report/terminal/screen.ts";
import { allRunFolders, findRecord, type Found } from "../../../run/archive/find.ts";
import { archiveIn, openRun, stepsOf, type StoredRun } from "../../../run/archive/read.ts";
import type { StepRecord } from "../../../run/record.ts";
import { inlineText, page, table, titled } from "../../../suites/graph/describe/mod.ts";
import { inside } from "../../confine.ts";
import { type Context, fenced, jsonBlock, NODE, tool } from "./context.ts";

export const RUN = required(string, "latest, a run id, or BATCH/RUN.");
export const RECORD = required(string, "latest, a run id, a batch id, or BATCH/RUN.");
const LIMIT = optional(integerFrom(1), "How many, newest first. Default: 10.");

function recordOf({ archives }: Context, id: string): Found {
  if (isAbsolute(id) || id.split(/[\\/]/).includes("..")) {
    throw problem("outside-folder", `"${id}" is not a run id; see list_archives`);
  }
  const found = findRecord(id, () => archives, false);
  inside([archives], archiveIn(found.path) ?? found.path);
  return found;
}

function redacted({ redactor }: Context, run: StoredRun): StoredRun {
  const steps = run.steps.map((step) => ({ ...step, load: () => redactor.record(step.load()) }));
  return { ...run, steps, result: redactor.record(run.result) };
}

export function storedRun(context: Context, id: string): StoredRun {
  const { kind, path } = recordOf(context, id);
  if (kind === "run") return redacted(context, openRun(path));
  throw problem("not-a-run", `"${id}" is a batch; name one of its runs, as ${id}/PLAN`);
}

export function subjectOf(context: Context, id: string): Subject {
  const subject = storedSubject(recordOf(context, id));
  const tests = subject.tests.map(({ run, ...row }) => ({
    ...context.redactor.record(row),
    run: run && redacted(context, run),
  }));
  return { ...subject, tests };
}

/** Newest first, each opened only when it is reached. One that cannot be read is passed over. */
function* recentRuns(context: Context): Generator<{ id: string; run: StoredRun }> {
  const { archives } = context;
  const dated = allRunFolders(archives).flatMap((path) => {
    const file = archiveIn(path);
    return file ? [{ path, file, time: Number(Deno.statSync(file).mtime) }] : [];
  });
  for (const { path, file } of dated.sort((a, b) => b.time - a.time)) {
    const run = collecting([], () => openRun(inside([archives], file)));
    if (run) yield { id: relative(archives, path), run: redacted(context, run) };
  }
}

function runsPage(context: Context, noun: string, most: number, wanted: (run: StoredRun) => boolean): string {
  const rows = recentRuns(context).filter(({ run }) => wanted(run)).take(most).map((
    { id, run: { metadata, result } },
  ) => [
    ...[id, metadata.planName, result.outcome, metadata.timestamp, formatDuration(result.durationMs)],
    shorten(result.error ?? "", 200),
  ]).toArray();
  return page([
    `# ${counted(rows.length, noun)}`,
    ...table(["Run", "Plan", "Outcome", "Started", "Took", "Error"], rows),
  ]);
}

export function stepBlocks(step: StepRecord, longestBody: number): string[] {
  const body = (part: "request" | "response"): string[] => {
    const value = partOf(step, part);
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    return titled(`The ${part} body:`, text ? [fenced(shorten(text, longestBody))] : []);
  };
  return [fenced(stepLines(step, PLAIN).join("\n")), ...body("request"), ...body("response")];
}

/** The newest step on a node that passed with a body, or else the newest that has one. */
function sampleOf(runs: Iterable<StoredRun>, node: string): { step: StepRecord; run: StoredRun } {
  let fallback: { step: StepRecord; run: StoredRun } | undefined;
  for (const run of runs) {
    for (const head of run.steps.filter((one) => one.node === node && one.status).toReversed()) {
      const isGood = head.passed && head.status !== undefined && head.status < 400;
      const step: StepRecord | undefined = isGood || !fallback ? head.load() : undefined;
      if (step?.response?.body?.size && isGood) return { step, run };
      if (step?.response?.body?.size) fallback = { step, run };
    }
  }
  if (fallback) return fallback;
  throw problem("no-sample", `no archived run has a response body from "${node}"; run a plan that calls it`);
}

export const RUN_TOOLS = {
  list_archives: tool({
    description: "List the most recent runs.",
    parameters: { limit: LIMIT },
    call: ({ limit = 10 }, context) => runsPage(context, "run", limit, () => true),
  }),
  list_recent_failures: tool({
    description: "List the most recent runs that failed or could not be carried out.",
    parameters: { limit: LIMIT },
    call: ({ limit = 10 }, context) =>
      runsPage(context, "failure", limit, ({ result }) => /^(?:failed|error)$/.test(result.outcome)),
  }),
  inspect_archive: tool({
    description: "Show a run's steps or a batch's runs, or with step, what one step sent, got and checked.",
    parameters: { run_id: RECORD, step: optional(string, "A step's id.") },
    call({ run_id, step }, context) {
      if (step !== undefined) return page(stepBlocks(findStep(storedRun(context, run_id), step), 20_000));
      const { kind, path } = recordOf(context, run_id);
      const lines = kind === "run" ? runLines(storedRun(context, run_id), PLAIN) : batchLines(overviewOf(path), PLAIN);
      return fenced(context.redactor.text(lines.join("\n")));
    },
  }),
  diff_archives: tool({
    description: "Compare two runs, or two batches: outcomes, statuses, response shapes and timing.",
    parameters: {
      run_id_1: RECORD,
      run_id_2: RECORD,
      values: optional(boolean, "Also compare the values in responses."),
    },
    call({ run_id_1, run_id_2, values = false }, context) {
      const a = subjectOf(context, run_id_1);
      const b = subjectOf(context, run_id_2);
      if (!a.batch !== !b.batch) throw problem("bad-argument", "a run cannot be compared with a batch");
      const blocks = diffSubjects(a, b, values).flatMap(({ name, changes }) => {
        const rows = changes.map((
          { step, kind, path, before = "(absent)", after = "(absent)" },
        ) => [step, kind, path, shorten(before, 200), shorten(after, 200)]);
        return [`## ${inlineText(name)}`, ...table(["Step", "Change", "Path", "Before", "After"], rows)];
      });
      return page([`# ${inlineText(`${a.id} → ${b.id}`)}`, ...blocks.length > 0 ? blocks : ["No change."]]);
    },
  }),
  get_sample_response: tool({
    description: "Show a real response of an operation from the archives: the newest success, or else a failure.",
    parameters: {
      node: NODE,
      run_id: optional(RUN.shape, RUN.doc),
      path: optional(string, "A GJSON path, to show only that part."),
      shape: optional(boolean, "List the paths and their types instead of the values."),
    },
    call({ node, run_id, path, shape }, context) {
      const runs = run_id === undefined ? recentRuns(context).map(({ run }) => run) : [storedRun(context, run_id)];
      const { step, run } = sampleOf(runs, context.node(node).name);
      const value = requirePart(step, "response", path);
      return page([
        inlineText(`Status ${step.response?.status}, from step ${step.stepId} of ${run.metadata.runId}.`),
        shape ? fenced(columns(shapeRows(shapeOf(value))).join("\n")) : jsonBlock(value),
      ]);
    },
  }),
  get_coverage: tool({
    description: "Show which operations and documented statuses runs have reached, and which no run has.",
    parameters: { run_id: optional(string, "A run or a batch. Default: every archived run.") },
    async call({ run_id }, context) {
      const { operations, rpcs } = await context.descriptions.everyCall();
      const runs = run_id === undefined
        ? recentRuns(context).map(({ run }) => run).toArray()
        : subjectOf(context, run_id).tests.flatMap(({ run }) => run ?? []);
      const coverage = coverageOf(stepsOf(runs), operations, rpcs);
      return page([`# Coverage of ${counted(runs.length, "run")}`, fenced(coverageLines(coverage, PLAIN).join("\n"))]);
    },
  }),
};
