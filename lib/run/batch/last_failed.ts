/** Narrows a batch to what did not pass the time before. */
import { problem } from "../../core/diagnostic.ts";
import { isBatchFolder, readBatch } from "../archive/batch.ts";
import { rowLabel } from "../archive/rows.ts";
import { foldersIn } from "../archive/read.ts";
import type { Job } from "./schedule.ts";

/** The jobs that failed, could not be carried out or were never reached in the latest batch under `archives`. */
export function lastFailed(jobs: readonly Job[], archives: string | undefined): Job[] {
  const batches = foldersIn(archives ?? "").filter(isBatchFolder).map(readBatch);
  batches.sort((a, b) => Date.parse(a.metadata.timestamp) - Date.parse(b.metadata.timestamp));
  const latest = batches.at(-1);
  if (!archives || !latest) throw problem("no-runs", "--last-failed: no batch has been kept yet");
  const settled = latest.runs.filter(({ outcome, skipReason, duplicateOf }) =>
    outcome === "passed" || skipReason !== undefined || duplicateOf !== undefined
  );
  const done = new Set(settled.map(rowLabel));
  const tried = new Set(latest.runs.map(rowLabel));
  return jobs.filter((job) => !done.has(rowLabel(job)) && (latest.unfinished || tried.has(rowLabel(job))));
}
