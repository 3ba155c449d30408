/** arazzo-cli's `run.v1`. It hides values by their field's name. */
import type { WorkflowRun } from "../execute/run.ts";
import { headOf, redactorOf, TOOL, tracedStep } from "./trace.ts";

/** The attempts by workflow and step, without bodies. */
export function exportOf(ran: WorkflowRun, specPath: string) {
  const redactor = redactorOf(ran);
  const head = headOf(ran, specPath);
  const { error, errorCode } = ran.report.result;
  const executions = ran.attempts.map((attempt, index) => {
    const { seq, workflowId, stepId, durationMs, request, response, outputs = {}, decision, error } = tracedStep(
      attempt,
      index,
      redactor,
      0,
    );
    const execution = {
      sequence: seq,
      attempt: attempt.number,
      outcome: error ? "failure" : head.dryRun ? "dryRun" : "success",
      durationMs,
      request: request && { method: request.method, url: request.url },
      response: response &&
        { statusCode: response.statusCode, contentType: response.contentType, bodyBytes: response.bodyBytes },
    };
    return { workflowId, stepId, execution: { ...execution, outputs, decision, error } };
  });
  const grouped = <T>(items: T[], key: (item: T) => string, shape: (group: T[]) => object) =>
    Object.fromEntries([...Map.groupBy(items, key)].map(([name, group]) => [name, shape(group)]));
  const status = head.dryRun && !error ? "dryRun" : head.status;
  return {
    schemaVersion: "run.v1",
    tool: TOOL,
    run: {
      ...head,
      exportedAt: new Date().toISOString(),
      status,
      error: error && { code: errorCode, message: redactor.text(error) },
    },
    inputs: redactor.data(ran.inputs),
    outputs: redactor.data(ran.outputs),
    workflows: grouped(executions, (each) => each.workflowId, (all) => ({
      steps: grouped(all, (each) => each.stepId, (group) => ({ executions: group.map((each) => each.execution) })),
    })),
  };
}
