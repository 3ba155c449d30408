/** Runs many tests of any language, some at once, and keeps `batch.json`. */
import { Problem, unforeseen } from "../../core/diagnostic.ts";
import { makeFolder } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { Random, shortHash } from "../../core/random.ts";
import { VERSION } from "../../core/version.ts";
import {
  type Batch,
  type BatchDescription,
  type BatchRow,
  emptyRow,
  problemRow,
  rowOf,
  type Shard,
  totalsOf,
} from "../archive/rows.ts";
import { ProgressFile } from "../archive/progress.ts";
import { BATCH_FILE, writeJsonFile } from "../archive/write.ts";
import { newId } from "../id.ts";
import { ARCHIVE_VERSION } from "../outcome.ts";
import { type RunReport } from "../run.ts";

export interface Job extends Pick<BatchRow, "planName" | "layers" | "permutation" | "duplicateOf" | "skipReason"> {
  /** Loads and runs the test, keeping its archive under `archives`. A `Problem` thrown here fails only this job. */
  run(archives: string | undefined): Promise<RunReport>;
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
  signal?: AbortSignal;
  listener?(event: BatchEvent): void;
}

export interface BatchReport {
  batch: Batch;
  directory?: string;
  faults: unknown[];
}

/** Adds what lets `aat run merge` tell that shards are of one list of jobs, and that none of the jobs is missing. */
function shardOf(jobs: readonly Job[], shard: Shard | undefined): Shard | undefined {
  if (!shard) return undefined;
  const names = jobs.map(({ planName, permutation, duplicateOf }) => [planName, permutation, duplicateOf]);
  return { ...shard, jobs: shortHash(JSON.stringify(names)), total: jobs.length };
}

/** The positions that this machine takes. Real jobs and duplicates are dealt out separately, so the work is even. */
function positionsOf(jobs: readonly Job[], { shard }: BatchDescription): number[] {
  const positions = [...jobs.keys()];
  if (!shard) return positions;
  const { real = [], duplicate = [] } = Object.groupBy(positions, (at) => jobs[at].duplicateOf ? "duplicate" : "real");
  const isOurs = (_position: number, turn: number): boolean => turn % shard.count === shard.index - 1;
  return [...real.filter(isOurs), ...duplicate.filter(isOurs)].sort((a, b) => a - b);
}

/** Jobs start in the order given, or shuffled by the description's seed. Rows are always in the order given. */
export async function runBatch(jobs: readonly Job[], options: BatchOptions): Promise<BatchReport> {
  const description = { ...options.description, shard: shardOf(jobs, options.description.shard) };
  const { signal, listener, parallel = 1 } = options;
  const started = performance.now();
  const batchId = newId("batch");
  const timestamp = new Date().toISOString();
  const directory = options.archives && join(options.archives, batchId);
  if (directory) makeFolder(directory);
  const positions = positionsOf(jobs, description);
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

  async function settle(job: Job): Promise<{ row: BatchRow; problem?: Problem }> {
    if (job.duplicateOf) return { row: { ...emptyRow(job, "skipped"), skipped: true, duplicateOf: job.duplicateOf } };
    if (job.skipReason) return { row: { ...emptyRow(job, "skipped"), skipped: true, skipReason: job.skipReason } };
    if (signal?.aborted) return { row: emptyRow(job, "aborted", "interrupted before it started") };
    if (halted) return { row: { ...emptyRow(job, "skipped"), skipped: true } };
    listener?.({ type: "job-start", job });
    try {
      const report = await job.run(directory);
      faults.push(...report.faults);
      return { row: rowOf(job, report.summary) };
    } catch (thrown) {
      if (!(thrown instanceof Problem)) return { row: emptyRow(job, "error", unforeseen(thrown)) };
      return { row: problemRow(job, thrown), problem: thrown };
    }
  }

  listener?.({ type: "batch-start", batchId, total: positions.length, parallel });
  const places = [...positions.keys()];
  const order = description.seed === undefined ? places : new Random(description.seed).shuffled(places);
  const queue = order.values();
  await Promise.all(Array.from({ length: Math.min(parallel, order.length) }, async () => {
    for (const test of queue) {
      const position = positions[test];
      progress?.note({ test });
      const { row, problem } = await settle(jobs[position]);
      progress?.note({ test, row });
      if (options.failFast && (row.outcome === "failed" || row.outcome === "error")) halted = true;
      rows.set(position, description.shard ? { ...row, position } : row);
      listener?.({ type: "job-end", row, problem });
    }
  }));

  const runs = [...rows].sort(([a], [b]) => a - b).map(([, row]) => row);
  const batch = { metadata, runs, result: totalsOf(runs, Math.round(performance.now() - started)) };
  try {
    if (directory) writeJsonFile(join(directory, BATCH_FILE), batch);
    progress?.remove();
  } catch (thrown) {
    faults.push(thrown);
  }
  listener?.({ type: "batch-end", batch, directory });
  return { batch, directory, faults };
}
