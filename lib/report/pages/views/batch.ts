/** A batch as its page shows it, and what a project adds to the pages. */
import {
  type Batch,
  type BatchRow,
  emptyRow,
  isExcused,
  rowLabel,
  totalsOf,
  whySkipped,
} from "../../../run/archive/rows.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { Coverage } from "../../coverage/measure.ts";
import type { Subject } from "../../subject.ts";
import { standingNotes } from "../../terminal/standing.ts";
import { Latencies, type LatencyRow } from "./latency.ts";
import type { Shelving } from "./run.ts";
import type { Visualizer } from "./step.ts";

export interface BatchRowView extends Omit<BatchRow, "outcome"> {
  /**
   * Or `running`, `waiting` for a test that has not started, or `quarantined` for a failure that is excused. A duplicate
   * has its original's, and its `runId`.
   */
  outcome: string;
  /** What its quarantine and its history say. */
  standing?: string[];
}

export interface BatchView extends Omit<Batch, "runs">, Shelving {
  runs: BatchRowView[];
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

function rowViews(rows: readonly BatchRow[]): BatchRowView[] {
  const byLabel = new Map(rows.map((row) => [rowLabel(row), row]));
  return rows.map((row) => {
    const original = row.duplicateOf === undefined ? undefined : byLabel.get(row.duplicateOf);
    const ran = original ?? row;
    const standing = standingNotes(row);
    const shown = {
      ...row,
      outcome: isExcused(ran) ? "quarantined" : ran.outcome,
      runId: ran.runId,
      standing: standing.length > 0 ? standing : undefined,
    };
    return row.outcome === "skipped" ? { ...shown, skipReason: whySkipped(row) } : shown;
  });
}

/** For a batch that is running now, in which a run that has not ended is no fault. Its archives are not opened. */
export function liveBatchView(batch: Batch): BatchView {
  const rows = rowViews(batch.runs).map((row) =>
    row.outcome === "aborted" ? { ...row, outcome: "running", error: undefined } : row
  );
  const waiting = (batch.waiting ?? []).map((test) => ({ ...emptyRow(test, "skipped"), outcome: "waiting" }));
  const seconds = Math.floor((Date.now() - Date.parse(batch.metadata.timestamp)) / 1000);
  const result = { ...batch.result, totalDurationMs: seconds * 1000 };
  return { ...batch, runs: [...rows, ...waiting], result, live: true };
}

export function batchView({ id, timestamp, tests, totals, batch }: Subject): BatchView {
  const metadata = batch?.metadata ?? { version: "", batchId: id, timestamp, toolVersion: "", source: id };
  const rows = tests.map(({ run, ...row }) => ({ ...row, runId: run && row.runId }));
  if (!batch?.unfinished) return { metadata, result: totals, runs: rowViews(rows) };
  // The subject's last test only stands for the rest of the batch, which is listed here by name.
  const reason = "the batch was killed before it started";
  const waiting = (batch.waiting ?? []).map((test) => ({ ...emptyRow(test, "skipped"), skipReason: reason }));
  const runs = [...rows.slice(0, batch.runs.length), ...waiting];
  const result = { ...totalsOf(runs, totals.totalDurationMs), outcome: totals.outcome };
  return { metadata, result, runs: rowViews(runs), unfinished: true };
}
