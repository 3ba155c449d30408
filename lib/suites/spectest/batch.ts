/** A suite as the tests of one batch, with the servers that it needs. */
import { type Diagnostic, problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { readSource } from "../../core/files.ts";
import { resolve } from "../../core/path.ts";
import type { Job } from "../../run/batch/schedule.ts";
import type { Run } from "../../run/run.ts";
import { waitUntilReady } from "../../transport/ready.ts";
import { Compose } from "./compose.ts";
import { readSuite, skipReasonOf, type Suite } from "./format.ts";
import { runScenario } from "./scenario.ts";
import { checkAliases, type Targets, targetsFrom } from "./targets.ts";

export interface SuiteSettings {
  file: string;
  /** `URL` or `alias=URL`. */
  targets: readonly string[];
  composeFile?: string;
  /** How long each target may take to answer. */
  timeoutMs: number;
}

export class SuiteTests {
  readonly warnings: Diagnostic[] = [];
  readonly targets: Targets;
  readonly #suite: Suite;
  readonly #compose?: Compose;

  /** Throws what is wrong with the suite or the settings. */
  constructor(readonly settings: SuiteSettings) {
    this.#suite = readSuite(readSource(settings.file), this.warnings);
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
    return this.#suite.scenarios.map((scenario) => ({
      planName: scenario.id,
      skipReason: skipReasonOf(scenario),
      run: (archives) => runScenario(this.#suite, scenario, this.targets, () => newRun({ archives })),
    }));
  }
}
