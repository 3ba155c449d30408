/** What `batch.json` holds: one row per run, and the totals. Keys are only ever added. */
import type { Position, Problem } from "../../core/diagnostic.ts";
import { diagnosticsText, shortPlaceOf } from "../../core/place.ts";
import type { Outcome } from "../outcome.ts";
import type { RunSummary } from "../summary.ts";

/** Why a test's failure is excused, who answers for that, and until when. */
export interface Quarantine {
  reason: string;
  owner: string;
  issue: string;
  expiresAtMs: number;
}

export interface BatchRow {
  planName: string;
  /** Also the name of the run's folder. Absent when nothing ran. */
  runId?: string;
  outcome: Outcome;
  stepCount: number;
  passedCount: number;
  failedCount: number;
  durationMs: number;
  error?: string;
  /** Where a test that did not load is at fault. */
  problemAt?: Position;
  attempts?: number;
  environment?: string;
  layers?: string[];
  permutation?: string;
  skipped?: boolean;
  duplicateOf?: string;
  /** The test's own reason for not running. */
  skipReason?: string;
  issues?: RunSummary["issues"];
  oas?: RunSummary["oas"];
  knownIssues?: number;
  cleanupFailures?: number;
  /** Set where the outcome would blame the wrong thing, as when only a cleanup failed. No quarantine excuses it. */
  countsAs?: "infrastructure_failed" | "timed_out";
  quarantine?: Quarantine;
  /** With a history: it has both passed and failed in its latest runs. */
  flaky?: { failed: number; runs: number };
  /** With a history: how its outcome differs from the time before. */
  change?: "regression" | "fixed";
  /** With a history, or in a shard: stands for the test's file and environment. */
  revision?: string;
  /** The row's place in the whole batch, from 0, when this file holds one shard of it. */
  position?: number;
}

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
  /** Stands for the whole list of jobs, so that only shards of one list are merged. */
  jobs?: string;
  /** How many jobs the whole batch has. */
  total?: number;
  /** Stands for the durations that the jobs were shared out by, if they were. */
  balance?: string;
}

export interface BatchDescription {
  /** The filter, or `all`. */
  source: string;
  layers?: string[];
  layerGroups?: string[][];
  /** The seed of the shuffle. */
  seed?: number;
  shard?: Shard;
}

export interface BatchMetadata extends BatchDescription {
  version: string;
  batchId: string;
  timestamp: string;
  toolVersion: string;
  /** When its shards were joined. `timestamp` is when the first of them started. */
  mergedAt?: string;
}

export interface BatchTotals {
  outcome: Outcome;
  totalRuns: number;
  passedRuns: number;
  failedRuns: number;
  errorRuns: number;
  abortedRuns?: number;
  skippedRuns?: number;
  /** The failures that a quarantine excuses. They are not among `failedRuns`. */
  quarantinedRuns?: number;
  totalDurationMs: number;
}

export interface Batch {
  metadata: BatchMetadata;
  runs: BatchRow[];
  result: BatchTotals;
  /** The batch is still going, or was killed. Its outcome reads `aborted`. */
  unfinished?: boolean;
  /** The tests of an unfinished batch that have not started. They count in `result.totalRuns`. */
  waiting?: TestName[];
}

export type TestName = Pick<BatchRow, "planName" | "layers" | "permutation">;

export function emptyRow(
  { planName, layers, permutation }: TestName,
  outcome: BatchRow["outcome"],
  error?: string,
): BatchRow {
  return { planName, outcome, stepCount: 0, passedCount: 0, failedCount: 0, durationMs: 0, error, layers, permutation };
}

export function rowOf(test: TestName, summary: RunSummary): BatchRow {
  const { runId, outcome, error, stepCount, passedCount, failedCount, durationMs, attempt = 1 } = summary;
  const { environment, layers, issues, oas, knownIssues, cleanupFailures } = summary;
  const counts = { stepCount, passedCount, failedCount, durationMs, attempts: attempt > 1 ? attempt : undefined };
  const skip = outcome === "skipped" ? { skipped: true, skipReason: summary.skipReason } : {};
  const notes = { environment, layers, issues, oas, knownIssues, cleanupFailures };
  return { ...emptyRow(test, outcome, error), runId, ...counts, ...notes, ...skip };
}

/** The row of a test that a problem kept from running. */
export function problemRow(test: TestName, { diagnostics }: Problem): BatchRow {
  const span = diagnostics.find((found) => found.span)?.span;
  return { ...emptyRow(test, "error", diagnosticsText(diagnostics)), problemAt: span && shortPlaceOf(span) };
}

/** Whether it failed in the one way that its quarantine excuses: the product did not do as the test says. */
export function isExcused({ outcome, quarantine, countsAs }: BatchRow): boolean {
  return quarantine !== undefined && outcome === "failed" && countsAs === undefined;
}

/** `quarantined until 2031-05-06 (ann, BUG-7): a race in checkout`. */
export function quarantineText({ reason, owner, issue, expiresAtMs }: Quarantine): string {
  const lastDay = new Date(expiresAtMs - 1).toISOString().split("T")[0];
  return `quarantined until ${lastDay} (${owner}, ${issue}): ${reason}`;
}

/** A batch has its worst run's outcome, leaving out the failures that are excused. */
export function totalsOf(rows: readonly BatchRow[], totalDurationMs: number): BatchTotals {
  const required = rows.filter((row) => !isExcused(row));
  const count = (outcome: BatchRow["outcome"]): number => required.filter((row) => row.outcome === outcome).length;
  const worst = (["aborted", "error", "failed"] as const).find((outcome) => count(outcome) > 0);
  const isAllSkipped = rows.length > 0 && count("skipped") === rows.length;
  return {
    outcome: worst ?? (isAllSkipped ? "skipped" : "passed"),
    totalRuns: rows.length,
    passedRuns: count("passed") + count("stopped"),
    failedRuns: count("failed"),
    errorRuns: count("error"),
    abortedRuns: count("aborted") || undefined,
    skippedRuns: count("skipped") || undefined,
    quarantinedRuns: rows.length - required.length || undefined,
    totalDurationMs,
  };
}

/** `smoke`, or in a matrix `smoke [eu, express]`. */
export function rowLabel(row: Pick<BatchRow, "planName" | "permutation">): string {
  return row.permutation ? `${row.planName} [${row.permutation}]` : row.planName;
}

/** Why a row with the outcome `skipped` did not run. */
export function whySkipped({ duplicateOf, skipReason }: BatchRow): string {
  return duplicateOf ? `duplicate of ${duplicateOf}` : skipReason ?? "not started after a failure";
}
