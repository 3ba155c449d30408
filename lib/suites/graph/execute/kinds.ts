/** What each kind of step does. */
import { locating, problem } from "../../../core/diagnostic.ts";
import { bareObject, type JsonObject } from "../../../core/json.ts";
import { mapValues, spanOf } from "../../../core/shape/mod.ts";
import type { Verdict } from "../../../run/outcome.ts";
import type { Step } from "../../../run/step.ts";
import type { PlannedStep, StepAction } from "../compose/plan.ts";
import { resolveInputs } from "../resolve/inputs.ts";
import { StepScope } from "../resolve/scope.ts";
import { callNode } from "./call.ts";
import { Flow } from "./flow.ts";
import { judgeOutputs } from "./verdict.ts";
import { receiveVia, sendVia } from "./via.ts";

/** Runs the steps of a flow. A `use` step is handed it, since that in turn runs steps. */
export type RunSteps = (flow: Flow) => Promise<Verdict>;

/** Carries a step out and records how it went. Gives its outputs, if it has any for later steps. */
type StepRunner<Kind extends StepAction["kind"]> = (
  flow: Flow,
  planned: PlannedStep & { action: { kind: Kind } },
  scope: StepScope,
  runSteps: RunSteps,
) => Promise<JsonObject | undefined>;

/** What a plan declares as its `outputs`. `step` keeps any values that they generate. */
export function planOutputs(flow: Flow, step: Step): JsonObject {
  const { outputs = {} } = flow.plan.loaded;
  const scope = new StepScope(step, flow.state);
  return mapValues(outputs, (source, name) => {
    const value = locating(spanOf(outputs, name), () => scope.evaluate(source));
    flow.run.redactor.learn(value, name);
    return value;
  });
}

const usePlan: StepRunner<"use"> = async (flow, planned, scope, runSteps) => {
  const { step, step: { record } } = scope;
  const { plan } = planned.action;
  resolveInputs(planned, scope, {}, flow.project.domain);
  const { as } = flow.callerOf(planned, scope);
  const caller = { plan, as, origin: flow.shared.origin };
  if (plan.cleanup.length > 0) flow.shared.log?.noteUse(flow.shared.ledger.addUse(record.stepId, plan, caller));
  const parent = { flow, stepId: record.stepId };
  const inner = new Flow(flow.run, flow.surroundings, plan, { parent, params: scope.inputs, as });
  const { outcome, error = "", errorCode = "" } = await runSteps(inner).finally(() => inner.streams.closeAll());
  if (outcome === "error") throw problem(errorCode, error);
  step.signal.throwIfAborted();
  if (outcome === "failed") step.fail(`failed: ${error}`);
  else if (inner.skipped) record.skipped = inner.skipped;
  if (!record.passed || record.skipped) return undefined;
  return await judgeOutputs(flow, planned, scope, planOutputs(inner, step));
};

const wait: StepRunner<"wait"> = async (flow, planned, scope) => {
  await scope.step.sleep(planned.action.ms);
  return await judgeOutputs(flow, planned, scope, bareObject());
};

const STEP_KINDS: { [Kind in StepAction["kind"]]: StepRunner<Kind> } = {
  call: callNode,
  // Its node is bound so that the request opens a stream. All else about it is as for any call.
  connect: callNode,
  send: sendVia,
  receive: receiveVia,
  use: usePlan,
  wait,
};

export function carryOut(
  flow: Flow,
  planned: PlannedStep,
  scope: StepScope,
  runSteps: RunSteps,
): Promise<JsonObject | undefined> {
  // The table pairs each kind with its runner, which the type of a lookup cannot say.
  const runner = STEP_KINDS[planned.action.kind] as StepRunner<StepAction["kind"]>;
  return runner(flow, planned, scope, runSteps);
}
