/** What the home page says of a run or a batch. */
import { kindOf } from "../../core/files.ts";
import { basename, join } from "../../core/path.ts";
import type { Listed } from "../../report/pages/views/batch.ts";
import { cautions } from "../../report/terminal/ending.ts";
import { isBeingWritten } from "../../run/archive/read.ts";
import type { Batch } from "../../run/archive/batch.ts";
import { ARCHIVE_FILE } from "../../run/archive/write.ts";
import type { RunSummary } from "../../run/summary.ts";

export interface ShelvedBatch {
  batch: Batch;
  /** It has no `batch.json`. */
  unfinished?: boolean;
  /** It seems to be running now. */
  live?: boolean;
}

type Listing = Omit<Listed, "type" | "ref" | "saved">;

function stateOf(outcome: string, unfinished?: boolean, live?: boolean): string {
  if (live) return "running";
  return unfinished ? "unfinished" : outcome;
}

export function batchListing({ batch: { metadata, result }, unfinished, live }: ShelvedBatch): Listing {
  const { source, timestamp, shard } = metadata;
  return {
    title: source === "all" ? "All plans" : source,
    outcome: stateOf(result.outcome, unfinished, live),
    timestamp,
    passed: result.passedRuns,
    total: result.totalRuns - (result.skippedRuns ?? 0),
    durationMs: result.totalDurationMs,
    badges: shard ? [`shard ${shard.index}/${shard.count}`] : [],
    live,
  };
}

export function runListing(path: string, summary: RunSummary): Listing {
  const { language, layers = [], fuzz } = summary;
  const live = isBeingWritten(path);
  return {
    title: summary.planName || basename(path),
    outcome: stateOf(summary.outcome, !kindOf(join(path, ARCHIVE_FILE)), live),
    timestamp: summary.timestamp,
    durationMs: summary.durationMs,
    passed: summary.passedCount,
    total: summary.stepCount,
    error: live ? undefined : summary.error,
    badges: [...language === "aat" ? [] : [language], ...layers, ...fuzz ? ["fuzz"] : [], ...cautions(summary)],
    live,
  };
}
