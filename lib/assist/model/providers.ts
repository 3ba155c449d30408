/** The two styles of model API: where a request goes, what it holds, and where the answer is. */
import { limit } from "../../core/limits.ts";
import type { HeaderMap } from "../../transport/message.ts";
import type { ModelSettings } from "./settings.ts";

export interface Message {
  role: "user" | "assistant";
  content: string;
}

export interface Question {
  system: string;
  messages: readonly Message[];
}

interface Provider {
  /** From the endpoint's own path, which may already hold some of it. */
  path(base: string): string;
  /** Besides the key as a bearer token, which both styles take. */
  headers?(settings: ModelSettings): HeaderMap;
  body(model: string, question: Question): object;
  /** GJSON paths into a reply. `text` leads to a text, or to a list of parts of which those of type `text` count. */
  reply: Record<"text" | "stop" | "refusal" | "inputTokens" | "outputTokens", string>;
  /** By the values of `stop` which mean that there is no whole answer: what happened. */
  unfinished: Record<string, string>;
}

export const REFUSED = "it refused to answer";

export const PROVIDERS: Record<ModelSettings["provider"], Provider> = {
  openai: {
    path: (base) => `${base.replace(/\/chat\/completions$/, "")}/chat/completions`,
    // Compatible servers disagree on every optional key, so none is sent. With no limit, the model has its own.
    body: (model, { system, messages }) => ({ model, messages: [{ role: "system", content: system }, ...messages] }),
    reply: {
      text: "choices.0.message.content",
      stop: "choices.0.finish_reason",
      refusal: "choices.0.message.refusal",
      inputTokens: "usage.prompt_tokens",
      outputTokens: "usage.completion_tokens",
    },
    unfinished: {
      length: "its answer was cut short at the server's token limit",
      content_filter: "the provider's content filter withheld its answer",
    },
  },
  anthropic: {
    path: (base) => `${base.replace(/\/v1(?:\/messages)?$/, "")}/v1/messages`,
    headers: ({ endpoint, apiKey }) => ({
      "anthropic-version": "2026-10-21",
      // Servers that only imitate this API often look for the key here alone.
      ...apiKey && !/(^|\.)anthropic\.com$/.test(new URL(endpoint).hostname) && { "x-api-key": apiKey },
    }),
    body: (model, { system, messages }) => ({ model, max_tokens: limit("MODEL_TOKENS"), system, messages }),
    reply: {
      text: "content",
      stop: "stop_reason",
      refusal: "stop_details.explanation",
      inputTokens: "usage.input_tokens",
      outputTokens: "usage.output_tokens",
    },
    unfinished: {
      max_tokens: "its answer was cut short at its token limit; set AAT_LIMIT_MODEL_TOKENS to raise it",
      model_context_window_exceeded: "its answer was cut short at the end of its context window",
      pause_turn: "it paused before its answer was complete",
      refusal: REFUSED,
    },
  },
};
