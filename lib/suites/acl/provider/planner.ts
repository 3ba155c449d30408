/** The protocol of a language model that chooses the actions of `agent run`. */
import { anyObject, anything, listOf, oneOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { ACTION } from "../suite/action.ts";
import { object, tagged, text } from "../suite/tagged.ts";
import { count, type Protocol, TOKEN_USAGE } from "./protocol.ts";

export const PROMPT_VERSION = "a3s-test-agent/v2";

export const DECISION = tagged("decision", {
  act: { action: ACTION },
  finish: { summary: text },
  fail: { reason: text },
});
export type Decision = Infer<typeof DECISION>;

const context = object("the context", {
  goal: object("the goal", { instruction: text, success_criteria: listOf(text) }),
  surface: oneOf(["web"]),
  turn: count,
  observation: anyObject,
  history: listOf(object("a past turn", { turn: count, action: anyObject, output: anyObject })),
  remaining: object("what is left", { turns: count, tokens: count, cost_microusd: count, time_ms: count }),
});

/** The decision is read later, so that a turn with a wrong one is still counted and paid for. */
const response = object("the response", { decision: anything, usage: TOKEN_USAGE, "request_id?": text });

export const PLANNER: Protocol<Infer<typeof response>> = {
  id: "a3s.test.llm-provider/1",
  family: "llm",
  authority: "proposal_only",
  request: object("the request", {
    prompt_version: text,
    system_instruction: text,
    context,
    image_attachments: listOf(object("an image", { name: text, path: text, media_type: text })),
    response_schema: anyObject,
  }),
  response,
};
