/** `aat arazzo test`: every workflow found is one test of a batch. */
import { boundedTest } from "../../lib/core/deadline.ts";
import { messageOf, Problem, problem } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { join } from "../../lib/core/path.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import type { Job } from "../../lib/run/batch/schedule.ts";
import type { Listener } from "../../lib/run/events.ts";
import { findDocuments } from "../../lib/suites/arazzo/describe.ts";
import type { Workflow } from "../../lib/suites/arazzo/document/model.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import type { TransportWarning } from "../../lib/suites/arazzo/execute/context.ts";
import { runWorkflow } from "../../lib/suites/arazzo/execute/run.ts";
import {
  stepResult,
  type Suite,
  type TestCase,
  testCase,
  testName,
  testResults,
  unrunCase,
} from "../../lib/suites/arazzo/record/tests.ts";
import { unlessEmpty } from "../../lib/suites/arazzo/record/trace.ts";
import { flag, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { BATCH_FLAGS, Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES } from "./frame.ts";
import { inputsFrom } from "./inputs.ts";
import { checkServers, EXECUTION_FLAGS, executionFrom, showTransportWarnings, sourcesFrom } from "./options.ts";

function filesAt(paths: string[]): string[] {
  const files = paths.flatMap((path) =>
    kindOf(path) === "folder" ? findDocuments(path).map((file) => join(path, file)) : join(path)
  );
  if (files.length === 0) throw problem("no-specs", `found no Arazzo document under ${paths.join(", ")}`);
  return [...new Set(files)];
}

function patternOf(filter: string): RegExp {
  try {
    return new RegExp(filter);
  } catch (thrown) {
    throw usageProblem(`--filter: ${messageOf(thrown)}`);
  }
}

/** A host is unused only if no run used it. */
function merged(all: TransportWarning[], runs: number): TransportWarning[] {
  return [...Map.groupBy(all, ({ message }) => message).values()]
    .filter((same) => same[0].kind !== "unusedInsecureHosts" || same.length === runs).map(([first]) => first);
}

export default arazzoCommand("test", {
  details: "The report goes to standard output, and progress to standard error.",
  args: [{ name: "paths", doc: "documents, or folders to search", variadic: true }],
  flags: {
    "format": flag.choice(["tap", "junit", "json"], "the report", "tap"),
    "filter": flag.text("REGEX", "only the workflows whose id matches"),
    "fail-fast": flag.boolean("start no workflow after one has failed"),
    "jobs": flag.integer("how many workflows run at once", 1, 1),
    ...EXECUTION_FLAGS,
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },
  async run({ args, flags, interrupt }) {
    const format = flags.json ? "json" : flags.format;
    const pattern = patternOf(flags.filter ?? "");
    const options = executionFrom(flags);
    const sources = sourcesFrom(flags);
    await inputsFrom(flags);
    const running = new Running({
      flags,
      signal: interrupt(),
      screen: format !== "json" || flags.verbose ? stderr : undefined,
    });
    const results = new Map<Workflow, TestCase>();
    const warnings = [] as TransportWarning[];

    const jobFor = (workflow: Workflow, file: string): Job => ({
      planName: testName(file, workflow.id),
      async run(archives) {
        const steps: TestCase["steps"] = [];
        const listener: Listener = (event) => void (event.type === "step-end" && steps.push(stepResult(event.step)));
        const run = running.newRun({ archives, listeners: [listener] });
        const inputs = await inputsFrom(flags, workflow);
        const ran = await runWorkflow(run, workflow.description, workflow.id, inputs, {
          ...options,
          sharedInputs: true,
        }, sources);
        results.set(workflow, testCase(workflow.id, ran.report.result, steps));
        warnings.push(...ran.execution.transportWarnings.values());
        return ran.report;
      },
    });

    const found: (Omit<Suite, "tests" | "durationMs"> & { workflows: Workflow[] })[] = [];
    const jobs: Job[] = [];
    for (const file of filesAt(args)) {
      try {
        const description = await loadDescription(file);
        const workflows = [...description.workflows.values()].filter(({ id }) =>
          !flags.filter || boundedTest(pattern, id)
        );
        showWarnings(description.problems);
        if (workflows.length > 0) found.push({ file, name: description.document.info.title, workflows });
        jobs.push(...workflows.map((workflow) => jobFor(workflow, file)));
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        found.push({ file, name: file, error: diagnosticsText(thrown.diagnostics), workflows: [] });
        jobs.push({ planName: file, run: () => Promise.reject(thrown) });
      }
    }
    if (jobs.length === 0) throw problem("no-workflows", `no workflow's id matches --filter ${flags.filter}`);
    await checkServers(flags, found.flatMap(({ workflows }) => workflows[0]?.description ?? []), sources);
    const batch = { description: { source: args.join(" ") }, archives: flags.output };
    const report = await running.batch(jobs, { ...batch, parallel: flags.jobs, failFast: flags["fail-fast"] });

    const rows = new Map(report.batch.runs.map((row) => [row.planName, row]));
    const suites = found.filter(({ error, file }) => !error || rows.has(file)).map(({ workflows, ...suite }): Suite => {
      const tests = workflows.flatMap((workflow) => {
        const row = rows.get(testName(suite.file, workflow.id));
        return results.get(workflow) ?? (row && row.outcome !== "skipped" ? unrunCase(workflow.id, row.error) : []);
      });
      return { ...suite, tests, durationMs: tests.reduce((sum, test) => sum + test.durationMs, 0) };
    });
    const transportWarnings = unlessEmpty(merged(warnings, results.size));
    showTransportWarnings(transportWarnings ?? [], flags);
    if (format === "json") {
      stdout.json({ ...testResults(suites, report.batch.result.totalDurationMs), transportWarnings });
    } else {
      const { junitText, tapText } = await import("../../lib/suites/arazzo/record/reports.ts");
      stdout.line((format === "tap" ? tapText : junitText)(suites));
    }
    return await running.finish(report, EXIT_CODES);
  },
});
