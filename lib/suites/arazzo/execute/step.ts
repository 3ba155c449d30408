/** Runs a step with its retries, as one step of the run's record. */
import { Problem, problem } from "../../../core/diagnostic.ts";
import { formatDuration } from "../../../core/duration.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import { headerValue } from "../../../transport/message.ts";
import type { Action, Step } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";
import { chooseAction, type Pause, tryStep } from "./attempt.ts";
import type { Attempt, Call, Failure } from "./context.ts";
import { transfer } from "./workflow.ts";

export interface StepEnd {
  failure?: Failure;
  /** A `goto` or an `end`. */
  action?: Action;
  scope: Scope;
  attempt: Attempt;
}

function open({ execution, prefix, parent }: Call, step: Step): RunStep {
  const name = prefix + step.id;
  const visit = (execution.visits.get(name) ?? 0) + 1;
  execution.visits.set(name, visit);
  const operation = step.operation?.endpoint?.operation;
  return execution.run.step({
    stepId: visit === 1 ? name : `${name}#${visit}`,
    node: step.call?.id ?? operation?.id ?? operation?.route ?? step.id,
    kind: step.call ? "workflow" : "http",
    phase: "main",
    parent,
    description: step.written.description,
  }, spanOf(step.written, "stepId"));
}

function checkReady({ execution, workflow, scope, tries }: Call, step: Step): void {
  execution.run.signal.throwIfAborted();
  if (++tries.count > limit("WORKFLOW_STEPS") + workflow.steps.length) {
    throw problem("iteration-limit-exceeded", overLimit("WORKFLOW_STEPS", `workflow "${workflow.id}"`).message);
  }
  for (const { workflow: other, stepId, span } of execution.options.dryRun ? [] : step.dependsOn) {
    if (other ? execution.completed.has(other.workflow!.stepsById.get(stepId)!) : scope.steps.has(stepId)) continue;
    const message = `it depends on step "${stepId}"${other ? ` of workflow "${other.id}"` : ""}, which has not passed`;
    throw problem("step-missing-dependency", message, { span });
  }
}

/** Waits, and runs what the action names. Gives a failure if the step cannot be tried again. */
async function prepareRetry(call: Call, { action, response, number }: Attempt, record: RunStep, scope: Scope) {
  const { run, options } = call.execution;
  const header = headerValue(response?.headers, "Retry-After")?.trim() ?? "";
  const waitMs = 1000 * (/^\d+$/.test(header) ? Number(header) : action!.retryAfter);
  if (run.clock.now() + waitMs >= call.deadline.at) return call.deadline.failure;
  record.progress(`${action!.name}: attempt ${number + 1}${waitMs > 0 ? ` in ${formatDuration(waitMs)}` : ""}`);
  if (waitMs > 0 && !options.answer) await run.clock.sleep(waitMs, run.signal);
  const first = action!.stepId === undefined ? undefined : call.workflow.stepsById.get(action!.stepId)!;
  const { failure } = first
    ? await runStep(call, first, false)
    : action!.call
    ? await transfer(call, action!, scope)
    : {};
  return failure && { ...failure, code: "retry-reference-failed", message: `before the retry, ${failure.message}` };
}

/** Only the last attempt decides the record; the exchanges of the others are kept in it. */
function close(record: RunStep, attempt: Attempt, { execution: { run, options } }: Call): void {
  const { verdicts, warnings, failure, outputs, number, action, response, step } = attempt;
  for (const { passed, reason, criterion: { type, condition, span } } of verdicts) {
    const message = passed ? condition : `expected ${condition}, but ${shorten(run.redactor.text(reason!), 400)}`;
    record.check({ type, passed, message, expr: condition }, span);
  }
  if (failure?.unanswered && !step.call) record.error(problem(failure.code, failure.message));
  else if (failure && verdicts.every((verdict) => verdict.passed)) record.fail(failure.message);
  // A value that was missing is often why a step failed.
  if (failure || options.dryRun) {
    for (const warning of warnings) if (!record.record.warnings?.includes(warning)) record.warn(warning);
  }
  if (failure && action?.type === "goto") record.warn(`the action "${action.name}" handles this failure`);
  if (!failure && step.criteria.length === 0 && (response?.status ?? 0) >= 400) {
    record.warn(`status ${response!.status} passes only because the step has no successCriteria`);
  }
  if (number > 1) record.record.retryCount = number - 1;
  if (outputs && Object.keys(outputs).length > 0) record.record.outputs = outputs;
}

/** With `acts` false the step's actions are not taken, as when a retry runs it first. Throws what ends the whole run. */
export async function runStep(call: Call, step: Step, acts = true): Promise<StepEnd> {
  const { execution, execution: { run, options } } = call;
  const record = open(call, step);
  const retries = new Map<Action, number>();
  for (let number = 1;; number++) {
    const attempt: Attempt = { workflow: call.workflow, step, number, durationMs: 0, verdicts: [], warnings: [] };
    const scope: Scope = {
      ...call.scope,
      warn(message, serious) {
        attempt.warnings.push(message);
        if (!serious && (options.expressionDiagnostics ?? "off") === "off") return;
        execution.warnings.add(`step ${step.id}: ${message}`);
        record.warn(message);
      },
    };
    const pause: Pause = run.debugger && (async (kind, span) => {
      await (await import("./pause.ts")).pauseAt(call, attempt, scope, kind, span);
    });
    const started = performance.now();
    let failure: Failure | undefined;
    try {
      try {
        checkReady(call, step);
        if (run.clock.now() >= call.deadline.at) attempt.failure = call.deadline.failure;
        else await tryStep(call, attempt, record, scope, pause);
      } finally {
        attempt.durationMs = Math.round(performance.now() - started);
        if (options.keepAttempts) call.log.push(attempt);
      }
      failure = attempt.failure;
      const actions = !acts || failure === call.deadline.failure ? [] : failure ? step.onFailure : step.onSuccess;
      const { action, spent } = actions.length === 0 ? {} : await chooseAction(actions, retries, scope, pause);
      attempt.action = action;
      if (action?.type === "retry") {
        retries.set(action, (retries.get(action) ?? 0) + 1);
        (record.record.retriedOn ??= []).push(String(attempt.response?.status ?? failure!.code));
        if (!(failure = await prepareRetry(call, attempt, record, scope))) continue;
      } else if (failure && action?.type === "end") {
        failure = { ...failure, message: `workflow ended by onFailure action "${action.name}": ${failure.message}` };
      } else if (failure && spent) {
        const message = `max retries (${spent.retryLimit}) exceeded: ${failure.message}`;
        failure = attempt.failure = { ...failure, code: "retry-limit-exceeded", message };
      }
    } catch (thrown) {
      record.error(thrown);
      record.end();
      attempt.failure ??= { code: record.record.errorCode ?? "internal", message: record.record.error! };
      if (!(thrown instanceof Problem) || thrown.message.startsWith("step ")) throw thrown;
      throw new Problem(
        thrown.diagnostics.map((found) => ({ ...found, message: `step ${step.id}: ${found.message}` })),
      );
    }
    close(record, attempt, call);
    record.end();
    if (!failure) execution.completed.add(step);
    const action = attempt.action?.type === "retry" ? undefined : attempt.action;
    return {
      failure: failure && { ...failure, message: `step ${step.id}: ${failure.message}` },
      action,
      scope,
      attempt,
    };
  }
}
