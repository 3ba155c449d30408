/** A run as its page shows it: a row for each step, and what is worked out from them all. */
import { counted, shorten } from "../../../core/text.ts";
import type { StepHead } from "../../../run/archive/line.ts";
import type { StoredRun } from "../../../run/archive/read.ts";
import type { RunEnding, RunMetadata } from "../../../run/outcome.ts";
import { type StepRecord, violationsOf } from "../../../run/record.ts";
import { type RunSummary, Tally } from "../../../run/summary.ts";
import { cautions } from "../../terminal/ending.ts";
import { type Edge, FlowTracer } from "./flow.ts";
import { Latencies, type LatencyRow } from "./latency.ts";

export interface StepRow extends StepHead {
  /** `forgiven` failed, but not so as to fail the run. */
  state: "passed" | "failed" | "forgiven" | "skipped";
  notes: string[];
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

function stateOf({ skipped, passed }: StepRecord, isForgiven: boolean): StepRow["state"] {
  if (skipped) return "skipped";
  if (passed) return "passed";
  return isForgiven ? "forgiven" : "failed";
}

function notesOf(step: StepRecord): string[] {
  const violations = step.fuzz || step.expectFailure ? 0 : violationsOf(step).length;
  return [
    step.retryCount && `retried ${step.retryCount}×`,
    step.iterations && counted(step.iterations.length, "request"),
    step.expectFailure?.passed && "refused as expected",
    step.knownIssue?.applied && "known issue",
    violations && `OAS ${violations}`,
    step.warnings && counted(step.warnings.length, "warning"),
    step.fuzz && shorten(step.fuzz.finding ?? "fuzz", 40),
  ].filter((note) => typeof note === "string");
}

export function runView({ path: _, steps: stored, ...run }: StoredRun): RunView {
  const tally = new Tally();
  const tracer = new FlowTracer();
  const latencies = new Latencies();
  const steps = stored.map(({ load, ...head }): StepRow => {
    const step = load();
    for (const gatherer of [tally, tracer, latencies]) gatherer.add(step);
    const isForgiven = step.knownIssue?.applied || (run.result.outcome === "passed" && step.phase !== "cleanup");
    return { ...head, state: stateOf(step, isForgiven), notes: notesOf(step) };
  });
  const summary = tally.summarize(run.metadata, run.result);
  const metadata = { ...run.metadata, instantiatedPlan: undefined };
  return {
    ...run,
    metadata,
    summary,
    cautions: cautions(summary),
    steps,
    flow: tracer.edges,
    latency: latencies.rows(),
  };
}
