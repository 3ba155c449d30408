/** The history of an ordinary batch, in any language: what it says of each row, and how a batch is added to it. */
import type { Diagnostic } from "../../core/diagnostic.ts";
import { makeFolder } from "../../core/files.ts";
import { join } from "../../core/path.ts";
import { type Batch, type BatchRow, rowLabel, type TestName } from "../archive/rows.ts";
import { DEFAULT_RETENTION, History, type Observation, type TestOutcome } from "./history.ts";
import { type Change, changeOf, type Flake, flakeOf, Trends } from "./trends.ts";

/** A batch's tests come and go one by one, so all batches have this one digest, and each test a `revision`. */
const BATCH_DIGEST = `sha256:${"0".repeat(64)}`;

const OUTCOMES: Record<BatchRow["outcome"], TestOutcome | undefined> = {
  passed: "passed",
  stopped: undefined,
  skipped: undefined,
  failed: "test_failed",
  error: "infrastructure_failed",
  aborted: "cancelled",
};

/** Nothing for a test that was not meant to run to its end. */
function observationOf(row: BatchRow): Observation | undefined {
  const outcome = row.countsAs ?? OUTCOMES[row.outcome];
  return outcome && { id: rowLabel(row), outcome, duration_ms: row.durationMs, revision: row.revision };
}

/** What a row shows of its test's history, which is only what deserves a look. */
export function trendNotes(change: Change, flake: Flake): Pick<BatchRow, "change" | "flaky"> {
  return {
    change: change === "regression" || change === "fixed" ? change : undefined,
    flaky: flake.flaky ? { failed: flake.test_failed, runs: flake.observations } : undefined,
  };
}

export class BatchHistory {
  readonly #history: History;
  readonly #trends: Trends;

  constructor(folder: string, warnings: Diagnostic[]) {
    this.#history = new History(folder, DEFAULT_RETENTION, warnings);
    this.#trends = new Trends(this.#history.runs, BATCH_DIGEST);
  }

  /** Refuses before the batch a folder that could not be written after it. */
  reserve(): void {
    makeFolder(join(this.#history.folder, "runs"));
  }

  /** The places in `tests`, longest test first, so that no long one starts last. One with no history may be long. */
  longestFirst(tests: readonly TestName[]): number[] {
    const estimates = tests.map((test) => this.#trends.estimateOf(rowLabel(test)) ?? Number.MAX_SAFE_INTEGER);
    return [...tests.keys()].sort((a, b) => estimates[b] - estimates[a]);
  }

  /** The row with what the history says of it. */
  annotated(row: BatchRow): BatchRow {
    const now = observationOf(row);
    if (!now) return row;
    const earlier = this.#trends.resultsOf(now.id);
    const change = changeOf(earlier.at(-1)?.outcome, now.outcome);
    return { ...row, ...trendNotes(change, flakeOf([...earlier, now])) };
  }

  add({ metadata, runs, result }: Batch): void {
    const scenarios = runs.flatMap((row) => observationOf(row) ?? []);
    const finished_at_ms = Date.parse(metadata.timestamp) + result.totalDurationMs;
    // Shards that are merged twice count once.
    const isKnown = this.#history.runs.some((run) =>
      run.finished_at_ms === finished_at_ms && JSON.stringify(run.scenarios) === JSON.stringify(scenarios)
    );
    if (scenarios.length === 0 || isKnown) return;
    this.#history.add({ run_id: metadata.batchId, suite_digest: BATCH_DIGEST, finished_at_ms, scenarios });
  }
}
