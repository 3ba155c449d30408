/** What the lists say of a run or a batch, and of each run inside a batch. */
import { messageOf } from "../../core/diagnostic.ts";
import { kindOf, modifiedAt } from "../../core/files.ts";
import { basename, join } from "../../core/path.ts";
import { shorten } from "../../core/text.ts";
import type { Listed } from "../../report/pages/views/list.ts";
import { cautions } from "../../report/terminal/ending.ts";
import type { Found } from "../../run/archive/find.ts";
import { isSaved } from "../../run/archive/names.ts";
import { isBeingWritten, openRun, summaryOf } from "../../run/archive/read.ts";
import { type BatchRow, rowOf } from "../../run/archive/rows.ts";
import { ARCHIVE_FILE, SUMMARY_FILE } from "../../run/archive/write.ts";
import type { RunSummary } from "../../run/summary.ts";
import { refuseLinks, shelvedBatch } from "./shelf.ts";

const LONGEST_ERROR = 300;

/** A run or a batch, and for a batch its runs. */
export interface Listing {
  own: Listed;
  inner: Listed[];
}

function stateOf(outcome: string, unfinished: boolean, live: boolean): string {
  if (live) return "running";
  return unfinished ? "unfinished" : outcome;
}

function listedRun(row: BatchRow, ref: string, timestamp: string): Listed {
  const { environment, layers = [], permutation = "", attempts } = row;
  const variant = [...new Set([...layers, ...permutation.split(", ")])].filter((name) => name && name !== "(base)");
  return {
    type: "run",
    ref,
    title: row.planName || ref,
    outcome: row.outcome,
    timestamp,
    durationMs: row.durationMs,
    passed: row.passedCount,
    total: row.stepCount,
    error: row.error && shorten(row.error, LONGEST_ERROR),
    skipReason: row.skipReason,
    attempts,
    variant: [...environment ? [environment] : [], ...variant],
    badges: [...attempts ? [`${attempts} attempts`] : [], ...cautions(row)],
  };
}

/** `summary.json` is written just after the archive, so while it is the newer of the two the archive need not be opened. */
function quickSummary(folder: string): RunSummary {
  const path = join(folder, SUMMARY_FILE);
  const archivedAt = modifiedAt(join(folder, ARCHIVE_FILE));
  try {
    const summary = archivedAt > 0 && modifiedAt(path) >= archivedAt && JSON.parse(Deno.readTextFileSync(path));
    if (summary?.language && summary.outcome) return summary;
  } catch {
    // The archive itself will say what is wrong.
  }
  return summaryOf(openRun(folder));
}

function runListing(path: string): Listing {
  const unfinished = !kindOf(join(refuseLinks(path), ARCHIVE_FILE));
  const live = unfinished && isBeingWritten(path);
  const summary = quickSummary(path);
  const { planName, row, language, fuzz, timestamp } = summary;
  const own = listedRun(rowOf({ planName, permutation: row }, summary), basename(path), timestamp);
  own.outcome = stateOf(summary.outcome, unfinished && summary.outcome === "aborted", live);
  own.badges.unshift(...language === "aat" ? [] : [language]);
  // In a plan's history, a run that was fuzzed is not held against those that were not.
  if (fuzz) own.variant.push("fuzz");
  return { own: { ...own, live, error: live ? undefined : own.error }, inner: [] };
}

function batchListing(path: string): Listing {
  const { batch: { metadata: { source, timestamp, shard }, result, runs, unfinished = false }, live } = shelvedBatch(
    path,
  );
  const own: Listed = {
    type: "batch",
    ref: basename(path),
    title: source === "all" ? "All plans" : source,
    outcome: stateOf(result.outcome, unfinished, live),
    timestamp,
    passed: result.passedRuns,
    total: result.totalRuns - (result.skippedRuns ?? 0),
    durationMs: result.totalDurationMs,
    variant: [],
    badges: shard ? [`shard ${shard.index}/${shard.count}`] : [],
    live,
  };
  // A test that did not load has no run, and is listed under its batch's name so that a search finds it.
  const inner = runs.filter(({ runId, outcome }) => runId || outcome === "error").map((row): Listed => {
    const listed = { ...listedRun(row, row.runId ?? own.ref, timestamp), batch: own.ref };
    if (live && row.outcome === "aborted") return { ...listed, outcome: "running", error: undefined };
    return row.runId ? listed : { ...listed, type: "batch" };
  });
  return { own, inner };
}

export function listingOf({ kind: type, path }: Found): Listing {
  const ref = basename(path);
  const saved = isSaved(ref);
  try {
    const { own, inner } = type === "batch" ? batchListing(path) : runListing(path);
    return { own: { ...own, saved }, inner };
  } catch (thrown) {
    const timestamp = new Date(modifiedAt(path)).toISOString();
    const live = isBeingWritten(path);
    const state = live ? { outcome: "running", live } : { outcome: "damaged", error: messageOf(thrown) };
    return { own: { type, ref, saved, title: ref, timestamp, variant: [], badges: [], ...state }, inner: [] };
  }
}
