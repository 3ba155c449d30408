/** One run of a suite, for the command line, the MCP server and the web UI. */
import { error, messageOf, Problem, warning } from "../../lib/core/diagnostic.ts";
import { displayPath, resolve } from "../../lib/core/path.ts";
import { storedSubject } from "../../lib/report/subject.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { reportProblem, reserveReports } from "../../lib/report/write.ts";
import type { SuiteRunner, Watcher } from "../../lib/serve/spectest/desk.ts";
import { archivesIn } from "../../lib/suites/spectest/archives.ts";
import { SuiteTests } from "../../lib/suites/spectest/batch.ts";
import { reportOf, reserveJsonReports, writeJsonReports } from "../../lib/suites/spectest/report.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { Running } from "../frame/running.ts";
import { FLAGS, type Flags, settingsFrom } from "./flags.ts";
import { reportsIn } from "./folder.ts";

export const EXIT_CODES = { passed: 0, stopped: 0, skipped: 0, failed: 1, error: 1, aborted: 130 };

async function runTests(
  tests: SuiteTests,
  flags: Flags,
  signal: AbortSignal,
  watcher: Watcher | undefined,
): Promise<number> {
  await tests.startServers(signal, (status) => stderr.status(() => status)).finally(() => stderr.status());
  const folder = flags["report-dir"];
  const screen = flags.json || watcher ? undefined : stdout;
  const running = new Running({ flags, signal, screen, quiet: flags.quiet });
  const options = {
    description: { source: tests.settings.file },
    archives: archivesIn(folder),
    listener: watcher?.onEvent,
  };
  const done = await running.batch(tests.jobs((given) => running.newRun(given)), options);
  const code = await running.finish(done, EXIT_CODES);
  const stored = storedSubject({ kind: "batch", path: resolve(options.archives, done.batch.metadata.batchId) });
  const report = reportOf(tests.settings.file, tests.targets, done.batch, stored.tests, tests.updateNumber);
  watcher?.onReport(report);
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

/** Gives the exit code. With a `watcher`, nothing goes to standard output. */
export async function performRun(flags: Flags, signal: AbortSignal, watcher?: Watcher): Promise<number> {
  const reports = reportsIn(flags["report-dir"], flags.sarif);
  reserveReports(reports, flags.force);
  reserveJsonReports(flags["report-dir"], flags.force);
  let tests: SuiteTests | undefined;
  let code: number = EXIT_CODES.aborted;
  try {
    tests = new SuiteTests(settingsFrom(flags));
    showWarnings(tests.warnings);
    code = await runTests(tests, { ...flags, report: [...flags.report, ...reports] }, signal, watcher);
  } catch (thrown) {
    if (signal.aborted) return code;
    // The problem at hand says more than a report that cannot be written.
    if (thrown instanceof Problem && thrown.kind !== "usage") await reportProblem(thrown, reports).catch(() => {});
    throw thrown;
  } finally {
    if (tests && !await stopServers(tests, flags["allow-leftovers"])) code ||= EXIT_CODES.failed;
  }
  return code;
}

/** A run that a job asks for, with every other flag at its default. */
export const runForJob: SuiteRunner = async (request, signal, watcher) => {
  const usual = Object.fromEntries(Object.entries(FLAGS).map(([name, { initial }]) => [name, initial])) as Flags;
  const { file, targets: target, composeFile: compose, triage, reportDir, onlyChanged } = request;
  await performRun(
    { ...usual, file, target, compose, triage, "report-dir": reportDir, "only-changed": onlyChanged },
    signal,
    watcher,
  );
};
