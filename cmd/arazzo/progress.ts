/** What `run`, `test` and `replay` print about a run, beside what every run prints. */
import { warning } from "../../lib/core/diagnostic.ts";
import { parseJson, sortedJson } from "../../lib/core/json.ts";
import { shorten } from "../../lib/core/text.ts";
import { drawDiagnostics } from "../../lib/report/terminal/draw.ts";
import { stderr, stdout } from "../../lib/report/terminal/screen.ts";
import type { Listener } from "../../lib/run/events.ts";
import type { WorkflowRun } from "../../lib/suites/arazzo/execute/run.ts";
import type { TransportWarning } from "../../lib/suites/arazzo/execute/warnings.ts";
import { dryRunRequests } from "../../lib/suites/arazzo/record/result.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";

export const QUIET_TRANSPORT_FLAG = {
  "no-transport-warnings": flag.boolean("print no warning about unchecked certificates or unencrypted credentials"),
};

export function showTransportWarnings(warnings: TransportWarning[], flags: FlagValues<typeof QUIET_TRANSPORT_FLAG>) {
  if (flags["no-transport-warnings"] || Deno.env.get("ARAZZO_NO_TRANSPORT_WARNINGS") === "1") return;
  showWarnings(warnings.map(({ kind, message }) => warning(kind, message)));
}

/** What `--verbose` adds under a step that passed. One that failed shows it anyway. */
export const showDetails: Listener = (event) => {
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

function showDryRun(ran: WorkflowRun): void {
  for (const { stepId, method, url, headers = {}, body, warnings = [] } of dryRunRequests(ran)) {
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    if (typeof body === "string") lines.push("", body.replaceAll("\r\n", "\n"));
    else if (body !== undefined) lines.push("", JSON.stringify(body, null, 2));
    stdout.line(
      stdout.paint(`# ${stepId}`, "dim"),
      ...warnings.map((text) => stdout.paint(`# warning: ${text}`, "yellow")),
      stdout.paint(`${method} ${url}`, "bold"),
      ...lines.map((line) => stdout.paint(line)),
      "",
    );
  }
}

/** The result without `--json`. If progress `wasDrawn`, that has shown the error already. */
export function showResult(ran: WorkflowRun, wasDrawn: boolean): void {
  const { refusal, report: { result }, execution: { options } } = ran;
  if (refusal?.diagnostics[0].span) return stderr.line(...drawDiagnostics(refusal.diagnostics, stderr));
  if (options.dryRun) showDryRun(ran);
  else if (result.outcome === "passed") stdout.json(parseJson(sortedJson(ran.outputs)));
  if (result.error && !wasDrawn) stderr.line(stderr.paint(`aat: ${result.error}`, "red"));
}
