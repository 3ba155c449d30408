/** A step that sends one request, with its retries and repeats, and judges the answer. */
import type { JsonObject } from "../../../core/json.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { resolveInputs } from "../resolve/inputs.ts";
import type { StepScope } from "../resolve/scope.ts";
import { expectedStatuses } from "./checks.ts";
import type { Flow } from "./flow.ts";
import { repeating } from "./repeat.ts";
import { whileBusy, withRetries } from "./retry.ts";
import { type Answer, hasResponse, send } from "./send.ts";
import { judgeAnswer } from "./verdict.ts";

/** The inputs that a step asks to have sent untouched. */
export function rawInputs({ values }: PlannedStep): string[] {
  return Object.keys(values).filter((name) => values[name].raw);
}

/** Gives the step's outputs, if it has any for later steps. */
export async function callNode(flow: Flow, planned: PlannedStep, scope: StepScope): Promise<JsonObject | undefined> {
  const { step, step: { record } } = scope;
  const { node, rawBody, retry, repeat, save } = planned;
  const route = flow.target.route(node.name);
  const expectFailure = planned.expectFailure ?? route.expectFailure;
  resolveInputs(planned, scope, route.values, flow.project.domain);
  const expected = expectedStatuses(planned, expectFailure, scope);
  const caller = flow.callerOf(planned, scope);
  const sending = {
    node,
    caller,
    raw: rawInputs(planned),
    rawBody,
    save,
    expected,
    isRefusal: expectFailure !== undefined,
  };
  const rule = expectFailure
    ? undefined
    : retry ?? whileBusy(flow.target.environment.settings?.busyRetries ?? 0, node, expected);
  const attempt = (inputs: JsonObject): Promise<Answer> =>
    withRetries(step, rule, () => send(flow, scope, { ...sending, inputs }));
  const answer = await (repeat && !expectFailure ? repeating(planned, repeat, scope, attempt) : attempt(scope.inputs));
  // The response of an expected failure that succeeded is read only so that it can be cleaned up.
  if (answer.problem && !(expectFailure && answer.response)) step.error(answer.problem);
  if (!hasResponse(answer)) return undefined;
  const outputs = await judgeAnswer(flow, planned, scope, answer, { expectFailure, expected });
  if (!outputs || answer.problem || expectFailure) return undefined;
  const shown = node.outputs.flatMap(({ name, display }) => {
    return display && Object.hasOwn(outputs, name) ? { label: display, name, value: outputs[name] } : [];
  });
  if (shown.length > 0) record.displayOutputs = shown;
  return outputs;
}
