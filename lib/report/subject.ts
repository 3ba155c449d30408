/** What a report is about: one run or a batch, as a list of tests. A test's verdict is its run's outcome. */
import { messageOf, type Problem } from "../core/diagnostic.ts";
import { join } from "../core/path.ts";
import { readBatch, UNFINISHED_BATCH } from "../run/archive/batch.ts";
import {
  type Batch,
  type BatchRow,
  type BatchTotals,
  emptyRow,
  problemRow,
  rowOf,
  totalsOf,
} from "../run/archive/rows.ts";
import type { Found } from "../run/archive/find.ts";
import { openRun, type StoredRun, summarize } from "../run/archive/read.ts";
import type { BatchReport } from "../run/batch/schedule.ts";
import { EXIT_CODES } from "../run/outcome.ts";
import type { RunReport } from "../run/run.ts";
import type { RunSummary } from "../run/summary.ts";

export interface Test extends BatchRow {
  /** Absent when nothing ran. */
  run?: StoredRun;
}

export interface Subject {
  /** The run's or the batch's id. */
  id: string;
  timestamp: string;
  tests: Test[];
  totals: BatchTotals;
  batch?: Batch;
}

/** A test is no greener than its archive, and an error if that is lost, so that no report is green on trust. */
function withRun(row: BatchRow, locate: () => string | undefined): Test {
  try {
    const folder = locate();
    const run = folder === undefined ? undefined : openRun(folder);
    const isWorse = run !== undefined && EXIT_CODES[run.result.outcome] !== 0 && run.result.outcome !== row.outcome;
    return isWorse ? { ...row, run, outcome: run.result.outcome, error: run.result.error } : { ...row, run };
  } catch (thrown) {
    return { ...row, outcome: "error", error: [row.error, messageOf(thrown)].filter(Boolean).join("\n") };
  }
}

function runSubject(summary: RunSummary, location: string | undefined): Subject {
  const tests = [withRun(rowOf({ planName: summary.planName || summary.runId }, summary), () => location)];
  return { id: summary.runId, timestamp: summary.timestamp, tests, totals: totalsOf(tests, summary.durationMs) };
}

export function batchSubject(batch: Batch, folderOf: (runId: string) => string | undefined): Subject {
  const tests = batch.runs.map((row) => withRun(row, () => (row.runId ? folderOf(row.runId) : undefined)));
  if (batch.unfinished) tests.push(emptyRow({ planName: "(the rest of the batch)" }, "aborted", UNFINISHED_BATCH));
  const { batchId: id, timestamp } = batch.metadata;
  return { id, timestamp, tests, totals: totalsOf(tests, batch.result.totalDurationMs), batch };
}

/** For what a command has just run. `kept` has each run's folder, by its id. */
export function reportSubject(report: RunReport | BatchReport, kept: ReadonlyMap<string, string>): Subject {
  return "batch" in report
    ? batchSubject(report.batch, (runId) => kept.get(runId))
    : runSubject(report.summary, kept.get(report.summary.runId));
}

/** For a command that ended before its tests could run. */
export function problemSubject(problem: Problem): Subject {
  const tests = [problemRow({ planName: "(setup)" }, problem)];
  return { id: "aat", timestamp: new Date().toISOString(), tests, totals: totalsOf(tests, 0) };
}

export function storedSubject({ kind, path }: Found): Subject {
  if (kind === "batch") return batchSubject(readBatch(path), (runId) => join(path, runId));
  return runSubject(summarize(openRun(path)), path);
}
