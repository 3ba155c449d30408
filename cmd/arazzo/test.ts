/** `aat arazzo test`: every workflow found is one test of a batch. */
import { messageOf } from "../../lib/core/diagnostic.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { WorkflowTests } from "../../lib/suites/arazzo/batch.ts";
import { junitText, tapText } from "../../lib/suites/arazzo/record/reports.ts";
import { testResults } from "../../lib/suites/arazzo/record/tests.ts";
import { unlessEmpty } from "../../lib/suites/arazzo/record/trace.ts";
import { BATCH_FLAGS } from "../frame/batch.ts";
import { flag, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { archivesIfAny } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES } from "./frame.ts";
import { INPUT_FLAGS, inputsFrom } from "./inputs.ts";
import { EXECUTION_FLAGS, executionFrom, sourcesFrom } from "./options.ts";
import { QUIET_TRANSPORT_FLAG, showTransportWarnings } from "./progress.ts";

function patternOf(filter: string | undefined): RegExp | undefined {
  try {
    return filter ? new RegExp(filter) : undefined;
  } catch (thrown) {
    throw usageProblem(`--filter: ${messageOf(thrown)}`);
  }
}

export default arazzoCommand("test", {
  details: "The report goes to standard output, and progress to standard error.",
  args: [{ name: "paths", doc: "documents, or folders to search", variadic: true }],
  flags: {
    "format": flag.choice(["tap", "junit", "json"], "the report", "tap"),
    "filter": flag.text("REGEX", "only the workflows whose id matches"),
    "fail-fast": flag.boolean("start no workflow after one has failed"),
    "jobs": flag.integer("how many workflows run at once", 1, 1),
    ...INPUT_FLAGS,
    ...EXECUTION_FLAGS,
    ...QUIET_TRANSPORT_FLAG,
    ...RUNNING_FLAGS,
    ...BATCH_FLAGS,
  },
  async run({ args: paths, flags, interrupt }) {
    const format = flags.json ? "json" : flags.format;
    const tests = await WorkflowTests.load(paths, {
      filter: patternOf(flags.filter),
      options: executionFrom(flags),
      sources: sourcesFrom(flags),
      inputs: inputsFrom(flags),
    });
    showWarnings(tests.problems);
    const screen = format !== "json" || flags.verbose ? stderr : undefined;
    const running = new Running({ flags, signal: interrupt(), screen });
    const report = await running.batch(tests.jobs((options) => running.newRun(options)), {
      description: { source: paths.join(" ") },
      archives: archivesIfAny(flags),
      parallel: flags.jobs,
      failFast: flags["fail-fast"],
    });

    const suites = tests.suites(report.batch.runs);
    const warnings = tests.transportWarnings.list();
    showTransportWarnings(warnings, flags);
    if (format === "json") {
      const results = testResults(suites, report.batch.result.totalDurationMs);
      stdout.json({ ...results, transportWarnings: unlessEmpty(warnings) });
    } else stdout.line(format === "tap" ? tapText(suites) : junitText(suites));
    return await running.finish(report, EXIT_CODES);
  },
});
