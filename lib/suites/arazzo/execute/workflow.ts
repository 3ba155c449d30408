/** Runs a workflow: what it depends on, then its steps as their actions direct, then its outputs. */
import { problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { type Action, type Step, stepIn, type Workflow } from "../document/model.ts";
import { inDependencyOrder } from "../document/order.ts";
import type { Scope, WorkflowState } from "../expression/scope.ts";
import { callActionWorkflow } from "./actions.ts";
import { type CallSite, type Failure, warnOnce, type WorkflowCall, type WorkflowResult } from "./context.ts";
import { inParallel } from "./parallel.ts";
import { pauseFor } from "./pause.ts";
import { performStep, type StepEnd } from "./step.ts";
import { checkedInputs, readOutputs, withNulls } from "./values.ts";

function goesBack(call: WorkflowCall, action: Action, from: Step): boolean {
  if (action.stepId !== undefined) return stepIn(call.workflow, action.stepId).index <= from.index;
  const target = action.workflow && call.links.workflowOf(action.workflow);
  for (let level: WorkflowCall | undefined = call; level; level = level.caller) {
    if (level.workflow === target) return true;
  }
  return false;
}

/** Gives the last step's end, or the result of the workflow that a `goto` went to. */
async function inSequence(call: WorkflowCall): Promise<StepEnd | WorkflowResult> {
  const { workflow } = call;
  let step = workflow.steps[0];
  while (true) {
    const end = await performStep(call, step);
    const { action, failure, scope } = end;
    // In a dry run nothing changes between visits, so a jump back would never end.
    const jump = action?.type === "goto" && !(scope.isDryRun && goesBack(call, action, step)) ? action : undefined;
    if (jump?.workflow) return await callActionWorkflow(call, jump.workflow, jump, scope);
    const next = workflow.steps.at(step.index + 1);
    if (jump?.stepId !== undefined) step = stepIn(workflow, jump.stepId);
    else if (next && !failure && action?.type !== "end") step = next;
    else {
      end.attempt.isLast = true;
      return end;
    }
  }
}

/** `--step`: the step after those that it needs, with retries but no jumps. Its outputs are the result. */
async function singleStep(call: WorkflowCall, id: string): Promise<WorkflowResult> {
  const wanted = stepIn(call.workflow, id);
  if (call.execution.options.noDeps && wanted.needs.size > 0) {
    const names = [...wanted.needs].map((need) => `"${need.id}"`).join(", ");
    throw problem("step-missing-dependency", `step "${id}" needs ${names}; leave out --no-deps to run them first`);
  }
  let shownOutputs: JsonObject | undefined;
  for (const step of inDependencyOrder([wanted], ({ needs }) => needs).sort((a, b) => a.index - b.index)) {
    const { failure, attempt } = await performStep(call, step);
    attempt.isLast = step === wanted;
    if (failure) return { failure, outputs: {} };
    if (step === wanted) shownOutputs = attempt.outputs;
  }
  return { outputs: {}, shownOutputs };
}

async function runDependencies(call: WorkflowCall, given: JsonObject): Promise<Failure | undefined> {
  for (const reference of call.workflow.dependsOn) {
    const dependency = call.links.workflowOf(reference);
    if (call.execution.completed.has(dependency)) continue;
    const { failure } = await call.callWorkflow(dependency, given, { idPrefix: `${call.idPrefix}${dependency.id}/` });
    if (!failure) continue;
    const message = `workflow "${call.workflow.id}" depends on "${dependency.id}", which failed: ${failure.message}`;
    return { ...failure, code: "workflow-dependency-unsatisfied", message };
  }
  return undefined;
}

/** An output that has no value is a warning, since whoever reads it would get null from a run that passed. */
async function readWorkflowOutputs(call: WorkflowCall, end: StepEnd, outputs: JsonObject): Promise<void> {
  const { execution, workflow } = call;
  const notes: string[] = [];
  const note = (message: string): void => void notes.push(message);
  const scope: Scope = { ...call.scope, outputs, exchange: end.scope.exchange, noteAbsent: note, warn: note };
  await readOutputs(workflow.outputs, scope, outputs, pauseFor(call, end.attempt, scope));
  if (notes.length === 0 || scope.isDryRun) return;
  const message = `the outputs of workflow "${workflow.id}": ${notes.join("; ")}`;
  if (execution.options.expressionDiagnostics === "error") throw problem("expression-diagnostics", message);
  warnOnce(execution, "expression-diagnostics", message);
}

function newCall(workflow: Workflow, state: WorkflowState, declaredInputs: string[], site: CallSite): WorkflowCall {
  const { execution, caller } = site;
  const { description } = workflow;
  const workflows = execution.workflowStates.get(description) ?? new Map();
  execution.workflowStates.set(description, workflows.set(workflow.id, state));
  const scope: Scope = {
    document: description.document,
    inputs: state.inputs,
    steps: state.steps,
    workflows,
    originals: execution.originals,
    isDryRun: execution.options.dryRun === true,
    noteAbsent() {},
    warn() {},
  };
  const call: WorkflowCall = {
    ...site,
    workflow,
    depth: caller ? caller.depth + 1 : 0,
    scope,
    declaredInputs,
    tries: { count: 0 },
    callWorkflow: (other, inputs, changes) => callWorkflow(other, inputs, { ...site, caller: call, ...changes }),
  };
  return call;
}

export async function callWorkflow(workflow: Workflow, given: JsonObject, site: CallSite): Promise<WorkflowResult> {
  const { execution, caller } = site;
  const { options } = execution;
  if (caller && caller.depth >= limit("CALL_DEPTH")) {
    throw problem("max-call-depth-exceeded", overLimit("CALL_DEPTH", `calling workflow "${workflow.id}"`).message);
  }
  const { inputs, declaredInputs } = await checkedInputs(workflow, given, site);
  const outputs: JsonObject = dictionary();
  const call = newCall(workflow, { inputs, outputs, steps: new Map() }, declaredInputs, site);

  const onlyStep = caller ? undefined : options.step;
  const unmet = onlyStep !== undefined && options.noDeps ? undefined : await runDependencies(call, given);
  if (unmet) return { outputs, failure: unmet };
  if (onlyStep !== undefined) return await singleStep(call, onlyStep);

  const end = (options.parallel ? await inParallel(call) : undefined) ?? await inSequence(call);
  if (!end.failure) execution.completed.add(workflow);
  if (!("attempt" in end)) return end;
  const { exchange } = end.scope;
  if (end.failure) return { outputs, failure: end.failure, exchange };
  await readWorkflowOutputs(call, end, outputs);
  return { outputs, shownOutputs: withNulls(workflow.outputs, outputs), exchange };
}
