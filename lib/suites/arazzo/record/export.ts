/** arazzo-cli's `run.v1`: the attempts by workflow and step, without bodies. */
import type { Redactor } from "../../../run/redaction.ts";
import type { Attempt } from "../execute/context.ts";
import type { WorkflowRun } from "../execute/run.ts";
import { headOf, TOOL, tracedStep } from "./trace.ts";

function executionOf(attempt: Attempt, index: number, redactor: Redactor, isDryRun: boolean) {
  const { seq, durationMs, request, response, outputs = {}, decision, error } = tracedStep(attempt, index, redactor, 0);
  return {
    sequence: seq,
    attempt: attempt.number,
    outcome: error ? "failure" : isDryRun ? "dryRun" : "success",
    durationMs,
    request: request && { method: request.method, url: request.url },
    response: response &&
      { statusCode: response.statusCode, contentType: response.contentType, bodyBytes: response.bodyBytes },
    outputs,
    decision,
    error,
  };
}

function groupedBy<T>(items: T[], keyOf: (item: T) => string, describe: (group: T[]) => object) {
  return Object.fromEntries([...Map.groupBy(items, keyOf)].map(([key, group]) => [key, describe(group)]));
}

export function exportOf(ran: WorkflowRun, specPath: string) {
  const { redactor } = ran.execution.run;
  const head = headOf(ran, specPath);
  const { error, errorCode } = ran.report.result;
  const rows = ran.attempts.map((attempt, index) => ({
    workflowId: attempt.workflow.id,
    stepId: attempt.step.id,
    execution: executionOf(attempt, index, redactor, head.dryRun),
  }));
  return {
    schemaVersion: "run.v1",
    tool: TOOL,
    run: {
      ...head,
      exportedAt: new Date().toISOString(),
      status: head.dryRun && !error ? "dryRun" : head.status,
      error: error && { code: errorCode, message: redactor.text(error) },
    },
    inputs: redactor.data(ran.inputs),
    outputs: redactor.data(ran.outputs),
    workflows: groupedBy(rows, (row) => row.workflowId, (ofWorkflow) => ({
      steps: groupedBy(
        ofWorkflow,
        (row) => row.stepId,
        (ofStep) => ({ executions: ofStep.map((row) => row.execution) }),
      ),
    })),
  };
}
