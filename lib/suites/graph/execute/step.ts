/** Runs one step of a plan, from its inputs to its record. */
import type { JsonObject } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { StepPhase, StepRecord } from "../../../run/record.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { resolveInputs } from "../resolve/inputs.ts";
import type { StepScope } from "../resolve/scope.ts";
import { type Answer, call } from "./call.ts";
import type { Flow } from "./flow.ts";
import { repeating } from "./repeat.ts";
import { withRetries } from "./retry.ts";
import { applyKnownIssue, judgeAnswer } from "./verdict.ts";

/** The inputs that a step asks to have sent untouched. */
export function rawInputs({ values }: PlannedStep): string[] {
  return Object.keys(values).filter((name) => values[name].raw);
}

async function carryOut(flow: Flow, planned: PlannedStep, scope: StepScope): Promise<Answer> {
  const { step, step: { record } } = scope;
  const node = flow.project.graph.nodes[planned.node];
  const route = flow.target.route(planned.node);
  const expectFailure = planned.expectFailure ?? route.expectFailure;
  const state = flow.remember(planned.id, node, scope.inputs);
  resolveInputs(planned, node, scope, route.values, flow.project.domain);
  const { rawBody, retry, repeat } = planned;
  const raw = rawInputs(planned);
  const send = (inputs: JsonObject): Promise<Answer> =>
    withRetries(step, expectFailure ? undefined : retry, () => call(flow, step, { node, inputs, raw, rawBody }));
  const answer = await (repeat && !expectFailure ? repeating(repeat, node, scope, send) : send(scope.inputs));
  // The response of an expected failure that succeeded is read only so that it can be cleaned up.
  if (answer.problem && !(expectFailure && answer.response)) step.error(answer.problem);
  else if (answer.outputs && !expectFailure) {
    const outputs = record.outputs = state.outputs = answer.outputs;
    const shown = node.outputs.filter(({ name, display }) => display && Object.hasOwn(outputs, name));
    if (shown.length > 0) {
      record.displayOutputs = shown.map(({ name, display }) => ({ label: display!, name, value: outputs[name] }));
    }
  }
  if (answer.response) await judgeAnswer(flow, planned, scope, answer, expectFailure);
  return answer;
}

/** Never throws: whatever goes wrong is in the record. `marks` are set on the record before it is handed on. */
export async function runStep(
  flow: Flow,
  planned: PlannedStep,
  phase: StepPhase,
  marks?: Partial<StepRecord>,
): Promise<StepRecord> {
  const scope = flow.open(
    { stepId: planned.id, phase, description: planned.description },
    planned.node,
    spanOf(planned),
  );
  const { step } = scope;
  Object.assign(step.record, marks);
  try {
    if (flow.run.debugger) await flow.pause("step", scope, step.span);
    step.signal.throwIfAborted();
    applyKnownIssue(flow, planned, step, await carryOut(flow, planned, scope));
  } catch (thrown) {
    step.error(thrown);
  }
  // A copy made for fuzzing is gone before the state is dumped.
  if (phase !== "setup") flow.noteRequest(step.record);
  return step.end();
}
