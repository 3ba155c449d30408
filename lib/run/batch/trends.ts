/** What a history says of a test: how long it takes, whether it is flaky, and what has changed. */
import type { HistoryRun, Observation, TestOutcome } from "./history.ts";

/**
 * How many of a test's latest durations make its estimate, and by default how many results its flakiness is judged on.
 */
export const DEFAULT_WINDOW = 20;

export type Change = "new" | "unchanged" | "regression" | "fixed" | "infrastructure_change";

export interface Flake {
  observations: number;
  passed: number;
  test_failed: number;
  infrastructure_failed: number;
  timed_out: number;
  cancelled: number;
  /** It has both passed and failed. */
  flaky: boolean;
}

/** Nothing for no numbers. */
export function median(numbers: readonly number[]): number | undefined {
  if (numbers.length === 0) return undefined;
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.floor((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2);
}

export function changeOf(before: TestOutcome | undefined, now: TestOutcome): Change {
  if (before === undefined) return "new";
  if (before === now) return "unchanged";
  if (before === "passed" && now === "test_failed") return "regression";
  return before === "test_failed" && now === "passed" ? "fixed" : "infrastructure_change";
}

/** An interrupted test counts among those that the infrastructure failed. */
export function countOutcomes(tests: readonly { outcome: TestOutcome }[]): Omit<Flake, "observations" | "flaky"> {
  const counts = { passed: 0, test_failed: 0, infrastructure_failed: 0, timed_out: 0, cancelled: 0 };
  for (const { outcome } of tests) counts[outcome === "interrupted" ? "infrastructure_failed" : outcome]++;
  return counts;
}

/** `results` are one test's, oldest first. Those from before it was last edited say nothing of it now. */
export function flakeOf(results: readonly Observation[], window: number = DEFAULT_WINDOW): Flake {
  const revision = results.at(-1)?.revision;
  const judged = results.filter((result) => result.revision === revision).slice(-window);
  const counts = countOutcomes(judged);
  return { observations: judged.length, ...counts, flaky: counts.passed > 0 && counts.test_failed > 0 };
}

export class Trends {
  /** Each test's results, oldest first. */
  readonly #results: Map<string, Observation[]>;

  constructor(runs: readonly HistoryRun[], suiteDigest: string) {
    const alike = runs.filter((run) => run.suite_digest === suiteDigest);
    this.#results = Map.groupBy(alike.flatMap((run) => run.scenarios), ({ id }) => id);
  }

  resultsOf(id: string): Observation[] {
    return this.#results.get(id) ?? [];
  }

  get ids(): string[] {
    return [...this.#results.keys()];
  }

  /** A run that was cut short, or never reached the product, says nothing of how long the test takes. */
  estimateOf(id: string): number | undefined {
    const whole = this.resultsOf(id).filter(({ outcome }) => outcome === "passed" || outcome === "test_failed");
    const middle = median(whole.slice(-DEFAULT_WINDOW).map(({ duration_ms }) => duration_ms));
    return middle === undefined ? undefined : Math.max(middle, 1);
  }

  /** The estimate of each test that has one. */
  durations(): Map<string, number> {
    const durations = new Map<string, number>();
    for (const id of this.ids) {
      const estimate = this.estimateOf(id);
      if (estimate !== undefined) durations.set(id, estimate);
    }
    return durations;
  }
}
