/** Runs a workflow: what it depends on, then its steps as their actions direct, then its outputs. */
import { problem, warning } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Action, Step, Workflow } from "../document/model.ts";
import { inDependencyOrder } from "../document/order.ts";
import type { Scope } from "../expression/scope.ts";
import { inputsFrom, outputsOf } from "./attempt.ts";
import type { Call, Execution, Result } from "./context.ts";
import { runStep, type StepEnd } from "./step.ts";

/** What a call takes over from the one that makes it. The first has no `workflow`. */
export type Caller = Pick<Call, "execution" | "depth" | "parent" | "prefix" | "deadline" | "log"> & Partial<Call>;

function warn({ warnings, run }: Execution, code: string, message: string): void {
  if (!warnings.has(message)) run.warn(warning(code, message));
  warnings.add(message);
}

async function checkedInputs(workflow: Workflow, given: JsonObject, { execution, depth }: Caller): Promise<JsonObject> {
  if (workflow.written.inputs === undefined) return given;
  const { settleInputs } = await import("../document/inputs.ts");
  const { inputs, declared, faults } = await settleInputs(workflow, given);
  const { options, run } = execution;
  for (const { name, secret } of declared) {
    if (secret && typeof inputs[name] === "string") run.secrets.add(inputs[name]);
  }
  // In a dry run, the inputs of a call come from pretend responses.
  if (options.dryRun && depth > 0) return inputs;
  const about = `the inputs of workflow "${workflow.id}"`;
  if (options.strictInputs && faults.length > 0) {
    throw problem("input-validation", `${about}: ${faults.join("; ")}`, { span: spanOf(workflow.written, "inputs") });
  }
  for (const fault of faults) warn(execution, "input-validation", `${about}: ${fault}`);
  const names = declared.map(({ name }) => name);
  for (
    const name of depth === 0 && !options.sharedInputs && names.length > 0
      ? Object.keys(given).filter((n) => !names.includes(n))
      : []
  ) {
    warn(execution, "input-validation", `${about}: "${name}" is not declared${suggestion(name, names)}`);
  }
  return inputs;
}

/** Runs the workflow that an action names, with the action's parameters or else the present inputs. */
export function transfer(call: Call, { call: target, parameters }: Action, scope: Scope): Promise<Result> {
  const inputs = parameters.length > 0 ? inputsFrom(parameters, scope) : scope.inputs;
  return callWorkflow(target!.workflow!, inputs, { ...call, prefix: `${call.prefix}${target!.id}/` });
}

/** In a dry run nothing changes between visits, so a jump back would never end. */
function repeats(call: Call, action: Action, from: Step): boolean {
  if (!action.call) return call.workflow.stepsById.get(action.stepId!)!.index <= from.index;
  for (let level: Call | undefined = call; level; level = level.caller) {
    if (level.workflow === action.call.workflow) return true;
  }
  return false;
}

/** Gives the last step's end, or the result of the workflow that a `goto` went to. */
async function inSequence(call: Call): Promise<StepEnd | Result> {
  const { steps, stepsById } = call.workflow;
  for (let step = steps[0];;) {
    const end = await runStep(call, step);
    const { action, failure, scope } = end;
    const jumps = action?.type === "goto" && !(call.execution.options.dryRun && repeats(call, action, step));
    if (jumps && action.call) return transfer(call, action, scope);
    step = jumps ? stepsById.get(action.stepId!)! : steps[step.index + 1];
    if (jumps || (step && !failure && action?.type !== "end")) continue;
    end.attempt.last = true;
    return end;
  }
}

/** `--step`: the step after those that it needs, with retries but no jumps. Its outputs are the result. */
async function alone(call: Call, id: string): Promise<Result> {
  const { workflow: { stepsById }, execution: { options } } = call;
  const step = stepsById.get(id);
  if (!step) throw problem("step-not-found", `step "${id}" not found${suggestion(id, stepsById.keys(), "steps")}`);
  if (options.noDeps && step.needs.size > 0) {
    const names = [...step.needs].map((need) => `"${need.id}"`).join(", ");
    throw problem("step-missing-dependency", `step "${id}" needs ${names}; leave out --no-deps to run them first`);
  }
  for (const each of inDependencyOrder([step], (one) => one.needs).sort((a, b) => a.index - b.index)) {
    const { failure, attempt } = await runStep(call, each);
    attempt.last = each === step;
    if (failure) return { failure, outputs: {} };
  }
  return { outputs: call.scope.steps.get(id)! };
}

export async function callWorkflow(workflow: Workflow, given: JsonObject, caller: Caller): Promise<Result> {
  const { execution, execution: { options }, parent, prefix, deadline, log } = caller;
  if (caller.depth > limit("CALL_DEPTH")) {
    throw problem("max-call-depth-exceeded", overLimit("CALL_DEPTH", `calling workflow "${workflow.id}"`).message);
  }
  const { description } = workflow;
  const inputs = await checkedInputs(workflow, given, caller);
  if (!execution.workflows.has(description)) execution.workflows.set(description, new Map());
  const workflows = execution.workflows.get(description)!;
  const outputs: JsonObject = dictionary();
  workflows.set(workflow.id, { inputs, outputs });
  const scope: Scope = { description, inputs, steps: new Map(), workflows, warn() {} };
  const call: Call = {
    execution,
    workflow,
    depth: caller.depth + 1,
    parent,
    prefix,
    deadline,
    log,
    scope,
    tries: { count: 0 },
  };
  if (caller.workflow) call.caller = caller as Call;

  const only = caller.depth === 0 ? options.step : undefined;
  for (const { workflow: first } of only && options.noDeps ? [] : workflow.dependsOn) {
    if (execution.completed.has(first!)) continue;
    const { failure } = await callWorkflow(first!, given, { ...call, prefix: `${prefix}${first!.id}/` });
    if (!failure) continue;
    const message = `workflow "${workflow.id}" depends on "${first!.id}", which failed: ${failure.message}`;
    return { outputs, failure: { ...failure, code: "workflow-dependency-unsatisfied", message } };
  }
  if (only !== undefined) return await alone(call, only);
  const end = (options.parallel && await (await import("./parallel.ts")).inParallel(call)) || await inSequence(call);
  if (!end.failure) execution.completed.add(workflow);
  if (!("scope" in end)) return end;
  const { exchange } = end.scope;
  if (end.failure) return { outputs, failure: end.failure, exchange };

  const mode = options.dryRun ? "off" : options.expressionDiagnostics ?? "off";
  const missing: string[] = [];
  const note = (message: string, serious?: boolean) => void ((serious || mode !== "off") && missing.push(message));
  const reading = { ...scope, outputs, exchange, warn: note };
  await outputsOf(
    workflow.outputs,
    reading,
    outputs,
    execution.run.debugger && (async (kind, span) => {
      await (await import("./pause.ts")).pauseAt(call, end.attempt, reading, kind, span);
    }),
  );
  const message = `the outputs of workflow "${workflow.id}": ${missing.join("; ")}`;
  if (missing.length > 0 && mode === "error") throw problem("expression-diagnostics", message);
  if (missing.length > 0) warn(execution, "expression-diagnostics", message);
  return { outputs, exchange };
}
