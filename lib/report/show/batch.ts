/** A stored batch: its totals, a row per run, and how its cleanup went. */
import { Problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { displayPath, join } from "../../core/path.ts";
import { compareText, shorten } from "../../core/text.ts";
import { readBatch, UNFINISHED_BATCH } from "../../run/archive/batch.ts";
import { type Batch, type BatchRow, rowLabel, whySkipped } from "../../run/archive/rows.ts";
import { openRun } from "../../run/archive/read.ts";
import type { RunSummary } from "../../run/summary.ts";
import { snakeKeys, standingJson } from "../json.ts";
import { totalsLine } from "../terminal/batch.ts";
import { OUTCOME_STYLES } from "../terminal/ending.ts";
import { standingNotes } from "../terminal/standing.ts";
import { columns, type Painter } from "../terminal/screen.ts";
import { oasLine } from "./run.ts";

export interface BatchOverview {
  path: string;
  batch: Batch;
  oas?: RunSummary["oas"];
  cleanup: { node: string; ran: number; failed: number; skippedReleased: number; skippedWhen: number }[];
  cleanupFailures: { run: string; step: string; node: string; cleanupFor?: string; status?: number; error?: string }[];
  /** Why some runs are missing, or their archives could not be read. */
  unreadable: string[];
}

type CleanupCounts = BatchOverview["cleanup"][number];

function countsOf({ cleanup }: BatchOverview, node: string): CleanupCounts {
  const known = cleanup.find((counts) => counts.node === node);
  if (known) return known;
  const counts = { node, ran: 0, failed: 0, skippedReleased: 0, skippedWhen: 0 };
  cleanup.push(counts);
  return counts;
}

function addCleanup(overview: BatchOverview, runId: string): void {
  const { steps, cleanupSkipped = [] } = openRun(join(overview.path, runId));
  for (const { node, reason } of cleanupSkipped) {
    countsOf(overview, node)[reason === "when" ? "skippedWhen" : "skippedReleased"]++;
  }
  for (const step of steps.filter(({ phase, skipped }) => phase === "cleanup" && !skipped)) {
    const { stepId, node, cleanupFor, status } = step;
    countsOf(overview, node).ran++;
    if (step.passed) continue;
    countsOf(overview, node).failed++;
    const { error, failure } = step.load();
    overview.cleanupFailures.push({ run: runId, step: stepId, node, cleanupFor, status, error: error ?? failure });
  }
}

export function overviewOf(path: string): BatchOverview {
  const batch = readBatch(path);
  const unreadable = batch.unfinished ? [UNFINISHED_BATCH] : [];
  const overview: BatchOverview = { path, batch, cleanup: [], cleanupFailures: [], unreadable };
  for (const { runId, oas } of batch.runs) {
    if (oas) {
      overview.oas ??= { mode: oas.mode, validatedRequests: 0, validatedResponses: 0, violations: 0 };
      overview.oas.validatedRequests += oas.validatedRequests;
      overview.oas.validatedResponses += oas.validatedResponses;
      overview.oas.violations += oas.violations;
    }
    try {
      if (runId) addCleanup(overview, runId);
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      unreadable.push(thrown.message);
    }
  }
  overview.cleanup.sort((a, b) => compareText(a.node, b.node));
  return overview;
}

function rowJson(row: BatchRow): object {
  return {
    run: row.runId,
    plan: row.planName,
    layers: row.layers,
    outcome: row.outcome,
    steps: row.stepCount,
    passed: row.passedCount,
    failed: row.failedCount,
    duration_ms: row.durationMs,
    skipped: row.skipped,
    duplicate_of: row.duplicateOf,
    skip_reason: row.skipReason,
    error: row.error,
    ...standingJson(row),
  };
}

export function overviewJson({ path, batch, oas, cleanup, cleanupFailures, unreadable }: BatchOverview): object {
  const { totalDurationMs: durationMs, ...totals } = batch.result;
  const listed = (items: object[]): object[] | undefined => (items.length > 0 ? items.map(snakeKeys) : undefined);
  return snakeKeys({
    batch: batch.metadata.batchId,
    path,
    ...totals,
    durationMs,
    oas: oas && snakeKeys(oas),
    runs: batch.runs.map(rowJson),
    cleanup: listed(cleanup),
    cleanupFailures: listed(cleanupFailures),
    unreadable: unreadable.length > 0 ? unreadable : undefined,
  });
}

export function batchLines(
  { path, batch, oas, cleanup, cleanupFailures, unreadable }: BatchOverview,
  painter: Painter,
): string[] {
  const { metadata, runs, result } = batch;
  const plain = (cells: (string | number | undefined)[]): string[] =>
    cells.map((cell) => painter.paint(String(cell ?? "-")));
  const table = (title: string, heading: string, rows: string[][]): string[] =>
    rows.length === 0 ? [] : [
      "",
      ...title ? [title] : [],
      ...columns([heading.split(",").map((cell) => painter.paint(cell, "dim")), ...rows], "  "),
    ];
  const rows = runs.map((row) => [
    ...plain([row.runId, row.planName, row.layers?.join(", ") ?? row.permutation]),
    painter.paint(row.outcome.toUpperCase(), OUTCOME_STYLES[row.outcome]),
    ...plain([`${row.passedCount}/${row.stepCount}`, formatDuration(row.durationMs)]),
    painter.paint(
      row.outcome === "skipped" ? whySkipped(row) : shorten(row.error?.replace(/\s+/g, " ") ?? "", 160),
    ),
  ]);
  const outcome = painter.paint(result.outcome.toUpperCase(), OUTCOME_STYLES[result.outcome]);
  return [
    `${painter.paint(metadata.batchId, "bold")}  ${outcome}  ${formatDuration(result.totalDurationMs)}`,
    totalsLine(batch, painter),
    painter.paint(`path: ${displayPath(path)}`),
    ...oas ? [`oas: ${oasLine(oas)}`] : [],
    ...unreadable.map((message) => painter.paint(`warning: ${message}`, "yellow")),
    ...table("", "RUN,PLAN,LAYERS,OUTCOME,STEPS,TIME,", rows),
    ...table(
      "notes:",
      "TEST,NOTE",
      runs.flatMap((row) => standingNotes(row).map((note) => plain([rowLabel(row), note]))),
    ),
    ...table(
      "cleanup:",
      "NODE,RAN,FAILED,RELEASED,SKIPPED BY WHEN",
      cleanup.map((counts) => plain(Object.values(counts))),
    ),
    ...table(
      "cleanup failures:",
      "RUN,STEP,FOR,WHY",
      cleanupFailures.map(({ run, step, cleanupFor, error }) => plain([run, step, cleanupFor, error])),
    ),
  ];
}
