import { error, messageOf, Problem, warning } from "../../lib/core/diagnostic.ts";
import { displayPath, resolve } from "../../lib/core/path.ts";
import { storedSubject } from "../../lib/report/subject.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { reportProblem, reserveReports } from "../../lib/report/write.ts";
import { archivesIn } from "../../lib/suites/spectest/archives.ts";
import { SuiteTests } from "../../lib/suites/spectest/batch.ts";
import { reportOf, reserveJsonReports, writeJsonReports } from "../../lib/suites/spectest/report.ts";
import { defineCommand } from "../frame/command.ts";
import { showProblem, showWarnings } from "../frame/dispatch.ts";
import { jsonProblem } from "../frame/project.ts";
import { Running } from "../frame/running.ts";
import { FLAGS, type Flags, settingsFrom } from "./flags.ts";
import { reportsIn } from "./folder.ts";

const EXIT_CODES = { passed: 0, stopped: 0, skipped: 0, failed: 1, error: 1, aborted: 130 };

async function runTests(tests: SuiteTests, flags: Flags, signal: AbortSignal): Promise<number> {
  await tests.startServers(signal, (status) => stderr.status(() => status)).finally(() => stderr.status());
  const folder = flags["report-dir"];
  const screen = flags.json ? undefined : stdout;
  const running = new Running({ flags, signal, screen, quiet: flags.quiet });
  const options = { description: { source: tests.settings.file }, archives: archivesIn(folder) };
  const done = await running.batch(tests.jobs((given) => running.newRun(given)), options);
  const code = await running.finish(done, EXIT_CODES);
  const stored = storedSubject({ kind: "batch", path: resolve(options.archives, done.batch.metadata.batchId) });
  const report = reportOf(tests.settings.file, tests.targets, done.batch, stored.tests);
  writeJsonReports(folder, report, flags.force);
  if (flags.json) stdout.json(report);
  screen?.line(screen.paint(`Reports: ${displayPath(resolve(folder, "report.html"))}, report.json and junit.xml`));
  return code === 2 ? EXIT_CODES.error : code;
}

/** Whether the run may still pass. */
async function stopServers(tests: SuiteTests, allowLeftovers: boolean): Promise<boolean> {
  try {
    await tests.stopServers();
    return true;
  } catch (thrown) {
    const message = `services may remain: ${messageOf(thrown)}`;
    showWarnings([allowLeftovers ? warning("leftovers", message) : error("leftovers", message)]);
    return allowLeftovers;
  }
}

export default defineCommand({
  details: "Exits 0 if every scenario passed, 130 if interrupted, and 1 otherwise.",
  flags: FLAGS,
  onProblem(problem, flags) {
    jsonProblem()(problem, flags);
    showProblem(problem);
    return EXIT_CODES.error;
  },

  async run({ flags, interrupt }) {
    const reports = reportsIn(flags["report-dir"], flags.sarif);
    reserveReports(reports, flags.force);
    reserveJsonReports(flags["report-dir"], flags.force);
    const signal = interrupt();
    let tests: SuiteTests | undefined;
    let code: number = EXIT_CODES.aborted;
    try {
      tests = new SuiteTests(settingsFrom(flags));
      showWarnings(tests.warnings);
      code = await runTests(tests, { ...flags, report: [...flags.report, ...reports] }, signal);
    } catch (thrown) {
      if (signal.aborted) return code;
      // The problem at hand says more than a report that cannot be written.
      if (thrown instanceof Problem && thrown.kind !== "usage") await reportProblem(thrown, reports).catch(() => {});
      throw thrown;
    } finally {
      if (tests && !await stopServers(tests, flags["allow-leftovers"])) code ||= EXIT_CODES.failed;
    }
    return code;
  },
});
