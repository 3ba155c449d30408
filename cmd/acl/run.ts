import { resolve } from "../../lib/core/path.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { ScenarioTests } from "../../lib/suites/acl/execute/batch.ts";
import { STATUS_CODES } from "../../lib/suites/acl/execute/results.ts";
import { BATCH_FLAGS } from "../frame/batch.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { desktopOptions, GUI_FLAGS } from "./gui_flags.ts";
import { bounded, BROWSER_FLAGS, browserOptions, checkSurfaceFlags, JSON_FLAG } from "./options.ts";
import { RETRY_FLAGS, TERMINAL_FLAGS, terminalOptions, timeoutFlags } from "./options.ts";
import { loadSuite, SUITE_ARGUMENT, SUITE_FLAGS } from "./suite.ts";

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
    ...GUI_FLAGS,
    ...timeoutFlags(30_000, 30_000),
    ...RETRY_FLAGS,
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },

  async run({ args: [path], flags, interrupt }) {
    const { suite, setups, archives = "_output/runs" } = await loadSuite(path, flags);
    checkSurfaceFlags(suite.scenarios.map(({ surface }) => surface), flags);
    const tests = new ScenarioTests(suite, {
      only: flags.scenario,
      setups,
      browser: browserOptions(flags),
      terminal: terminalOptions(flags),
      desktop: desktopOptions(flags),
      commandTimeoutMs: flags["command-timeout-ms"],
      retries: flags["infrastructure-retries"],
      retryBackoffMs: flags["retry-backoff-ms"],
    });
    const screen = flags.json ? undefined : stdout;
    const running = new Running({ flags, signal: interrupt(), screen, quiet: flags.quiet });
    const report = await running.batch(tests.jobs((options) => running.newRun(options)), {
      description: { source: suite.name },
      parallel: flags["max-parallel-scenarios"],
      archives: resolve(flags.output ?? archives),
    });
    const result = tests.result(report.batch.runs);
    const code = STATUS_CODES[result.status];
    const codes = { passed: code, skipped: code, stopped: code, failed: code, error: code };
    const exit = await running.finish(report, { ...codes, aborted: STATUS_CODES.cancelled });
    if (flags.json) stdout.json({ ...result, archive_path: report.directory });
    return exit;
  },
});
