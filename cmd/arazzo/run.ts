/** `aat arazzo run`. Progress goes to standard error, so that standard output holds only the outputs. */
import { collecting, type Diagnostic, Problem } from "../../lib/core/diagnostic.ts";
import { parseJson, sortedJson } from "../../lib/core/json.ts";
import { type Output, reserveOutput, writeJsonOutput } from "../../lib/core/output.ts";
import { diagnosticsText } from "../../lib/core/place.ts";
import { shorten } from "../../lib/core/text.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import type { Listener } from "../../lib/run/events.ts";
import { loadDescription } from "../../lib/suites/arazzo/document/read.ts";
import { runWorkflow, type WorkflowRun } from "../../lib/suites/arazzo/execute/run.ts";
import { flag, usageProblem } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { Running, RUNNING_FLAGS } from "../frame/running.ts";
import { arazzoCommand, EXIT_CODES, SPEC_ARGUMENT, WORKFLOW_ARGUMENT } from "./frame.ts";
import { inputsFrom } from "./inputs.ts";
import { checkServers, EXECUTION_FLAGS, executionFrom, showTransportWarnings, sourcesFrom } from "./options.ts";

const results = () => import("../../lib/suites/arazzo/record/result.ts");

/** What `--verbose` adds under a step that passed. One that failed shows it anyway. */
const showDetails: Listener = (event) => {
  if (event.type === "progress") stderr.line(stderr.paint(`      ${event.stepId}: ${event.message}`, "dim"));
  if (event.type !== "step-end" || !event.step.passed) return;
  const { request, validation, outputs = {} } = event.step;
  const lines = [
    ...request ? [`${request.method} ${request.url}`] : [],
    ...validation?.results.map(({ message }) => `holds: ${message}`) ?? [],
    ...Object.entries(outputs).map(([name, value]) => `${name} = ${JSON.stringify(value)}`),
  ];
  stderr.line(...lines.map((line) => stderr.paint(`        ${shorten(line, 200)}`, "dim")));
};

async function showRequests(ran: WorkflowRun): Promise<void> {
  for (const { stepId, method, url, headers = {}, body, warnings = [] } of (await results()).dryRunRequests(ran)) {
    const content = body === undefined
      ? []
      : ["", typeof body === "string" ? body.replaceAll("\r\n", "\n") : JSON.stringify(body, null, 2)];
    stdout.line(
      stdout.paint(`# ${stepId}`, "dim"),
      ...warnings.map((text) => stdout.paint(`# warning: ${text}`, "yellow")),
      stdout.paint(`${method} ${url}`, "bold"),
      ...[...Object.entries(headers).map((header) => header.join(": ")), ...content, ""].map((line) =>
        stdout.paint(line)
      ),
    );
  }
}

export default arazzoCommand("run", {
  details: "The workflow's outputs go to standard output as JSON, and progress to standard error.",
  args: [SPEC_ARGUMENT, WORKFLOW_ARGUMENT],
  flags: {
    ...EXECUTION_FLAGS,
    "step": flag.text("ID", "run only this step, after the steps that it needs"),
    "no-deps": flag.boolean("with --step, run no other step"),
    "dry-run": flag.boolean("print the requests instead of sending them"),
    "trace": flag.text("FILE", "write a trace.v1 file, which replay reads"),
    "trace-max-body-bytes": flag.integer("bytes kept of each response body in the trace", 0, 2048),
    "export-run": flag.text("FILE", "write a run.v1 file"),
    ...RUNNING_FLAGS,
  },
  async run({ args: [spec, workflowId], flags, interrupt }) {
    const { step, "no-deps": noDeps, "dry-run": dryRun, trace, "export-run": exported, json, verbose } = flags;
    if (trace !== undefined && trace === exported) throw usageProblem("--trace and --export-run need a file each");
    if (noDeps && step === undefined) throw usageProblem("--no-deps needs --step");
    const signature = /^\{\n {2}"schemaVersion": "(?:trace|run)\.v1",\n/;
    const outputAt = (path: string): Output => ({ path, signature, force: flags.force });
    for (const path of [trace, exported]) if (path !== undefined) reserveOutput(outputAt(path));
    const options = { ...executionFrom(flags), step, noDeps, dryRun, keepAttempts: (trace ?? exported) !== undefined };
    const sources = sourcesFrom(flags);
    const description = await loadDescription(spec);
    await checkServers(flags, [description], sources);
    const inputs = await inputsFrom(flags, description.workflows.get(workflowId));
    if (!json) showWarnings(description.problems);

    const drawn = verbose || !(json || dryRun);
    const running = new Running({ flags, signal: interrupt(), screen: drawn ? stderr : undefined });
    const run = running.newRun({
      archives: flags.output,
      listeners: verbose ? [showDetails] : [],
    });
    const ran = await runWorkflow(run, description, workflowId, inputs, options, sources);
    for (const { message } of verbose ? ran.execution.fallbacks.values() : []) {
      stderr.line(stderr.paint(`Parallel mode: ${message}`));
    }
    showTransportWarnings(ran.execution.transportWarnings.values(), flags);

    const unwritten: Diagnostic[] = [];
    const write = (path: string, value: object) => collecting(unwritten, () => writeJsonOutput(outputAt(path), value));
    if (trace !== undefined) {
      const { traceOf } = await import("../../lib/suites/arazzo/record/trace.ts");
      write(trace, traceOf(ran, spec, sources.options, flags["trace-max-body-bytes"]));
    }
    if (exported !== undefined) {
      write(exported, (await import("../../lib/suites/arazzo/record/export.ts")).exportOf(ran, spec));
    }
    const code = await running.finish(ran.report, EXIT_CODES);
    const { outcome, error } = ran.report.result;
    if (unwritten.length > 0 && outcome === "passed") throw new Problem([{ ...unwritten[0], code: "trace-write" }]);
    stderr.line(...drawDiagnostics(unwritten, stderr));

    if (json) {
      stdout.json((await results()).resultOf(ran, description.problems.map((found) => diagnosticsText([found]))));
    } else if (ran.refusal?.diagnostics[0].span) stderr.line(...drawDiagnostics(ran.refusal.diagnostics, stderr));
    else if (dryRun) await showRequests(ran);
    else if (outcome === "passed") stdout.json(parseJson(sortedJson(ran.outputs)));
    if (error && !json && !drawn && !ran.refusal?.diagnostics[0].span) {
      stderr.line(stderr.paint(`aat: ${error}`, "red"));
    }
    return code;
  },
});
