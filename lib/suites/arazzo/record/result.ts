/** What `run --json` prints. */
import { type Json, parseJson, sortedJson } from "../../../core/json.ts";
import { diagnosticsText } from "../../../core/place.ts";
import type { WorkflowRun } from "../execute/run.ts";
import { tracedRequest, unlessEmpty } from "./trace.ts";

export function dryRunRequests(ran: WorkflowRun) {
  const { redactor } = ran.execution.run;
  return ran.attempts.flatMap(({ step, request, warnings }) =>
    request
      ? { stepId: step.id, ...tracedRequest(request, redactor), warnings: unlessEmpty(redactor.data(warnings)) }
      : []
  );
}

/** `warnings` are those from before the run, such as the document's. */
export function resultOf(ran: WorkflowRun, warnings: readonly string[] = []) {
  const { execution, refusal, report: { result } } = ran;
  const notes = {
    warnings: unlessEmpty(execution.run.redactor.data([...warnings, ...execution.warnings])),
    transportWarnings: unlessEmpty(execution.transportWarnings.list()),
  };
  if (result.outcome !== "passed") {
    return {
      kind: "error" as const,
      error: refusal ? diagnosticsText(refusal.diagnostics) : result.error,
      code: result.errorCode,
      ...notes,
    };
  }
  if (execution.options.dryRun) return { kind: "dryRun" as const, requests: dryRunRequests(ran), ...notes };
  return { kind: "success" as const, outputs: parseJson(sortedJson(ran.outputs)) as Json, ...notes };
}
