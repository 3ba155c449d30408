/** Runs a step with its retries, as one step of the run's record. */
import { type Diagnostic, Problem, problem } from "../../../core/diagnostic.ts";
import { formatDuration } from "../../../core/duration.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import { requestedWaitMs } from "../../../transport/message.ts";
import { type Action, type Step, stepIn } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";
import { callActionWorkflow, chooseAction } from "./actions.ts";
import { tryStep } from "./attempt.ts";
import type { Attempt, AttemptContext, Failure, WorkflowCall } from "./context.ts";
import { pauseFor } from "./pause.ts";

export interface StepEnd {
  failure?: Failure;
  /** A `goto` or an `end`. */
  action?: Action;
  scope: Scope;
  attempt: Attempt;
}

const LONGEST_REASON = 400;

/** A problem that ends the run, and names the step in which it arose. The steps that called that one add nothing. */
class StepProblem extends Problem {
  constructor({ id }: Step, diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map((found) => ({ ...found, message: `step ${id}: ${found.message}` })));
  }
}

function openRecord({ execution, links, idPrefix, parentStepId }: WorkflowCall, step: Step): RunStep {
  const name = idPrefix + step.id;
  const visit = (execution.visits.get(name) ?? 0) + 1;
  execution.visits.set(name, visit);
  const operation = links.endpointOf(step)?.operation;
  return execution.run.step({
    stepId: visit === 1 ? name : `${name}#${visit}`,
    node: step.subWorkflow?.id ?? operation?.id ?? operation?.route ?? step.id,
    kind: step.subWorkflow ? "workflow" : "http",
    phase: "main",
    parent: parentStepId,
    description: step.written.description,
  }, spanOf(step.written, "stepId"));
}

function newAttempt(call: WorkflowCall, step: Step, runStep: RunStep, number: number): AttemptContext {
  const { execution } = call;
  const attempt: Attempt = { workflow: call.workflow, step, number, durationMs: 0, judgements: [], warnings: [] };
  const warn = (message: string): void => {
    attempt.warnings.push(message);
    execution.warnings.add(`step ${step.id}: ${message}`);
    runStep.warn(message);
  };
  const isVerbose = (execution.options.expressionDiagnostics ?? "off") !== "off";
  const noteAbsent = isVerbose ? warn : (message: string): void => void attempt.warnings.push(message);
  const scope: Scope = { ...call.scope, warn, noteAbsent };
  return { call, attempt, runStep, scope, pause: pauseFor(call, attempt, scope) };
}

function checkReady({ execution, links, workflow, scope, tries }: WorkflowCall, step: Step): void {
  execution.run.signal.throwIfAborted();
  tries.count++;
  if (tries.count > limit("WORKFLOW_STEPS") + workflow.steps.length) {
    throw problem("iteration-limit-exceeded", overLimit("WORKFLOW_STEPS", `workflow "${workflow.id}"`).message);
  }
  for (const { workflow: other, stepId, span } of scope.isDryRun ? [] : step.dependsOn) {
    const hasPassed = other
      ? execution.completed.has(stepIn(links.workflowOf(other), stepId))
      : scope.steps.has(stepId);
    if (hasPassed) continue;
    const message = `it depends on step "${stepId}"${other ? ` of workflow "${other.id}"` : ""}, which has not passed`;
    throw problem("step-missing-dependency", message, { span });
  }
}

async function makeAttempt(context: AttemptContext): Promise<void> {
  const { call, attempt } = context;
  const { run, options } = call.execution;
  const started = performance.now();
  try {
    checkReady(call, attempt.step);
    if (run.clock.now() >= call.deadline.at) attempt.failure = call.deadline.failure;
    else await tryStep(context);
  } finally {
    attempt.durationMs = Math.round(performance.now() - started);
    if (options.keepAttempts) call.log.push(attempt);
  }
}

/** Waits, and runs what the action names. Gives a failure if the step cannot be tried again. */
async function prepareRetry(action: Action, context: AttemptContext): Promise<Failure | undefined> {
  const { call, attempt: { response, number }, runStep, scope } = context;
  const { run, options } = call.execution;
  const waitMs = (response && requestedWaitMs(response, run.clock.now())) ?? action.retryAfter * 1000;
  if (run.clock.now() + waitMs >= call.deadline.at) return call.deadline.failure;
  runStep.progress(`${action.name}: attempt ${number + 1}${waitMs > 0 ? ` in ${formatDuration(waitMs)}` : ""}`);
  if (waitMs > 0 && !options.answer) await runStep.sleep(waitMs);
  let failure: Failure | undefined;
  if (action.stepId !== undefined) {
    ({ failure } = await performStep(call, stepIn(call.workflow, action.stepId), { takesActions: false }));
  } else if (action.workflow) ({ failure } = await callActionWorkflow(call, action.workflow, action, scope));
  return failure && { ...failure, code: "retry-reference-failed", message: `before the retry, ${failure.message}` };
}

/** Takes the action that follows an attempt. Gives `"retry"`, or else why the step failed, if it did. */
async function act(context: AttemptContext, retries: Map<Action, number>): Promise<"retry" | Failure | undefined> {
  const { attempt, runStep } = context;
  const { action, spentRetry, failure: unjudged } = await chooseAction(context, retries);
  attempt.action = action;
  attempt.failure ??= unjudged;
  const { failure, response } = attempt;
  if (!failure) return undefined;
  if (action?.type === "retry") {
    retries.set(action, (retries.get(action) ?? 0) + 1);
    const obstacle = await prepareRetry(action, context);
    if (obstacle) {
      attempt.failure = obstacle;
      return obstacle;
    }
    runStep.noteRetry(failure.message, String(response?.status ?? failure.code));
    return "retry";
  }
  if (action?.type === "end") {
    return { ...failure, message: `workflow ended by onFailure action "${action.name}": ${failure.message}` };
  }
  if (spentRetry) {
    const message = `max retries (${spentRetry.retryLimit}) exceeded: ${failure.message}`;
    attempt.failure = { ...failure, code: "retry-limit-exceeded", message };
  }
  return attempt.failure;
}

/** Only the last attempt decides the record; the exchanges of the others are kept in it. */
function closeRecord({ call, attempt, runStep, scope }: AttemptContext): void {
  const { judgements, warnings, failure, outputs = {}, action, step } = attempt;
  const { record } = runStep;
  for (const judgement of judgements) {
    const { type, condition, span } = judgement.criterion;
    const reason = judgement.passed ? "" : shorten(call.execution.run.redactor.text(judgement.reason), LONGEST_REASON);
    const message = judgement.passed ? condition : `expected ${condition}, but ${reason}`;
    runStep.check({ type, passed: judgement.passed, message, expr: condition }, span);
  }
  if (failure?.unanswered && !step.subWorkflow) runStep.error(problem(failure.code, failure.message));
  else if (failure && judgements.every(({ passed }) => passed)) runStep.fail(failure.message);
  // A value that was absent is often why a step failed.
  for (const warning of failure || scope.isDryRun ? warnings : []) {
    if (!record.warnings?.includes(warning)) runStep.warn(warning);
  }
  if (failure && action?.type === "goto") {
    record.handledBy = action.name;
    runStep.warn(`the action "${action.name}" handles this failure`);
  }
  if (Object.keys(outputs).length > 0) record.outputs = outputs;
  runStep.end();
}

/** A step that a retry runs first takes no actions of its own. Throws what ends the whole run. */
export async function performStep(call: WorkflowCall, step: Step, { takesActions = true } = {}): Promise<StepEnd> {
  const runStep = openRecord(call, step);
  runStep.expectCredentials(call.credentialOutputs.get(step) ?? []);
  const retries = new Map<Action, number>();
  for (let number = 1;; number++) {
    const context = newAttempt(call, step, runStep, number);
    const { attempt, scope } = context;
    let outcome: "retry" | Failure | undefined;
    try {
      await makeAttempt(context);
      const isOutOfTime = attempt.failure === call.deadline.failure;
      outcome = takesActions && !isOutOfTime ? await act(context, retries) : attempt.failure;
    } catch (thrown) {
      runStep.error(thrown);
      const { errorCode = "internal", error = "" } = runStep.end();
      attempt.failure ??= { code: errorCode, message: error };
      throw thrown instanceof Problem && !(thrown instanceof StepProblem)
        ? new StepProblem(step, thrown.diagnostics)
        : thrown;
    }
    if (outcome === "retry") continue;
    closeRecord(context);
    if (!outcome) call.execution.completed.add(step);
    const failure = outcome && { ...outcome, message: `step ${step.id}: ${outcome.message}` };
    return { failure, action: attempt.action?.type === "retry" ? undefined : attempt.action, scope, attempt };
  }
}
