import { kindOf } from "../../lib/core/files.ts";
import { resolve } from "../../lib/core/path.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import {
  CANCELLED,
  type ScenarioResult,
  STATUS_CODES,
  unstarted,
  worstStatus,
} from "../../lib/suites/acl/execute/results.ts";
import { runScenario, type ScenarioOptions } from "../../lib/suites/acl/execute/scenario.ts";
import type { Scenario } from "../../lib/suites/acl/suite/read.ts";
import { defineCommand, flag, type Flags, usageProblem } from "../frame/command.ts";
import { BATCH_FLAGS, Running, RUNNING_FLAGS } from "../frame/running.ts";
import {
  bounded,
  BROWSER_FLAGS,
  browserOptions,
  JSON_FLAG,
  TERMINAL_FLAGS,
  terminalOptions,
  timeoutFlags,
} from "./options.ts";
import { loadSuite, SUITE_ARGUMENT, SUITE_FLAGS } from "./suite.ts";

const EVIDENCE = ".a3s-test/runs";

function checkSurfaceFlags(scenarios: readonly Scenario[], given: Record<string, unknown>): void {
  for (const [surface, flags] of [["web", BROWSER_FLAGS], ["tui", TERMINAL_FLAGS]] as [string, Flags][]) {
    const used = Object.keys(flags).find((name) => given[name] !== flags[name].initial);
    if (used && !scenarios.some((scenario) => scenario.surface === surface)) {
      throw usageProblem(`--${used} has no use: no scenario of this suite has surface = "${surface}"`);
    }
  }
}

function chosen(scenarios: readonly Scenario[], names: readonly string[]): Scenario[] {
  const ids = scenarios.map(({ id }) => id);
  const unknown = names.find((name) => !ids.includes(name));
  if (unknown) throw usageProblem(`no scenario "${unknown}"${suggestion(unknown, ids, "scenarios")}`);
  return scenarios.filter(({ id }) => names.length === 0 || names.includes(id));
}

/** Process ids come round again, and a run must not write into an older one's folder. */
function freshRunId(count: number = 1): string {
  const id = `a3s-test-${Deno.pid}-${count}`;
  return kindOf(resolve(EVIDENCE, id)) ? freshRunId(count + 1) : id;
}

export default defineCommand({
  details: "Exit code: 0 passed, 1 failed, 2 bad suite or usage, 124 timed out, 130 interrupted.",
  args: [SUITE_ARGUMENT],
  flags: {
    ...JSON_FLAG,
    "quiet": flag.boolean("print only the outcome"),
    "scenario": flag.commaList("ID", "run only this scenario"),
    "max-parallel-scenarios": bounded("how many scenarios run at once", 1, 64, 1),
    "output": flag.text("DIR", "the archive folder (default: the setup project's, else _output/runs)"),
    ...SUITE_FLAGS,
    ...BROWSER_FLAGS,
    ...TERMINAL_FLAGS,
    ...timeoutFlags(30_000, 30_000),
    "infrastructure-retries": bounded("how often to try again when a browser does not start", 0, 10, 1),
    "retry-backoff-ms": flag.integer("the pause before each of those tries", 0, 100),
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },

  async run({ args: [path], flags, interrupt }) {
    const { suite, setups, archives = "_output/runs" } = await loadSuite(path, flags);
    const scenarios = chosen(suite.scenarios, flags.scenario);
    const run_id = freshRunId();
    checkSurfaceFlags(suite.scenarios, flags);
    const options: ScenarioOptions = {
      browser: browserOptions(flags),
      terminal: terminalOptions(flags),
      commandTimeoutMs: flags["command-timeout-ms"],
      retries: flags["infrastructure-retries"],
      retryBackoffMs: flags["retry-backoff-ms"],
      evidence: resolve(EVIDENCE, run_id),
    };
    const needy = scenarios.find(({ surface }) => surface === "tui" && !options.terminal);
    if (needy) throw usageProblem(`the scenario "${needy.id}" needs a program to run`, "name it with --tui-executable");

    const running = new Running({
      flags,
      signal: interrupt(),
      screen: flags.json ? undefined : stdout,
      quiet: flags.quiet,
    });
    const results = new Map<string, ScenarioResult>(scenarios.map((scenario) => [scenario.id, unstarted(scenario)]));
    const jobs = scenarios.map((scenario) => ({
      planName: scenario.id,
      async run(archives: string | undefined) {
        const { result, report } = await runScenario(
          suite,
          scenario,
          running.newRun({ archives }),
          options,
          setups.get(scenario.id),
        );
        results.set(scenario.id, result);
        return report;
      },
    }));
    const report = await running.batch(jobs, {
      description: { source: suite.name },
      parallel: flags["max-parallel-scenarios"],
      archives: resolve(flags.output ?? archives),
    });
    const ran = report.batch.runs.map(({ planName, outcome, error = "" }): ScenarioResult => {
      const result = results.get(planName)!;
      const didThrow = outcome === "error" && result.error === CANCELLED && result.steps.length === 0;
      return didThrow ? { ...result, status: "failed", error: { code: "test.run.internal", message: error } } : result;
    });
    const status = worstStatus(ran);
    const archive_path = report.directory;
    const code = STATUS_CODES[status];
    const exit = await running.finish(report, {
      passed: code,
      stopped: code,
      skipped: code,
      failed: code,
      error: code,
      aborted: 130,
    });
    if (flags.json) stdout.json({ run_id, suite: suite.name, status, scenarios: ran, archive_path });
    return exit;
  },
});
