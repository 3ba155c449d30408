import { type Diagnostic, messageOf, Problem, warning } from "../../lib/core/diagnostic.ts";
import { parseDuration } from "../../lib/core/duration.ts";
import { eitherYaml, readBytes, readSource } from "../../lib/core/files.ts";
import { type Output, reserveOutput, writeJsonOutput } from "../../lib/core/output.ts";
import { basename, displayPath, resolve } from "../../lib/core/path.ts";
import { suggestion } from "../../lib/core/suggest.ts";
import { storedSubject } from "../../lib/report/subject.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { reportProblem, reserveReports, type WantedReport } from "../../lib/report/write.ts";
import type { Job } from "../../lib/run/batch/schedule.ts";
import { readSuite, type Suite } from "../../lib/suites/spectest/format.ts";
import { reportOf } from "../../lib/suites/spectest/report.ts";
import { runScenario } from "../../lib/suites/spectest/scenario.ts";
import { awaitReady, DEFAULT, type Targets, targetsFrom } from "../../lib/suites/spectest/targets.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { showProblem, showWarnings } from "../frame/dispatch.ts";
import { jsonProblem, OUTPUT_FLAGS } from "../frame/project.ts";
import { BATCH_FLAGS, Running, RUNNING_FLAGS } from "../frame/running.ts";
import { archivesIn, REPORT_DIR_FLAG } from "./folder.ts";
import { unsupported } from "./unsupported.ts";

const FLAGS = {
  file: { ...flag.text("FILE", "the suite", "tests/spectest.yaml"), short: "f" },
  target: { ...flag.list("[ALIAS=]URL", "a server to test; without an alias, the default one"), short: "t" },
  compose: {
    ...flag.text("FILE", "a Docker Compose file to bring up first, and remove with its volumes after"),
    short: "c",
  },
  timeout: flag.text("DURATION", "how long to wait for each target to answer", "30s"),
  ...REPORT_DIR_FLAG,
  sarif: flag.text("FILE", "also write a SARIF report"),
  "only-changed": flag.boolean("not supported"),
  log: flag.text("FILE", "ignored: only --only-changed would read it"),
  verbose: flag.boolean("ignored: every step is shown"),
  ...OUTPUT_FLAGS,
  ...RUNNING_FLAGS,
  ...BATCH_FLAGS,
};
type Flags = FlagValues<typeof FLAGS>;

const EXIT_CODES = { passed: 0, stopped: 0, skipped: 0, failed: 1, error: 1, aborted: 130 };

function jsonOutput(name: string, flags: Flags): Output {
  return {
    path: resolve(flags["report-dir"], name),
    signature: /^\{\n[^]*\n {2}"batch_id": "batch-/,
    force: flags.force,
  };
}

async function runSuite(suite: Suite, targets: Targets, flags: Flags, signal: AbortSignal): Promise<number> {
  const folder = flags["report-dir"];
  const screen = flags.json ? undefined : stdout;
  const running = new Running({ flags, signal, screen, quiet: flags.quiet });
  const jobs = suite.scenarios.map((scenario): Job => ({
    planName: scenario.id,
    skipReason: scenario.skip || undefined,
    run: (archives) => runScenario(suite, scenario, targets, () => running.newRun({ archives })),
  }));
  const done = await running.batch(jobs, { description: { source: flags.file }, archives: archivesIn(folder) });
  const code = await running.finish(done, EXIT_CODES);
  const { tests } = storedSubject({ kind: "batch", path: done.directory! });
  const report = reportOf(basename(flags.file), targets, done.batch, tests);
  writeJsonOutput(jsonOutput("report.json", flags), report);
  writeJsonOutput(jsonOutput("summary.json", flags), { ...report, records: undefined });
  if (flags.json) stdout.json(report);
  screen?.line(screen.paint(`Reports: ${displayPath(resolve(folder, "report.html"))}, report.json and junit.xml`));
  return code === 2 ? 1 : code;
}

async function runCommand(flags: Flags, interrupt: () => AbortSignal): Promise<number> {
  if (flags["only-changed"]) throw unsupported("run --only-changed");
  const timeoutMs = parseDuration(flags.timeout.replace(/^\d+$/, "$&s"));
  if (timeoutMs === undefined) throw usageProblem(`--timeout takes a duration such as 30s, not "${flags.timeout}"`);
  const warnings: Diagnostic[] = [];
  const suite = readSuite(readSource(flags.file), warnings);
  const targets = targetsFrom(flags.target);
  for (const alias of Object.keys(targets).filter((one) => one !== DEFAULT && !suite.servers.includes(one))) {
    warnings.push(warning("unknown-server", `the suite has no server "${alias}"${suggestion(alias, suite.servers)}`));
  }
  showWarnings(warnings);
  if (flags.compose) readBytes(flags.compose);
  const compose = flags.compose &&
    new (await import("../../lib/suites/spectest/compose.ts")).Compose(resolve(flags.compose));
  const signal = interrupt();
  try {
    if (compose) stderr.status(() => "starting the services");
    if (compose) await compose.up(signal);
    for (const url of new Set(Object.values(targets))) {
      await awaitReady(url, timeoutMs, signal, (reason) => stderr.status(() => `waiting: ${reason}`));
    }
    stderr.status();
    return await runSuite(suite, targets, flags, signal);
  } catch (thrown) {
    if (signal.aborted) return EXIT_CODES.aborted;
    throw thrown;
  } finally {
    stderr.status();
    if (compose) await compose.down().catch((thrown) => showWarnings([warning("compose-failed", messageOf(thrown))]));
  }
}

export default defineCommand({
  details: "Exits 0 if every scenario passed, 130 if interrupted, and 1 otherwise.",
  flags: FLAGS,
  onProblem(problem, flags) {
    jsonProblem()(problem, flags);
    showProblem(problem);
    return 1;
  },

  async run({ flags, interrupt }) {
    const at = (name: string): string => resolve(flags["report-dir"], name);
    const own: WantedReport[] = [{ format: "junit", path: at("junit.xml") }, {
      format: "html",
      path: at("report.html"),
    }];
    if (flags.sarif) own.push({ format: "sarif", path: flags.sarif });
    reserveReports(own, flags.force);
    for (const name of ["report.json", "summary.json"]) reserveOutput(jsonOutput(name, flags));
    try {
      return await runCommand({ ...flags, file: eitherYaml(flags.file), report: [...flags.report, ...own] }, interrupt);
    } catch (thrown) {
      // The problem at hand says more than a report that cannot be written.
      if (thrown instanceof Problem && thrown.kind !== "usage") await reportProblem(thrown, own).catch(() => {});
      throw thrown;
    }
  },
});
