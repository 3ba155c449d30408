/** Narrows a batch to what did not pass the time before. */
import { problem } from "../../core/diagnostic.ts";
import { isBatchFolder, readBatch } from "../archive/batch.ts";
import { type Batch, rowLabel } from "../archive/rows.ts";
import { foldersIn } from "../archive/read.ts";
import type { Job } from "./schedule.ts";

function latestBatch(archives: string | undefined): Batch {
  const batches = foldersIn(archives ?? "").filter(isBatchFolder).map(readBatch);
  batches.sort((a, b) => Date.parse(a.metadata.timestamp) - Date.parse(b.metadata.timestamp));
  const latest = batches.at(-1);
  if (!archives || !latest) throw problem("no-runs", "--last-failed: no batch has been kept yet");
  return latest;
}

/**
 * The jobs that failed, could not be carried out or were never reached in the latest batch under `archives`.
 *
 * Each shard's machine has a latest batch of its own, yet all must share out the same list. So for a shard the other
 * jobs stay in it, as skipped, and a job is skipped only if this machine saw it pass.
 */
export function lastFailed(jobs: readonly Job[], archives: string | undefined, isShard: boolean): Job[] {
  const latest = latestBatch(archives);
  const settled = latest.runs.filter(({ outcome, skipReason, duplicateOf }) =>
    outcome === "passed" || skipReason !== undefined || duplicateOf !== undefined
  );
  const done = new Set(settled.map(rowLabel));
  if (isShard) {
    const skipReason = "it did not fail in the latest batch";
    return jobs.map((job) => done.has(rowLabel(job)) ? { ...job, skipReason: job.skipReason ?? skipReason } : job);
  }
  const tried = new Set(latest.runs.map(rowLabel));
  return jobs.filter((job) => !done.has(rowLabel(job)) && (latest.unfinished || tried.has(rowLabel(job))));
}
