/** `aat arazzo run`. Progress goes to standard error, so that standard output holds only the outputs. */
import { Problem } from "../../lib/core/diagnostic.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { runWorkflow } from "../../lib/suites/arazzo/execute/run.ts";
import { checkServerNames } from "../../lib/suites/arazzo/link/servers.ts";
import { RunFiles } from "../../lib/suites/arazzo/record/files.ts";
import { resultOf } from "../../lib/suites/arazzo/record/result.ts";
import { flag, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { archivesIfAny } from "../frame/project.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES, SPEC_ARGUMENT, WORKFLOW_ARGUMENT } from "./frame.ts";
import { INPUT_FLAGS, inputsFrom } from "./inputs.ts";
import { EXECUTION_FLAGS, executionFrom, sourcesFrom } from "./options.ts";
import { QUIET_TRANSPORT_FLAG, showDetails, showResult, showTransportWarnings } from "./progress.ts";

export default arazzoCommand("run", {
  details: "The workflow's outputs go to standard output as JSON, and progress to standard error.",
  args: [SPEC_ARGUMENT, WORKFLOW_ARGUMENT],
  flags: {
    ...INPUT_FLAGS,
    ...EXECUTION_FLAGS,
    ...QUIET_TRANSPORT_FLAG,
    "step": flag.text("ID", "run only this step, after the steps that it needs"),
    "no-deps": flag.boolean("with --step, run no other step"),
    "dry-run": flag.boolean("print the requests instead of sending them"),
    "trace": flag.text("FILE", "write a trace.v1 file, which replay reads"),
    "trace-max-body-bytes": flag.integer("bytes kept of each response body in the trace", 0, 2048),
    "export-run": flag.text("FILE", "write a run.v1 file"),
    ...RUNNING_FLAGS,
  },
  async run({ args: [spec, workflowId], flags, interrupt }) {
    const { step, "no-deps": noDeps, "dry-run": dryRun, trace, "export-run": exported, json, verbose, force } = flags;
    if (noDeps && step === undefined) throw usageProblem("--no-deps needs --step");
    const files = new RunFiles({ trace, traceBodyBytes: flags["trace-max-body-bytes"], export: exported, force });
    const keepAttempts = (trace ?? exported) !== undefined;
    const given = inputsFrom(flags);
    const options = { ...executionFrom(flags), step, noDeps, dryRun, keepAttempts, originals: given.originals };
    const sources = sourcesFrom(flags);
    const description = await loadDescription(spec, flags);
    await checkServerNames([description], sources);
    const inputs = await given.for(description.workflows.get(workflowId));
    if (!json) showWarnings(description.problems);

    const isDrawn = verbose || !(json || dryRun);
    const running = new Running({ flags, signal: interrupt(), screen: isDrawn ? stderr : undefined });
    const archives = dryRun ? flags.output : archivesIfAny(flags);
    const run = running.newRun({ archives, listeners: verbose ? [showDetails] : [] });
    const ran = await runWorkflow(run, description, workflowId, inputs, options, sources);
    for (const { message } of verbose ? ran.execution.fallbacks.values() : []) {
      stderr.line(stderr.paint(`Parallel mode: ${message}`));
    }
    showTransportWarnings(ran.execution.transportWarnings.list(), flags);

    const unwritten = files.write(ran, spec, sources.options);
    const code = await running.finish(ran.report, EXIT_CODES);
    if (unwritten.length > 0 && code === 0) throw new Problem([{ ...unwritten[0], code: "trace-write" }]);
    stderr.line(...drawDiagnostics(unwritten, stderr));
    if (json) stdout.json(resultOf(ran, description.problems.map((found) => diagnosticsText([found]))));
    else showResult(ran, isDrawn);
    return code;
  },
});
