/** A run as its page shows it: a row for each step, and what is worked out from them all. */
import { counted, shorten } from "../../../core/text.ts";
import type { StepHead } from "../../../run/archive/line.ts";
import type { StoredRun } from "../../../run/archive/read.ts";
import { EXIT_CODES, type RunEnding, type RunMetadata } from "../../../run/outcome.ts";
import { type StepRecord, violationsOf } from "../../../run/record.ts";
import { type RunSummary, Tally } from "../../../run/summary.ts";
import { blamedSteps, forgivenSteps } from "../../blame.ts";
import { cautions } from "../../terminal/ending.ts";
import { cutValue, cutValues } from "./cut.ts";
import { type Edge, FlowTracer } from "./flow.ts";
import { Latencies, type LatencyRow } from "./latency.ts";

export interface StepRow extends StepHead {
  /** `forgiven` failed, but not so as to fail the run. */
  state: "passed" | "failed" | "forgiven" | "skipped";
  notes: string[];
  via?: string;
}

/** Where a record lies in the archive folder. A report has none of it. */
export interface Shelving {
  ref?: string;
  saved?: boolean;
  /** It is being written now. */
  live?: boolean;
}

export interface RunView extends RunEnding, Shelving {
  metadata: RunMetadata;
  plan?: object | string;
  opensOn?: string;
  summary: RunSummary;
  unfinished?: boolean;
  batch?: string;
  /** The numbers of earlier attempts. */
  attempts?: number[];
  cautions: string[];
  steps: StepRow[];
  flow: Edge[];
  latency: LatencyRow[];
}

const LONGEST_VALUE = 65_536;

function stateOf({ skipped, passed, fuzz }: StepRecord, isForgiven: boolean): StepRow["state"] {
  if (skipped) return "skipped";
  if (passed && !fuzz?.fails) return "passed";
  return isForgiven ? "forgiven" : "failed";
}

/** The step that the page opens on. */
function firstToShow(run: StoredRun, rows: readonly StepRow[]): string | undefined {
  const blamed = EXIT_CODES[run.result.outcome] === 0 ? [] : [...blamedSteps(run)];
  // Arazzo archives before version 1.2 do not say which failures were handled, but the last is the one that ended the run.
  const culprit = run.metadata.language === "arazzo" ? blamed.at(-1) : blamed.at(0);
  return (culprit ?? rows.find(({ state }) => state === "failed") ?? rows.at(0))?.stepId;
}

function notesOf(step: StepRecord): string[] {
  const violations = step.fuzz || step.expectFailure ? 0 : violationsOf(step).length;
  const retries = [step, ...step.iterations ?? []].reduce((sum, { attempts = [] }) => sum + attempts.length, 0) ||
    step.retryCount;
  return [
    retries && `retried ${retries}×`,
    step.skipped && shorten(step.skipped, 40),
    step.handledBy && "handled",
    step.response?.stream,
    step.messages && counted(step.messages.length, "message"),
    step.timedOut && "timed out",
    step.iterations && counted(step.iterations.length, "request"),
    step.expectFailure?.passed && "refused as expected",
    step.knownIssue?.applied && "known issue",
    violations && counted(violations, "violation"),
    !step.handledBy && step.warnings && counted(step.warnings.length, "warning"),
    step.fuzz && shorten(step.fuzz.finding ?? "fuzz", 40),
  ].filter((note) => typeof note === "string");
}

export function runView(whole: StoredRun): RunView {
  const { path: _, steps: stored, ...run } = whole;
  const forgiven = forgivenSteps(whole);
  const tally = new Tally();
  const tracer = new FlowTracer();
  const latencies = new Latencies();
  const steps = stored.map(({ load, ...head }): StepRow => {
    const step = load();
    for (const gatherer of [tally, tracer, latencies]) gatherer.add(step);
    const isForgiven = forgiven.has(step.stepId) || (run.result.outcome === "passed" && step.phase !== "cleanup");
    return { ...head, state: stateOf(step, isForgiven), notes: notesOf(step), via: step.via };
  });
  const summary = tally.summarize(run.metadata, run.result);
  const { plan, instantiatedPlan: _instantiated, ...metadata } = run.metadata;
  const { inputs, outputs } = run.result;
  return {
    ...run,
    metadata,
    plan: cutValue(plan, 4 * LONGEST_VALUE),
    result: { ...run.result, inputs: cutValues(inputs, LONGEST_VALUE), outputs: cutValues(outputs, LONGEST_VALUE) },
    opensOn: firstToShow(whole, steps),
    summary,
    cautions: cautions(summary),
    steps,
    flow: tracer.edges,
    latency: latencies.rows(),
  };
}
