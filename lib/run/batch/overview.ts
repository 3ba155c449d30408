/** A history folder at a glance, for `aat run history`. */
import { compareText } from "../../core/text.ts";
import type { HistoryRun, TestOutcome } from "./history.ts";
import { type Flake, flakeOf, Trends } from "./trends.ts";

export interface TestOverview {
  id: string;
  /** Absent if it has never run to its end. */
  median_ms?: number;
  latest?: TestOutcome;
  flake: Flake;
}

/** The trends of the suite as it was last run. Nothing if there are no runs. */
export function latestTrends(runs: readonly HistoryRun[]): Trends | undefined {
  const latest = runs.at(-1);
  return latest && new Trends(runs, latest.suite_digest);
}

/** Flaky tests come first, and then the longest. */
export function overviewOf(trends: Trends): TestOverview[] {
  const tests = trends.ids.map((id) => {
    const results = trends.resultsOf(id);
    return { id, median_ms: trends.estimateOf(id), latest: results.at(-1)?.outcome, flake: flakeOf(results) };
  });
  return tests.sort((a, b) =>
    Number(b.flake.flaky) - Number(a.flake.flaky) || (b.median_ms ?? 0) - (a.median_ms ?? 0) || compareText(a.id, b.id)
  );
}
