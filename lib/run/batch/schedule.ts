/** Runs many tests of any language, some at once, and keeps `batch.json`. */
import { Problem, unforeseen } from "../../core/diagnostic.ts";
import { makeFolder } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { Random } from "../../core/random.ts";
import { VERSION } from "../../core/version.ts";
import {
  type Batch,
  type BatchDescription,
  type BatchRow,
  emptyRow,
  isExcused,
  problemRow,
  rowOf,
  type TestName,
  totalsOf,
} from "../archive/rows.ts";
import { ProgressFile } from "../archive/progress.ts";
import { BATCH_FILE, writeJsonFile } from "../archive/write.ts";
import { newId } from "../id.ts";
import { ARCHIVE_VERSION } from "../outcome.ts";
import { type RunReport } from "../run.ts";
import type { BatchHistory } from "./batch_history.ts";
import type { PinnedDurations } from "./durations.ts";
import type { QuarantineList } from "./quarantine.ts";

export type JobReport = RunReport & Pick<BatchRow, "countsAs">;

export interface Job extends Pick<BatchRow, "planName" | "layers" | "permutation" | "duplicateOf" | "skipReason"> {
  /** Where the test is written. A history starts to judge its flakiness afresh when this file changes. */
  file?: string;
  /** Loads and runs the test, keeping its archive under `archives`. A `Problem` thrown here fails only this job. */
  run(archives: string | undefined): Promise<JobReport>;
}

export type BatchEvent =
  | { type: "batch-start"; batchId: string; total: number; parallel: number }
  | { type: "job-start"; job: Job }
  | { type: "job-end"; row: BatchRow; /** Why it did not load. */ problem?: Problem }
  | { type: "batch-end"; batch: Batch; directory?: string };

export interface BatchOptions {
  description: BatchDescription;
  /** The batch gets a folder of its own in here. Without it nothing is written. */
  archives?: string;
  parallel?: number;
  /** Start no more jobs once one has failed; those left are skipped. */
  failFast?: boolean;
  /** A whole batch is added to it. A shard only reads it. */
  history?: BatchHistory;
  quarantine?: QuarantineList;
  /** What a shard's part is chosen by. Without it, jobs are dealt out in order. */
  pinned?: PinnedDurations;
  signal?: AbortSignal;
  listener?(event: BatchEvent): void;
}

export interface BatchReport {
  batch: Batch;
  directory?: string;
  faults: unknown[];
}

/** A run that failed and may also have left something behind is not the product's fault alone. */
function endedRow(job: Job, { summary, result, countsAs }: JobReport): BatchRow {
  const isUnclean = result.outcome === "failed" && (result.leftovers ?? summary.cleanupFailures) !== undefined;
  return { ...rowOf(job, summary), countsAs: countsAs ?? (isUnclean ? "infrastructure_failed" : undefined) };
}

/** The positions of the jobs that this machine takes, and the description that says so. */
async function ownPart(jobs: readonly Job[], { description, pinned }: BatchOptions) {
  if (!description.shard) return { description, positions: [...jobs.keys()] };
  const { describeShard, shardPositions } = await import("./shard.ts");
  const shard = describeShard(jobs, description.shard, pinned);
  return { description: { ...description, shard }, positions: shardPositions(jobs, shard, pinned) };
}

/** The places in `tests`, in the order that they start. */
function startingOrder(tests: readonly TestName[], { description: { seed }, history, parallel = 1 }: BatchOptions) {
  if (seed !== undefined) return new Random(seed).shuffled([...tests.keys()]);
  return history && parallel > 1 ? history.longestFirst(tests) : [...tests.keys()];
}

/** Rows are in the order of the jobs, whatever order those start in. */
export async function runBatch(jobs: readonly Job[], options: BatchOptions): Promise<BatchReport> {
  const { description, positions } = await ownPart(jobs, options);
  const { signal, listener, history, quarantine, parallel = 1 } = options;
  const started = performance.now();
  const batchId = newId("batch");
  const timestamp = new Date().toISOString();
  const directory = options.archives && join(options.archives, batchId);
  if (directory) makeFolder(directory);
  const metadata = { version: ARCHIVE_VERSION, batchId, timestamp, toolVersion: VERSION, ...description };
  const tests = positions.map((at) => jobs[at]).map(({ planName, layers, permutation }) => ({
    planName,
    layers,
    permutation,
  }));
  const progress = directory ? new ProgressFile(directory, { metadata, tests }) : undefined;
  const rows = new Map<number, BatchRow>();
  const faults: unknown[] = [];
  let halted = false;
  // A shard notes revisions too, for the history that it may be merged into.
  const revisions = history || description.shard ? new (await import("./revisions.ts")).Revisions() : undefined;

  function withStanding(job: Job, row: BatchRow): BatchRow {
    const noted = { ...row, quarantine: quarantine?.of(job), revision: revisions?.of(job.file, row.environment) };
    return history?.annotated(noted) ?? noted;
  }

  async function settle(job: Job): Promise<{ row: BatchRow; problem?: Problem }> {
    if (job.duplicateOf) return { row: { ...emptyRow(job, "skipped"), skipped: true, duplicateOf: job.duplicateOf } };
    if (job.skipReason) return { row: { ...emptyRow(job, "skipped"), skipped: true, skipReason: job.skipReason } };
    if (signal?.aborted) return { row: emptyRow(job, "aborted", "interrupted before it started") };
    if (halted) return { row: { ...emptyRow(job, "skipped"), skipped: true } };
    listener?.({ type: "job-start", job });
    try {
      const report = await job.run(directory);
      faults.push(...report.faults);
      return { row: endedRow(job, report) };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) return { row: emptyRow(job, "error", unforeseen(thrown)) };
      return { row: problemRow(job, thrown), problem: thrown };
    }
  }

  listener?.({ type: "batch-start", batchId, total: positions.length, parallel });
  const order = startingOrder(tests, options);
  const queue = order.values();
  await Promise.all(Array.from({ length: Math.min(parallel, order.length) }, async () => {
    for (const test of queue) {
      const position = positions[test];
      progress?.note({ test });
      const job = jobs[position];
      const { row: bareRow, problem } = await settle(job);
      const row = withStanding(job, bareRow);
      progress?.note({ test, row });
      if (options.failFast && (row.outcome === "failed" || row.outcome === "error") && !isExcused(row)) halted = true;
      rows.set(position, description.shard ? { ...row, position } : row);
      listener?.({ type: "job-end", row, problem });
    }
  }));

  const runs = [...rows].sort(([a], [b]) => a - b).map(([, row]) => row);
  const batch = { metadata, runs, result: totalsOf(runs, Math.round(performance.now() - started)) };
  try {
    if (directory) writeJsonFile(join(directory, BATCH_FILE), batch);
    progress?.remove();
    if (!description.shard) history?.add(batch);
  } catch (thrown) {
    faults.push(thrown);
  }
  listener?.({ type: "batch-end", batch, directory });
  return { batch, directory, faults };
}
