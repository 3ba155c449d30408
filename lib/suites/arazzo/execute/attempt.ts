/** One try of a step: its request or its call, its criteria, its outputs, and the action that it leads to. */
import { Problem, problem, type Span } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { shorten } from "../../../core/text.ts";
import type { PausePoint } from "../../../run/pause.ts";
import { Redactor } from "../../../run/redaction.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import type { Action, Output, Parameter } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";
import type { Attempt, Call, Deadline, Failure } from "./context.ts";
import { exchange } from "./exchange.ts";
import { callWorkflow } from "./workflow.ts";

export type Pause = ((kind: PausePoint["kind"], span?: Span) => Promise<void>) | undefined;

/** An output that has no value is null. */
export async function outputsOf(outputs: readonly Output[], scope: Scope, into: JsonObject, pause?: Pause) {
  for (const { name, value, span } of outputs) {
    if (pause) await pause("output", span);
    try {
      into[name] = value(scope) ?? null;
    } catch (thrown) {
      if (!(thrown instanceof Problem) || /^(?:replay-|over-limit)/.test(thrown.code)) throw thrown;
      scope.warn(`output "${name}" is null: ${thrown.message}`, true);
      into[name] = null;
    }
  }
  return into;
}

/** An input that has no value is left out, so that its default applies. */
export function inputsFrom(parameters: readonly Parameter[], scope: Scope): JsonObject {
  const entries = parameters.map(({ name, value }) => [name, value(scope)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function deadlineOf({ deadline, execution }: Call, { step }: Attempt): Deadline {
  const { timeout } = step.written;
  const at = timeout ? execution.run.clock.now() + timeout : Infinity;
  const failure = {
    code: "step-timeout",
    message: `not complete within its timeout of ${timeout}ms`,
    unanswered: true,
  };
  return at < deadline.at ? { at, failure } : deadline;
}

async function subWorkflow(call: Call, { step }: Attempt, record: RunStep, scope: Scope, deadline: Deadline) {
  const inputs = record.record.inputs = inputsFrom(step.parameters, scope);
  const parent = record.record.stepId;
  const result = await callWorkflow(step.call!.workflow!, inputs, { ...call, deadline, parent, prefix: `${parent}/` });
  scope.exchange = result.exchange;
  scope.outputs = result.outputs;
  if (!result.failure) return undefined;
  if (result.failure.code === deadline.failure.code && call.execution.run.clock.now() >= deadline.at - 1) {
    return deadline.failure;
  }
  const message = `sub-workflow ${step.call!.id} failed: ${result.failure.message}`;
  return { ...result.failure, code: "sub-workflow-failed", message };
}

function unmet({ execution }: Call, { verdicts, response }: Attempt): Failure | undefined {
  const failed = verdicts.find((verdict) => !verdict.passed);
  if (!failed) return undefined;
  // The body is hidden before it is cut, since half a secret would no longer be found.
  const body = response?.body && new Redactor(execution.run.secrets).body(response.body);
  const shown = body?.isText === false ? `${body.size} bytes` : shorten(body?.text ?? "", 200).replace(/\s+/g, " ");
  const got = response ? ` (status=${response.status}, body=${shown.trim()})` : "";
  const why = failed.broken ? `: ${failed.reason}` : "";
  return {
    code: "success-criteria-failed",
    message: `success criteria not met${got}: ${failed.criterion.condition}${why}`,
  };
}

/** Fills in the attempt, up to its outputs. */
export async function tryStep(
  call: Call,
  attempt: Attempt,
  record: RunStep,
  scope: Scope,
  pause: Pause,
): Promise<void> {
  const { step } = attempt;
  const { options } = call.execution;
  if (pause) await pause("step", spanOf(step.written, "stepId"));
  const deadline = deadlineOf(call, attempt);
  attempt.failure = await (step.call ? subWorkflow : exchange)(call, attempt, record, scope, deadline);
  if (attempt.failure) return;
  for (const criterion of options.dryRun ? [] : step.criteria) {
    if (pause) await pause("check", criterion.span);
    attempt.verdicts.push({ ...criterion.judge(scope), criterion });
  }
  attempt.failure = unmet(call, attempt);
  if (!attempt.failure && attempt.response && options.oasValidate && !options.dryRun) {
    attempt.failure = await (await import("./contract.ts")).checkContract(attempt, record.record);
  }
  if (attempt.failure) return;
  // What a pretend response lacks says nothing about the document.
  const reading = options.dryRun ? { ...scope, warn() {} } : scope;
  attempt.outputs = await outputsOf(step.outputs, reading, dictionary(scope.outputs), pause);
  scope.steps.set(step.id, attempt.outputs);
  if (options.expressionDiagnostics === "error" && !options.dryRun && attempt.warnings.length > 0) {
    throw problem("expression-diagnostics", attempt.warnings.join("; "));
  }
}

/** The first action whose criteria hold, passing over retries that are used up. `spent` is the last of those. */
export async function chooseAction(
  actions: readonly Action[],
  retries: Map<Action, number>,
  scope: Scope,
  pause: Pause,
) {
  let spent: Action | undefined;
  for (const action of actions) {
    if (pause) await pause("action", action.span);
    let holds = true;
    for (const criterion of action.criteria) {
      if (pause) await pause("check", criterion.span);
      const { passed, broken, reason } = criterion.judge({ ...scope, warn() {} });
      if (broken) scope.warn(`action "${action.name}" is passed over: ${reason}`, true);
      if (!(holds = passed)) break;
    }
    if (holds && (action.type !== "retry" || (retries.get(action) ?? 0) < action.retryLimit)) return { action };
    if (holds) spent = action;
  }
  return { spent };
}
