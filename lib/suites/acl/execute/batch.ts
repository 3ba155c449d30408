/** The scenarios of a suite, as the tests of one batch. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf } from "../../../core/files.ts";
import { resolve } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import { type BatchRow, isExcused, quarantineText } from "../../../run/archive/rows.ts";
import type { Job } from "../../../run/batch/schedule.ts";
import type { Run } from "../../../run/run.ts";
import type { Scenario, Suite } from "../suite/read.ts";
import { openerFor } from "./open.ts";
import {
  countsAsOf,
  failureOf,
  outcomeOf,
  type ScenarioResult,
  type Status,
  unstarted,
  worstStatus,
} from "./results.ts";
import { runScenario, type ScenarioOptions, type Setup } from "./scenario.ts";

const EVIDENCE = ".a3s-test/runs";

export interface TestSettings extends Omit<ScenarioOptions, "evidence"> {
  /** Each scenario's evidence gets a folder in here. Default: a new folder in `.a3s-test/runs`. */
  evidence?: string;
  /** The ids of the scenarios to run. With none, all run. */
  only: readonly string[];
  /** Called as each scenario is about to start. What it throws fails that scenario. */
  admit?(scenario: Scenario): void;
  /** By scenario id. */
  setups: ReadonlyMap<string, Setup>;
}

/** What `run --json` prints. */
export interface SuiteResult {
  run_id: string;
  suite: string;
  status: Status;
  scenarios: ScenarioResult[];
}

function chosen(scenarios: readonly Scenario[], only: readonly string[]): Scenario[] {
  const ids = new Set(scenarios.map(({ id }) => id));
  const unknown = only.find((id) => !ids.has(id));
  if (unknown !== undefined) {
    throw problem("usage", `no scenario "${unknown}"${suggestion(unknown, ids, "scenarios")}`, { kind: "usage" });
  }
  const wanted = new Set(only);
  return scenarios.filter(({ id }) => only.length === 0 || wanted.has(id));
}

/** Process ids come round again, and a run must not write into an older one's folder. */
function freshRunId(): string {
  for (let count = 1;; count++) {
    const id = `a3s-test-${Deno.pid}-${count}`;
    if (!kindOf(resolve(EVIDENCE, id))) return id;
  }
}

export class ScenarioTests {
  readonly #runId = freshRunId();
  readonly #scenarios: Scenario[];
  readonly #results = new Map<Scenario, ScenarioResult>();

  /** Throws if the settings do not fit the suite. */
  constructor(readonly suite: Suite, readonly settings: TestSettings) {
    this.#scenarios = chosen(suite.scenarios, settings.only);
    for (const scenario of this.#scenarios) openerFor(scenario, settings);
  }

  jobs(newRun: (options: { archives?: string }) => Run): Job[] {
    const options = { ...this.settings, evidence: this.settings.evidence ?? resolve(EVIDENCE, this.#runId) };
    return this.#scenarios.map((scenario) => ({
      planName: scenario.id,
      file: this.suite.file,
      run: async (archives) => {
        try {
          this.settings.admit?.(scenario);
          const setup = this.settings.setups.get(scenario.id);
          const { result, report } = await runScenario(this.suite, scenario, newRun({ archives }), options, setup);
          this.#results.set(scenario, result);
          return { ...report, countsAs: countsAsOf(outcomeOf(result)) };
        } catch (thrown) {
          this.#results.set(scenario, { ...unstarted(scenario), status: "failed", error: failureOf(thrown) });
          throw thrown;
        }
      },
    }));
  }

  /** `rows` are those of the finished batch. What was left to another shard is left out. */
  result(rows: readonly BatchRow[]): SuiteResult {
    const rowsById = new Map(rows.map((row) => [row.planName, row]));
    const scenarios = this.#scenarios.flatMap((scenario) => {
      const row = rowsById.get(scenario.id);
      const quarantine = row?.quarantine && quarantineText(row.quarantine);
      return row ? { ...this.#results.get(scenario) ?? unstarted(scenario), quarantine } : [];
    });
    const excused = new Set(rows.filter(isExcused).map(({ planName }) => planName));
    const status = worstStatus(scenarios.filter(({ id }) => !excused.has(id)));
    return { run_id: this.#runId, suite: this.suite.name, status, scenarios };
  }
}
