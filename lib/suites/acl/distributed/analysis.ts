/** Judges a distributed run by its quarantine and its history. */
import { compareText } from "../../../core/text.ts";
import type { Observation } from "../../../run/batch/history.ts";
import { changeOf, countOutcomes, flakeOf, Trends } from "../../../run/batch/trends.ts";
import type { Observed } from "./collect.ts";
import type { Analysis, ScenarioAnalysis } from "./formats.ts";
import type { Planned } from "./plan.ts";
import type { ShardResult } from "./shard.ts";

function observationOf({ outcome, row }: Observed): Observation {
  return { id: row.planName, outcome, duration_ms: row.durationMs };
}

export class Judge {
  readonly #trends: Trends;
  /** The latest run, even one of an edited suite. */
  readonly #baseline: { id: string | null; results: Map<string, Observation> };

  constructor(readonly planned: Planned) {
    const { runs } = planned.history;
    const latest = runs.at(-1);
    this.#trends = new Trends(runs, planned.bundle.digest);
    this.#baseline = { id: latest?.run_id ?? null, results: new Map(latest?.scenarios.map((one) => [one.id, one])) };
  }

  scenario(observed: Observed): ScenarioAnalysis {
    const now = observationOf(observed);
    const { id, outcome, duration_ms } = now;
    let disposition: ScenarioAnalysis["disposition"] = "required";
    if (this.planned.quarantine.of(observed.row)) {
      if (outcome === "passed") disposition = "quarantined_pass";
      if (outcome === "test_failed") disposition = "quarantined_failure";
    }
    return {
      id,
      outcome,
      disposition,
      duration_ms,
      failure_code: observed.failureCode ?? null,
      change: changeOf(this.#baseline.results.get(id)?.outcome, outcome),
      flake: flakeOf([...this.#trends.resultsOf(id), now], this.planned.config.history.window),
    };
  }

  run(shards: readonly ShardResult[], run_id: string, started_at_ms: number): Analysis {
    const { protocol, plan_id, plan_digest, suite, suite_digest } = this.planned.plan;
    const observed = shards.flatMap((shard) => shard.observed).sort((a, b) =>
      compareText(a.row.planName, b.row.planName)
    );
    const scenarios = observed.map((one) => this.scenario(one));
    const counts = countsOf(scenarios);
    const ids = new Set(scenarios.map(({ id }) => id));
    const finished_at_ms = Date.now();
    const worstFirst = ["cancelled", "timed_out", "infrastructure_failed", "failed"] as const;
    return {
      ...{ protocol, plan_id, plan_digest, run_id, suite, suite_digest, started_at_ms, finished_at_ms },
      status: worstFirst.find((status) => counts[status] > 0) ?? "passed",
      baseline_run_id: this.#baseline.id,
      counts,
      scenarios,
      removed_scenarios: [...this.#baseline.results.keys()].filter((id) => !ids.has(id)).sort(compareText),
      shard_issues: shards.flatMap(({ issue }) => issue ?? []),
      history_record: { run_id, suite_digest, finished_at_ms, scenarios: observed.map(observationOf) },
    };
  }
}

function countsOf(scenarios: readonly ScenarioAnalysis[]): Analysis["counts"] {
  const { required = [], quarantined_failure = [], quarantined_pass = [] } = Object.groupBy(
    scenarios,
    ({ disposition }) => disposition,
  );
  const { passed, test_failed, ...others } = countOutcomes(required);
  const quarantined = { quarantined_failed: quarantined_failure.length, quarantined_passed: quarantined_pass.length };
  return { passed, failed: test_failed, ...quarantined, ...others };
}
