/** A suite as the tests of one batch, with the servers that it needs. */
import { type Diagnostic, problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { readSource } from "../../core/files.ts";
import { type Json, own } from "../../core/json.ts";
import { resolve } from "../../core/path.ts";
import { mapValues } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Job } from "../../run/batch/schedule.ts";
import type { Run } from "../../run/run.ts";
import { waitUntilReady } from "../../transport/ready.ts";
import { changedScenarios } from "./changed.ts";
import { Compose } from "./compose.ts";
import { readSuite, type Scenario, skipReasonOf, type Suite } from "./format.ts";
import { readLog } from "./log.ts";
import { runScenario } from "./scenario.ts";
import { checkAliases, type Targets, targetsFrom } from "./targets.ts";

export interface SuiteSettings {
  file: string;
  /** `URL` or `alias=URL`. */
  targets: readonly string[];
  composeFile?: string;
  /** How long each target may take to answer. */
  timeoutMs: number;
  /** The log whose latest update selects the scenarios. Without it, all run. */
  changesIn?: string;
  /** Values in place of seed variables. */
  vars?: Readonly<Record<string, string>>;
}

/** `SPECTEST_VAR_TOKEN` sets the seed variable `token`, so that a credential need not be in the suite. */
function withSeedValues(suite: Suite, given: Readonly<Record<string, string>> = {}): Suite {
  const known = Object.values(suite.seed ?? {}).flatMap(({ vars = {} }) => Object.keys(vars));
  const stray = Object.keys(given).find((name) => !known.includes(name));
  if (stray) {
    throw problem(
      "unknown-var",
      `--var ${stray}: the suite has no such seed variable${suggestion(stray, known, "variables")}`,
    );
  }
  const valueOf = (written: Json, name: string): Json =>
    own(given, name) ?? (Deno.env.get(`SPECTEST_VAR_${name.toUpperCase().replaceAll("-", "_")}`) || written);
  const seed = suite.seed &&
    mapValues(suite.seed, (group) => ({ ...group, vars: group.vars && mapValues(group.vars, valueOf) }));
  return { ...suite, seed };
}

export class SuiteTests {
  readonly warnings: Diagnostic[] = [];
  readonly targets: Targets;
  /** The number of the update that selected the scenarios, or 0. Unset when all run. */
  readonly updateNumber?: number;
  readonly #suite: Suite;
  readonly #scenarios: readonly Scenario[];
  readonly #compose?: Compose;

  /** Throws what is wrong with the suite or the settings. */
  constructor(readonly settings: SuiteSettings) {
    const written = readSuite(readSource(settings.file), this.warnings);
    const log = settings.changesIn === undefined ? undefined : readLog(settings.changesIn);
    this.#scenarios = log ? changedScenarios(written, log) : written.scenarios;
    this.updateNumber = log && (log.update?.length ?? 0);
    this.#suite = withSeedValues(written, settings.vars);
    this.targets = targetsFrom(settings.targets);
    checkAliases(this.#suite, this.targets);
    if (settings.composeFile) this.#compose = new Compose(resolve(settings.composeFile));
  }

  /** Starts the services, if there are any, and waits for every target. */
  async startServers(signal: AbortSignal, onStatus: (status: string) => void): Promise<void> {
    const { timeoutMs } = this.settings;
    if (this.#compose) onStatus("starting the services");
    await this.#compose?.up(signal);
    for (const url of new Set(Object.values(this.targets))) {
      const reason = await waitUntilReady(url, { signal, timeoutMs, onWait: (why) => onStatus(`waiting: ${why}`) });
      if (reason === undefined) continue;
      const message = `${new URL(url).origin} was not ready within ${formatDuration(timeoutMs)}: ${reason}`;
      const advice = "start the server, or wait longer with --timeout";
      throw problem("not-ready", message, { kind: "runtime", advice });
    }
  }

  /** Due once `startServers` has been called, however that ended. */
  async stopServers(): Promise<void> {
    await this.#compose?.down();
  }

  jobs(newRun: (options: { archives?: string }) => Run): Job[] {
    return this.#scenarios.map((scenario) => ({
      planName: scenario.id,
      file: this.settings.file,
      skipReason: skipReasonOf(scenario),
      run: (archives) => runScenario(this.#suite, scenario, this.targets, () => newRun({ archives })),
    }));
  }
}
