/** The two styles of model API: where a request goes, what it holds, and where the answer is. */
import type { Json } from "../../core/json.ts";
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
  headers?: HeaderMap;
  body(model: string, question: Question): object;
  /** GJSON paths into a reply. `text` leads to a text or a list of them. */
  reply: Record<"text" | "stop" | "inputTokens" | "outputTokens", string>;
  /** What `stop` is when the answer was cut short. */
  cut: Json;
}

const ANSWER_TOKENS = 4096;

export const PROVIDERS: Record<ModelSettings["provider"], Provider> = {
  openai: {
    path: (base) => `${base.replace(/\/chat\/completions$/, "")}/chat/completions`,
    // Compatible servers disagree on every optional key, so none is sent.
    body: (model, { system, messages }) => ({ model, messages: [{ role: "system", content: system }, ...messages] }),
    reply: {
      text: "choices.0.message.content",
      stop: "choices.0.finish_reason",
      inputTokens: "usage.prompt_tokens",
      outputTokens: "usage.completion_tokens",
    },
    cut: "length",
  },
  anthropic: {
    path: (base) => `${base.replace(/\/v1(?:\/messages)?$/, "")}/v1/messages`,
    headers: { "anthropic-version": "2026-10-21" },
    body: (model, { system, messages }) => ({ model, max_tokens: ANSWER_TOKENS, system, messages }),
    reply: {
      text: 'content.#(type=="text")#.text',
      stop: "stop_reason",
      inputTokens: "usage.input_tokens",
      outputTokens: "usage.output_tokens",
    },
    cut: "max_tokens",
  },
};
