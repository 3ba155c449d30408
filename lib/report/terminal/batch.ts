/** The terminal reporter for a batch: every step when runs go one by one, else a line per run and a progress bar. */
import { formatDuration } from "../../core/duration.ts";
import { displayPath } from "../../core/path.ts";
import { counted, shorten } from "../../core/text.ts";
import { type Batch, type BatchRow, isExcused, rowLabel } from "../../run/archive/rows.ts";
import type { BatchEvent } from "../../run/batch/schedule.ts";
import type { Listener } from "../../run/events.ts";
import { drawDiagnostics, indented } from "./draw.ts";
import { cautions, fuzzLines, OUTCOME_STYLES } from "./ending.ts";
import { standingNotes } from "./standing.ts";
import { drawStep, runReporter } from "./run.ts";
import type { Painter, Screen } from "./screen.ts";

const BAR_WIDTH = 20;

/** What follows a row's outcome. */
function rowDetail(row: BatchRow, timed: boolean): string {
  if (row.duplicateOf) return ` (duplicate of ${row.duplicateOf})`;
  if (row.skipReason) return ` (${row.skipReason})`;
  if (row.error) return `: ${shorten(row.error.split("\n")[0], 300)}`;
  return timed && row.runId ? ` (${row.passedCount}/${row.stepCount} steps, ${formatDuration(row.durationMs)})` : "";
}

export function rowLine(row: BatchRow, painter: Painter, timed: boolean): string {
  const detail = rowDetail(row, timed);
  const notes = [...cautions(row), ...standingNotes(row)].map((text) => painter.paint(` · ${text}`, "yellow")).join("");
  const outcome = painter.paint(
    row.outcome.toUpperCase() + detail,
    isExcused(row) ? "yellow" : OUTCOME_STYLES[row.outcome],
  );
  return `${painter.paint(rowLabel(row))}: ${outcome}${notes}`;
}

function needsAttention(row: BatchRow): boolean {
  if (row.quarantine) return true;
  return (row.error !== undefined || row.flaky !== undefined || cautions(row).length > 0) && row.outcome !== "aborted";
}

/** A line for each test that went wrong, or whose pass may hide something. */
export function recapLines({ runs }: Batch, painter: Painter): string[] {
  return runs.filter(needsAttention).map((row) => rowLine(row, painter, false));
}

/** `Batch: 4/7 PASSED, 3 FAILED`. */
export function totalsLine({ result }: Batch, painter: Painter): string {
  const { passedRuns, totalRuns, failedRuns, errorRuns, abortedRuns, skippedRuns, quarantinedRuns } = result;
  const others = Object.entries({
    FAILED: failedRuns,
    ERROR: errorRuns,
    ABORTED: abortedRuns,
    SKIPPED: skippedRuns,
    QUARANTINED: quarantinedRuns,
  });
  const parts = [`${passedRuns}/${totalRuns} PASSED`, ...others.flatMap(([name, n]) => (n ? [`${n} ${name}`] : []))];
  return painter.paint(`Batch: ${parts.join(", ")}`, OUTCOME_STYLES[result.outcome]);
}

export interface BatchReporter {
  listener(event: BatchEvent): void;
  /** A listener for the next run of the batch. */
  forRun(): Listener;
}

export function batchReporter(screen: Screen, quiet: boolean): BatchReporter {
  const counts = { total: 0, done: 0, running: 0, bad: 0 };
  /** What went wrong in each unfinished run, held back so that parallel runs do not mix their lines. */
  const held = new Map<string, string[]>();
  let stepByStep = true;

  function progress(): string {
    const filled = Math.round(BAR_WIDTH * counts.done / counts.total);
    const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
    return `${bar} ${counts.done}/${counts.total} done, ${counts.bad} failed, ${counts.running} running`;
  }

  function showJob({ row, problem }: BatchEvent & { type: "job-end" }): void {
    counts.done++;
    if (row.runId || problem) counts.running--;
    if ((row.outcome === "failed" || row.outcome === "error") && !isExcused(row)) counts.bad++;
    const details = problem ? drawDiagnostics(problem.diagnostics, screen) : held.get(row.runId ?? "") ?? [];
    held.delete(row.runId ?? "");
    if (quiet) return;
    if (!stepByStep || !row.runId) {
      screen.line(
        rowLine(problem ? { ...row, error: "it does not load" } : row, screen, true),
        ...indented(details, 2),
      );
    }
    if (stepByStep && (!row.skipped || row.skipReason)) screen.line("");
  }

  function showEnd({ batch, directory }: BatchEvent & { type: "batch-end" }): void {
    screen.status();
    const recap = quiet ? batch.runs.map((row) => rowLine(row, screen, false)) : recapLines(batch, screen);
    const time = quiet ? "" : screen.paint(` (${formatDuration(batch.result.totalDurationMs)})`, "dim");
    const { seed } = batch.metadata;
    screen.line(
      ...quiet || stepByStep ? [] : [""],
      ...recap,
      totalsLine(batch, screen) + time,
      ...seed === undefined
        ? []
        : [screen.paint(`Seed: ${seed} (repeat this order with --shuffle --seed ${seed})`, "dim")],
      ...directory ? [screen.paint(`Archive: ${displayPath(directory)}`)] : [],
    );
  }

  return {
    listener(event) {
      if (event.type === "job-start") counts.running++;
      else if (event.type === "job-end") showJob(event);
      else if (event.type === "batch-end") showEnd(event);
      else if (!quiet) {
        counts.total = event.total;
        stepByStep = event.parallel === 1;
        const pace = stepByStep ? "" : `, ${event.parallel} at a time`;
        screen.line(screen.paint(`Running ${counted(event.total, "test")}${pace}`, "dim"), "");
        if (!stepByStep) screen.status(progress);
      }
    },
    forRun() {
      if (stepByStep && !quiet) return runReporter(screen, { nested: true });
      const lines: string[] = [];
      let directory: string | undefined;
      return (event) => {
        if (event.type === "run-start") directory = event.directory;
        else if (event.type === "step-end" && !event.step.passed && !event.step.fuzz) {
          lines.push(...drawStep(event.step, screen, "", directory));
        } else if (event.type === "run-end") {
          held.set(event.runId, [...lines, ...fuzzLines(event.summary, event.ending.result, screen)]);
        }
      };
    },
  };
}
