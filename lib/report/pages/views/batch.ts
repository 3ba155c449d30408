/** A batch as its page shows it, and what a project adds to the pages. */
import type { Batch } from "../../../run/archive/batch.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Coverage } from "../../coverage/measure.ts";
import type { Subject } from "../../subject.ts";
import { Latencies, type LatencyRow } from "./latency.ts";
import type { Shelving } from "./run.ts";
import type { Visualizer } from "./step.ts";

export interface BatchView extends Batch, Shelving {
  unfinished?: boolean;
}

/** A line of the list of runs and batches. */
export interface Listed extends Shelving {
  ref: string;
  type: "run" | "batch";
  title: string;
  /** Or `running`, `unfinished` or `damaged`. */
  outcome: string;
  timestamp: string;
  durationMs?: number;
  passed?: number;
  total?: number;
  error?: string;
  badges: string[];
}

export interface Extras {
  visualizers: readonly Visualizer[];
  /** Gives nothing where the project has no contract. */
  coverage?(steps: Iterable<StepRecord>): Promise<Coverage | undefined>;
}

export function latencyOf(steps: Iterable<StepRecord>): LatencyRow[] {
  const latencies = new Latencies();
  for (const step of steps) latencies.add(step);
  return latencies.rows();
}

export function batchView({ id, timestamp, tests, totals, batch }: Subject): BatchView {
  const metadata = batch?.metadata ?? { version: "", batchId: id, timestamp, toolVersion: "", source: id };
  return { metadata, result: totals, runs: tests.map(({ run, ...row }) => ({ ...row, runId: run && row.runId })) };
}
