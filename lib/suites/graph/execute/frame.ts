/** What a debugger sees of a paused plan. */
import type { Span } from "../../../core/diagnostic.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import type { Frame } from "../../../run/pause.ts";
import type { Request, Response } from "../../../transport/message.ts";
import { expandText } from "../language/evaluate.ts";
import { holds, valueOf } from "../language/holds.ts";
import { parsePredicate } from "../language/predicate.ts";
import type { StepScope } from "../resolve/scope.ts";

function messageJson(message: Request | Response | undefined): Json | undefined {
  if (!message) return undefined;
  const entries = Object.entries({ ...message, body: message.body?.toJSON() });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

/** Watches and conditions are predicates over the step's outputs and inputs, `<step>.<output>`, `request` and `response`. */
export function frameOf(planName: string, scope: StepScope, span: Span | undefined): Frame {
  const { record } = scope.step;
  const steps = (): JsonObject =>
    Object.fromEntries([...scope.states].flatMap(([id, { outputs }]) => (outputs ? [[id, outputs]] : [])));
  const data = (): JsonObject => {
    const [request = null, response = null] = [record.request, record.response].map(messageJson);
    return { request, response, ...steps(), ...scope.inputs, ...record.outputs };
  };
  return {
    name: `${planName}: ${record.stepId}`,
    span,
    scopes: () => ({
      Locals: { stepId: record.stepId, node: record.node, ...record.outputs },
      Request: messageJson(record.request),
      Response: messageJson(record.response),
      Inputs: scope.inputs,
      Steps: steps(),
    }),
    evaluate: (text) =>
      text.trim().startsWith("{{") ? expandText(text.trim(), scope) : valueOf(parsePredicate(text), data(), scope),
    holds: (condition) => holds(condition, data(), scope),
  };
}
