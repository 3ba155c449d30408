/** Markdown for a CI job's summary: the verdict, the failures, then every test. */
import { formatDuration } from "../../core/duration.ts";
import { counted, printable, shorten } from "../../core/text.ts";
import { isExcused, rowLabel, whySkipped } from "../../run/archive/rows.ts";
import type { Subject, Test } from "../subject.ts";
import { explain, isBad, notesOn, stepLog } from "./explain.ts";

const MARKS = { passed: "✅", stopped: "⏸️", failed: "❌", error: "💥", aborted: "⏹️", skipped: "⏭️" };

/** GitHub drops a summary of over 1 MiB, so each part is bounded. */
const MOST_FAILURES = 30;
const LONGEST_FAILURE = 4000;
const MOST_ROWS = 500;
const LONGEST_CELL = 160;

function ticksFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** A code span, in which nothing is markup, a link or a mention. */
function code(text: string): string {
  const line = shorten(printable(text).replace(/\s+/g, " "), LONGEST_CELL);
  return ticksFor(line, 1) + (line.includes("`") ? ` ${line} ` : line || " ") + ticksFor(line, 1);
}

function block(text: string): string[] {
  return [`${ticksFor(text, 3)}text`, printable(text), ticksFor(text, 3), ""];
}

function markOf(test: Test): string {
  return isExcused(test) ? "🚧" : MARKS[test.outcome];
}

function row(test: Test): string {
  const { outcome, passedCount, stepCount, durationMs } = test;
  const notes = outcome === "skipped" ? [whySkipped(test), ...notesOn(test)] : notesOn(test);
  const cells = [
    `${markOf(test)} ${outcome}`,
    code(rowLabel(test)),
    ...test.runId ? [`${passedCount}/${stepCount}`, formatDuration(durationMs)] : ["", ""],
    notes.map(code).join(", "),
  ];
  return `| ${cells.map((cell) => cell.replace(/\\*\|/g, "\\|")).join(" | ")} |`;
}

function folded(summary: string, lines: string[]): string[] {
  return [`<details><summary>${summary}</summary>`, "", ...lines, "</details>", ""];
}

/** Failures come first in the table, and then tests with a note. */
function rank(test: Test): number {
  if (isBad(test)) return 0;
  return notesOn(test).length > 0 ? 1 : 2;
}

export default function markdown({ id, tests, totals, batch }: Subject): string {
  const { outcome, passedRuns, failedRuns, errorRuns, abortedRuns, skippedRuns, quarantinedRuns, totalDurationMs } =
    totals;
  const counts = Object.entries({ passedRuns, failedRuns, errorRuns, abortedRuns, skippedRuns, quarantinedRuns })
    .flatMap(([name, count]) => (count ? `${count} ${name.replace("Runs", "")}` : []));
  const bad = tests.filter(isBad).sort((a, b) => Number(isExcused(a)) - Number(isExcused(b)));
  const rows = tests.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ROWS).map(row);
  const more = (count: number, noun: string) => (count > 0 ? [`… and ${counted(count, `more ${noun}`)}.`, ""] : []);
  const log = batch ? [] : stepLog(tests[0]).slice(0, MOST_ROWS);
  return [
    `## ${MARKS[outcome]} ${counts.join(", ") || "No tests"} in ${formatDuration(totalDurationMs)}`,
    "",
    ...bad.slice(0, MOST_FAILURES).flatMap((test) => [
      `### ${markOf(test)} ${code(rowLabel(test))}`,
      "",
      ...block(shorten(explain(test), LONGEST_FAILURE)),
    ]),
    ...more(bad.length - MOST_FAILURES, "failure"),
    ...["| Outcome | Test | Steps | Time | Notes |", "|---|---|--:|--:|---|", ...rows, ""],
    ...more(tests.length - MOST_ROWS, "test"),
    ...log.length > 0 ? folded("Steps", block(log.join("\n"))) : [],
    `${code(id)}\n`,
  ].join("\n");
}
