/** Draws the end of a run: its outcome, what must not be missed, and where the evidence is. */
import { formatDuration } from "../../core/duration.ts";
import { counted, listedUpTo, shorten } from "../../core/text.ts";
import type { CleanupSkip, Outcome, RunResult } from "../../run/outcome.ts";
import type { RunSummary } from "../../run/summary.ts";
import type { Painter, Style } from "./screen.ts";

export const OUTCOME_STYLES: Record<Outcome, Style> = {
  passed: "green",
  failed: "red",
  error: "red",
  aborted: "yellow",
  stopped: "yellow",
  skipped: "dim",
};

/** `PASSED (5/5 steps, 12ms)`, `FAILED: why`, and so on. */
export function outcomeLine(summary: RunSummary, result: RunResult, planned: number, timed: boolean): string {
  const { outcome, passedCount, stepCount, skippedCount } = summary;
  if (outcome === "failed" || outcome === "error") {
    return `${outcome.toUpperCase()}: ${shorten(result.error ?? "", 1000)}`;
  }
  if (outcome === "skipped") return `SKIPPED: ${result.skipReason}`;
  const total = outcome === "aborted" || result.endedEarly ? Math.max(planned, stepCount) : stepCount;
  const parts = [`${passedCount}/${total} steps`];
  if (skippedCount) parts.push(`${skippedCount} skipped`);
  if (timed) parts.push(formatDuration(summary.durationMs));
  return `${outcome.toUpperCase()}${outcome === "stopped" ? ` at "${result.stoppedAt}"` : ""} (${parts.join(", ")})`;
}

/** What a green run may hide. These lines are printed even when all else is quiet. */
export function cautions(summary: Pick<RunSummary, "knownIssues" | "cleanupFailures" | "issues">): string[] {
  const { knownIssues, cleanupFailures, issues } = summary;
  return [
    knownIssues && `${counted(knownIssues, "failure")} forgiven by knownIssue`,
    cleanupFailures && `${counted(cleanupFailures, "cleanup step")} failed, so resources may remain`,
    issues?.oas && counted(issues.oas, "OpenAPI violation"),
  ].filter((line) => typeof line === "string");
}

const MOST_LEFTOVERS = 10;

/** A line for each thing that may remain on the server. */
export function leftoverLines({ leftovers = [] }: RunResult): string[] {
  const lines = leftovers.slice(0, MOST_LEFTOVERS).map(({ reason }) => `May remain: ${shorten(reason, 600)}`);
  if (leftovers.length > MOST_LEFTOVERS) lines.push(`… and ${leftovers.length - MOST_LEFTOVERS} more`);
  return lines;
}

export function skipText({ reason, releasedBy, when, cleanupFor }: CleanupSkip): string {
  return `${reason === "released" ? `released by ${releasedBy}` : `${when} is false`} (for ${cleanupFor})`;
}

/** The fuzz totals, then each fault once, with the ways to see it again. */
export function fuzzLines({ fuzz }: RunSummary, { findings = [] }: RunResult, painter: Painter): string[] {
  if (!fuzz) return [];
  const { ok = 0, ...found } = fuzz.findings;
  const tally = (counts: Record<string, number>): string[] => Object.entries(counts).map(([name, n]) => `${n} ${name}`);
  const setups = tally(fuzz.setups).join(", ");
  const totals = [`${ok} as expected`, ...tally(found)].join(", ");
  const lines = [`Fuzz: ${counted(fuzz.cases, "case")}: ${totals}${setups && ` · setup: ${setups}`}`];
  for (const { finding, fails, target, caseId, sent, got, cases, shrunk, curl, repeat, savedPlan } of findings) {
    const others = cases.filter((id) => id !== caseId);
    const detail = (name: string, text: string | undefined): void => {
      if (text) lines.push(`      ${painter.paint(`${name}:`.padEnd(7), "dim")} ${painter.paint(text)}`);
    };
    const label = painter.paint(finding.padEnd(16), fails ? "red" : "yellow");
    lines.push(`  ${label} ${painter.paint(`${caseId}  ${shorten(sent, 120)} -> ${got}  (step ${target})`)}`);
    detail("shrunk", shrunk);
    detail("also", listedUpTo(others, 6));
    detail("curl", curl);
    detail("repeat", repeat);
    if (savedPlan) lines.push(painter.paint(`Saved fuzz regression plan: ${savedPlan}`));
  }
  return lines;
}
