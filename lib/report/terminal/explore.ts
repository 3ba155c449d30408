/** Draws the end of `aat explore`: each finding with its sequence, how far the run got, and its outcome. */
import { formatDuration } from "../../core/duration.ts";
import { displayPath, join } from "../../core/path.ts";
import { counted, listedUpTo, shorten } from "../../core/text.ts";
import { ARCHIVE_FILE } from "../../run/archive/write.ts";
import type { Finding } from "../../run/outcome.ts";
import type { RunReport } from "../../run/run.ts";
import { leftoverLines, OUTCOME_STYLES } from "./ending.ts";
import type { Painter } from "./screen.ts";

export interface ExploreSummary {
  requests: number;
  sequences: number;
  /** How many operations it set out to call. */
  operations: number;
  /** Those of them that never answered with a success. */
  unreached: { operation: string; reason: string }[];
  /** Those that it may not call. */
  leftOut: { operation: string; reason: string }[];
  notes: string[];
}

function findingLines(found: Finding, painter: Painter): string[] {
  const { finding, target, explanation = "", sequence = [], got, cases, savedPlan } = found;
  const detail = (name: string, text: string | undefined): string[] =>
    text ? [`    ${painter.paint(`${name}:`.padEnd(6), "dim")} ${painter.paint(text)}`] : [];
  return [
    `${painter.paint(finding, "red")} in ${painter.paint(target, "bold")}`,
    `  ${painter.paint(explanation)}`,
    ...sequence.map((line, index) => `    ${painter.paint(`${index + 1}. ${line}`)}`),
    ...detail("got", shorten(got, 200)),
    ...detail("also", cases.length > 1 ? listedUpTo(cases, 6) : undefined),
    ...detail("plan", savedPlan),
    "",
  ];
}

export function exploreLines(report: RunReport, summary: ExploreSummary, painter: Painter, quiet: boolean): string[] {
  const { result, result: { outcome, error, findings = [], seed, durationMs }, directory } = report;
  const { requests, operations, unreached, leftOut, notes } = summary;
  const reach = `${operations - unreached.length} of ${counted(operations, "operation")} reached`;
  const effort = `${counted(requests, "request")}, ${reach}, ${formatDuration(durationMs)}`;
  const verdict = outcome === "passed"
    ? `PASSED (no finding; ${effort})`
    : `${outcome.toUpperCase()}: ${error} (${effort})`;
  const named = (label: string, entries: ExploreSummary["leftOut"]): string[] =>
    [...Map.groupBy(entries, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length).slice(0, 4)
      .map(([reason, group]) => `${label}, ${reason}: ${listedUpTo(group.map(({ operation }) => operation), 4)}`);
  const remarks = [
    ...named("Left out", leftOut),
    ...named("Not reached", unreached),
    ...notes.map((note) => `Note: ${note}`),
  ];
  return [
    ...quiet ? [] : findings.flatMap((finding) => findingLines(finding, painter)),
    ...quiet ? [] : remarks.map((line) => painter.paint(line, "dim")),
    painter.paint(verdict, OUTCOME_STYLES[outcome]),
    ...leftoverLines(result).map((line) => painter.paint(line, "yellow")),
    ...quiet || !seed ? [] : [painter.paint(`Seed: ${seed} (repeat with --seed ${seed})`, "dim")],
    ...directory ? [painter.paint(`Archive: ${displayPath(join(directory, ARCHIVE_FILE))}`)] : [],
  ];
}
