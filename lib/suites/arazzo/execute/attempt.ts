/** One try of a step: its request or its call, its criteria, and its outputs. */
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import type { WorkflowReference } from "../document/model.ts";
import { quiet } from "../expression/scope.ts";
import type { AttemptContext, Deadline, Failure } from "./context.ts";
import { checkDiagnostics, performExchange } from "./exchange.ts";
import { inputsFrom, readOutputs, withNulls } from "./values.ts";

const LONGEST_BODY_SHOWN = 200;

/** The earlier of the step's own timeout and the workflow's. */
function deadlineOf({ call, attempt }: AttemptContext): Deadline {
  const { timeout } = attempt.step.written;
  const at = timeout ? call.execution.run.clock.now() + timeout : Infinity;
  if (at >= call.deadline.at) return call.deadline;
  const message = `not complete within its timeout of ${timeout}ms`;
  return { at, failure: { code: "step-timeout", message, unanswered: true } };
}

async function callSubWorkflow(
  reference: WorkflowReference,
  { call, attempt, runStep: { record }, scope }: AttemptContext,
  deadline: Deadline,
): Promise<Failure | undefined> {
  record.inputs = inputsFrom(attempt.step.parameters, scope);
  const site = { deadline, parentStepId: record.stepId, idPrefix: `${record.stepId}/` };
  const { exchange, outputs, failure } = await call.callWorkflow(call.links.workflowOf(reference), record.inputs, site);
  scope.exchange = exchange;
  scope.outputs = outputs;
  if (!failure) return undefined;
  const ranOutOfTime = failure.code === deadline.failure.code && call.execution.run.clock.now() >= deadline.at - 1;
  if (ranOutOfTime) return deadline.failure;
  return {
    ...failure,
    code: "sub-workflow-failed",
    message: `sub-workflow ${reference.id} failed: ${failure.message}`,
  };
}

/** Such as ` (status=404, body={})`. */
function responseSummary({ call, attempt: { response } }: AttemptContext): string {
  if (!response) return "";
  // The body is hidden before it is cut, since half a secret would no longer be found.
  const body = response.body && call.execution.run.redactor.body(response.body, response.status);
  const shown = body?.isText === false ? `${body.size} bytes` : shorten(body?.text ?? "", LONGEST_BODY_SHOWN);
  return ` (status=${response.status}, body=${shown.replace(/\s+/g, " ").trim()})`;
}

async function judge(context: AttemptContext): Promise<Failure | undefined> {
  const { call, attempt, runStep, scope, pause } = context;
  const { step, request, response } = attempt;
  const unmet = (what: string): Failure => {
    return { code: "success-criteria-failed", message: `success criteria not met${responseSummary(context)}: ${what}` };
  };
  for (const criterion of step.criteria) {
    if (pause) await pause("check", criterion.span);
    const judgement = criterion.judge(scope);
    const { type, condition: expr } = criterion;
    const isExcused = !judgement.passed && runStep.isExcused({ type, expr, passed: false, message: judgement.reason });
    attempt.judgements.push(isExcused ? { passed: true, criterion } : { ...judgement, criterion });
  }
  const failed = attempt.judgements.find((judgement) => !judgement.passed);
  if (failed) return unmet(failed.criterion.condition + (failed.isBroken ? `: ${failed.reason}` : ""));
  if (!request || !response) return undefined;
  if (step.criteria.length === 0 && response.status >= 400) {
    return unmet("a step with no successCriteria needs a status below 400");
  }
  const endpoint = call.links.endpointOf(step);
  if (!call.execution.options.oasValidate || !endpoint?.isDescribed) return undefined;
  const { checkContract } = await import("./contract.ts");
  return await checkContract(endpoint.operation, request, response, runStep);
}

/** Fills in the attempt, up to its outputs. */
export async function tryStep(context: AttemptContext): Promise<void> {
  const { attempt, scope, pause } = context;
  const { step } = attempt;
  if (pause) await pause("step", spanOf(step.written, "stepId"));
  const deadline = deadlineOf(context);
  attempt.failure = step.subWorkflow
    ? await callSubWorkflow(step.subWorkflow, context, deadline)
    : await performExchange(context, deadline);
  if (!attempt.failure && !scope.isDryRun) attempt.failure = await judge(context);
  if (attempt.failure) return;

  // A step that calls a workflow has that workflow's outputs, under its own.
  const values = dictionary(scope.outputs);
  // What a pretend response lacks says nothing about the document.
  await readOutputs(step.outputs, scope.isDryRun ? quiet(scope) : scope, values, pause);
  scope.steps.set(step.id, values);
  attempt.outputs = withNulls(step.outputs, values);
  checkDiagnostics(context);
}
