/** A stored batch: its totals, a row per run, and how its cleanup went. */
import { Problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { displayPath, join } from "../../core/path.ts";
import { shorten } from "../../core/text.ts";
import { type Batch, readBatch, UNFINISHED_BATCH } from "../../run/archive/batch.ts";
import { openRun } from "../../run/archive/read.ts";
import type { RunSummary } from "../../run/summary.ts";
import { snakeKeys } from "../json.ts";
import { totalsLine } from "../terminal/batch.ts";
import { OUTCOME_STYLES } from "../terminal/ending.ts";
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

export function overviewOf(path: string): BatchOverview {
  const view: BatchOverview = { path, batch: readBatch(path), cleanup: [], cleanupFailures: [], unreadable: [] };
  if (view.batch.unfinished) view.unreadable.push(UNFINISHED_BATCH);
  const countsOf = (node: string): BatchOverview["cleanup"][number] =>
    view.cleanup.find((counts) => counts.node === node) ??
      view.cleanup[view.cleanup.push({ node, ran: 0, failed: 0, skippedReleased: 0, skippedWhen: 0 }) - 1];
  for (const { runId, oas } of view.batch.runs) {
    if (oas) {
      view.oas ??= { mode: oas.mode, validatedRequests: 0, validatedResponses: 0, violations: 0 };
      for (const key of ["validatedRequests", "validatedResponses", "violations"] as const) view.oas[key] += oas[key];
    }
    try {
      const { steps = [], cleanupSkipped = [] } = runId ? openRun(join(path, runId)) : {};
      for (const { node, reason } of cleanupSkipped) {
        countsOf(node)[reason === "when" ? "skippedWhen" : "skippedReleased"]++;
      }
      for (
        const { stepId, node, cleanupFor, status, passed, load } of steps.filter((step) =>
          step.phase === "cleanup" && !step.skipped
        )
      ) {
        countsOf(node).ran++;
        if (passed) continue;
        countsOf(node).failed++;
        const { error, failure } = load();
        view.cleanupFailures.push({ run: runId!, step: stepId, node, cleanupFor, status, error: error ?? failure });
      }
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      view.unreadable.push(thrown.message);
    }
  }
  view.cleanup.sort((a, b) => (a.node < b.node ? -1 : 1));
  return view;
}

export function overviewJson(
  { path, batch: { metadata, runs, result }, oas, cleanup, cleanupFailures, unreadable }: BatchOverview,
): object {
  const { totalDurationMs: durationMs, ...totals } = result;
  const listed = (items: object[]): object[] | undefined => (items.length > 0 ? items.map(snakeKeys) : undefined);
  return snakeKeys({
    batch: metadata.batchId,
    path,
    ...totals,
    durationMs,
    oas: oas && snakeKeys(oas),
    runs: runs.map((
      {
        runId,
        planName,
        layers,
        outcome,
        stepCount,
        passedCount,
        failedCount,
        durationMs,
        skipped,
        duplicateOf,
        error,
      },
    ) =>
      snakeKeys({
        run: runId,
        plan: planName,
        layers,
        outcome,
        steps: stepCount,
        passed: passedCount,
        failed: failedCount,
        durationMs,
        skipped,
        duplicateOf,
        error,
      })
    ),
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
    ...plain([row.runId, row.planName, row.layers?.join(", ")]),
    painter.paint(row.outcome.toUpperCase(), OUTCOME_STYLES[row.outcome]),
    ...plain([`${row.passedCount}/${row.stepCount}`, formatDuration(row.durationMs)]),
    painter.paint(
      row.duplicateOf ? `duplicate of ${row.duplicateOf}` : shorten(row.error?.replace(/\s+/g, " ") ?? "", 160),
    ),
  ]);
  return [
    `${painter.paint(metadata.batchId, "bold")}  ${
      painter.paint(result.outcome.toUpperCase(), OUTCOME_STYLES[result.outcome])
    }  ${formatDuration(result.totalDurationMs)}`,
    totalsLine(batch, painter),
    painter.paint(`path: ${displayPath(path)}`),
    ...oas ? [`oas: ${oasLine(oas)}`] : [],
    ...unreadable.map((message) => painter.paint(`warning: ${message}`, "yellow")),
    ...table("", "RUN,PLAN,LAYERS,OUTCOME,STEPS,TIME,", rows),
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
