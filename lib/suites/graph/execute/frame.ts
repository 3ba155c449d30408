/** What a debugger sees of a paused plan. */
import type { Span } from "../../../core/diagnostic.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { evaluate, holds } from "../../../expr/evaluate.ts";
import { parsePredicate } from "../../../expr/parse.ts";
import { dataScope } from "../../../expr/scope.ts";
import type { Frame } from "../../../run/pause.ts";
import type { Request, Response } from "../../../transport/message.ts";
import { messageValue } from "../../../transport/stream/stream.ts";
import type { StepScope } from "../resolve/scope.ts";

function messageJson(message: Request | Response | undefined): Json | undefined {
  if (!message) return undefined;
  const entries = Object.entries({ ...message, body: message.body?.toJSON() });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

/** Watches and conditions are predicates over the step's outputs and inputs, `<step>.<output>`, `request`, `response` and what checks read. */
export function frameOf(planName: string, scope: StepScope, span: Span | undefined): Frame {
  const { record } = scope.step;
  const steps = (): JsonObject =>
    Object.fromEntries([...scope.state.steps].flatMap(([id, { outputs }]) => (outputs ? [[id, outputs]] : [])));
  const data = (): JsonObject => {
    const request = messageJson(record.request) ?? null;
    const response = messageJson(record.response) ?? null;
    return { request, response, ...steps(), ...scope.inputs, ...record.outputs };
  };
  return {
    name: `${planName}: ${record.stepId}`,
    span,
    scopes: () => ({
      Locals: { stepId: record.stepId, node: record.node, ...record.outputs },
      Request: messageJson(record.request),
      Response: messageJson(record.response),
      Messages: record.messages?.map(messageValue),
      Inputs: scope.inputs,
      Steps: steps(),
    }),
    evaluate(text) {
      if (text.trim().startsWith("{{")) return scope.expand(text.trim());
      return evaluate(parsePredicate(text), dataScope(data(), scope), scope);
    },
    holds: (condition) => holds(parsePredicate(condition), dataScope(data(), scope), scope),
  };
}
