/** A history folder: how each test of earlier batches ended and how long it took. Each batch is one file in `runs/`. */
import { collecting, type Diagnostic, problem, warning } from "../../core/diagnostic.ts";
import { kindOf, listFiles, readSource, tryLockFile, writeAtomically } from "../../core/files.ts";
import { isObject, tryParseJson } from "../../core/json.ts";
import { displayPath, join } from "../../core/path.ts";
import { listOf } from "../../core/shape/collections.ts";
import { string } from "../../core/shape/json.ts";
import { optional, record, required } from "../../core/shape/record.ts";
import { integerFrom, oneOf } from "../../core/shape/scalars.ts";
import type { Infer } from "../../core/shape/shape.ts";
import { writeJsonFile } from "../archive/write.ts";

/** The format is A3S Test's, so the histories that it has kept go on here. */
const PROTOCOL = "a3s.test.distributed-history/1";

/** Only `test_failed` says that the product did not do as the test says. */
const TEST_OUTCOMES = [
  "passed",
  "test_failed",
  "infrastructure_failed",
  "timed_out",
  "cancelled",
  "interrupted",
] as const;
export const TEST_OUTCOME = oneOf(TEST_OUTCOMES);
export type TestOutcome = Infer<typeof TEST_OUTCOME>;

const OBSERVATION = record("a test's result", {
  id: required(string, "The test's name."),
  outcome: required(TEST_OUTCOME, "How it ended."),
  duration_ms: required(integerFrom(0), "How long it took."),
  revision: optional(string, "Stands for the test's file and environment, where `suite_digest` does not."),
});
export type Observation = Infer<typeof OBSERVATION>;

export const HISTORY_RUN = record("a run", {
  run_id: required(string, "The run's id."),
  suite_digest: required(string, "Only runs with the same digest are held against each other."),
  finished_at_ms: required(integerFrom(0), "When it ended."),
  scenarios: required(listOf(OBSERVATION), "Its tests."),
});
export type HistoryRun = Infer<typeof HISTORY_RUN>;

const isAmount = (value: unknown): boolean => typeof value === "number" && Number.isSafeInteger(value) && value >= 0;

function isObservation(value: unknown): boolean {
  return isObject(value) && typeof value.id === "string" && isAmount(value.duration_ms) &&
    TEST_OUTCOMES.some((outcome) => outcome === value.outcome);
}

/** A history may hold a million results, which take seconds to decode by their shape. */
function isHistoryRun(value: unknown): value is HistoryRun {
  return isObject(value) && typeof value.run_id === "string" && typeof value.suite_digest === "string" &&
    isAmount(value.finished_at_ms) && Array.isArray(value.scenarios) && value.scenarios.every(isObservation);
}

function readRun(path: string): HistoryRun {
  const file = tryParseJson(readSource(path).text);
  if (isObject(file) && file.protocol === PROTOCOL && isHistoryRun(file.run)) return file.run;
  throw problem("bad-history", `it is damaged, or not of the format ${PROTOCOL}`);
}

export interface Retention {
  maxRuns: number;
  maxAgeMs: number;
}

export const DEFAULT_RETENTION: Retention = { maxRuns: 100, maxAgeMs: 90 * 24 * 3_600_000 };

/** Batches may share the folder, so another may have removed the file first. */
export function removeIfThere(path: string): void {
  try {
    Deno.removeSync(path);
  } catch (thrown) {
    if (!(thrown instanceof Deno.errors.NotFound)) throw thrown;
  }
}

export class History {
  /** By file name, oldest first. */
  readonly #stored: { name: string; run: HistoryRun }[] = [];

  /** A file that cannot be read decides no verdict, so it only adds to `warnings`. It is never removed. */
  constructor(readonly folder: string, readonly retention: Retention, warnings: Diagnostic[]) {
    for (const name of listFiles(join(folder, "runs"), /\.json$/, false)) {
      const path = join(folder, "runs", name);
      const faults: Diagnostic[] = [];
      const run = collecting(faults, () => readRun(path));
      if (run) this.#stored.push({ name, run });
      else if (kindOf(path)) {
        warnings.push(warning("bad-history", `${displayPath(path)} is left out of the history: ${faults[0].message}`));
      }
    }
    this.#stored.sort((a, b) => a.run.finished_at_ms - b.run.finished_at_ms);
  }

  /** The runs that are within the retention, oldest first. */
  get runs(): HistoryRun[] {
    const { maxRuns, maxAgeMs } = this.retention;
    const recent = this.#stored.filter(({ run }) => Date.now() - run.finished_at_ms <= maxAgeMs);
    return recent.slice(-maxRuns).map(({ run }) => run);
  }

  /**
   * Also removes the runs that this puts past the retention. `report` goes into `reports/`, and is removed with its
   * run.
   */
  add(run: HistoryRun, report?: object): void {
    const name = `${run.run_id}.json`;
    if (report) writeJsonFile(join(this.folder, "reports", name), report);
    writeAtomically(join(this.folder, "runs", name), `${JSON.stringify({ protocol: PROTOCOL, run })}\n`);
    this.#stored.push({ name, run });
    const kept = new Set(this.runs);
    for (const old of this.#stored.filter((one) => !kept.has(one.run))) {
      removeIfThere(join(this.folder, "reports", old.name));
      removeIfThere(join(this.folder, "runs", old.name));
    }
  }
}

/** Keeps a second coordinator out until the file is closed or its process ends. */
export function lockHistory(folder: string): Deno.FsFile {
  const file = tryLockFile(join(folder, "history.lock"));
  if (file) return file;
  const advice = "wait for it to end, or give this one a history_root of its own";
  throw problem("test.distributed.history_locked", `another run is using ${displayPath(folder)}`, { advice });
}
