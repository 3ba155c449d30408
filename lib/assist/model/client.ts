/** Asks a model one question, with a timeout and retries. It is the only code that talks to one. */
import { type Clock, systemClock } from "../../core/clock.ts";
import { Problem, problem } from "../../core/diagnostic.ts";
import { isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import { Secrets } from "../../core/secrets.ts";
import { shorten } from "../../core/text.ts";
import { gjson } from "../../query/gjson/mod.ts";
import { Body } from "../../transport/body.ts";
import { sendHttp } from "../../transport/http.ts";
import { type Request, requestedWaitMs, type Response } from "../../transport/message.ts";
import { PROVIDERS, type Question } from "./providers.ts";
import type { ModelSettings } from "./settings.ts";

export interface Answer {
  text: string;
  inputTokens?: number;
  outputTokens?: number;
}

const RETRIES = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
const PASSING_FAULTS = ["connection-refused", "connection-reset", "network", "timeout"];
const ADVICE = new Map([
  ["timeout", "; set AAT_LIMIT_MODEL_MS to wait longer"],
  ["response-too-large", "; set AAT_LIMIT_MODEL_REPLY_BYTES to raise it"],
]);

export class Model {
  #secrets = new Secrets();

  constructor(readonly settings: ModelSettings, readonly clock: Clock = systemClock) {
    this.#secrets.add(settings.apiKey);
    this.#secrets.addUrl(settings.endpoint);
  }

  /** Throws a `Problem` with the code `model-failed`, or the signal's reason. */
  async ask(question: Question, signal: AbortSignal = new AbortController().signal): Promise<Answer> {
    const { endpoint, model, apiKey } = this.settings;
    const provider = PROVIDERS[this.settings.provider];
    const url = new URL(endpoint);
    url.pathname = provider.path(url.pathname.replace(/\/+$/, ""));
    const headers = {
      Accept: "application/json",
      "Content-Type": "application/json",
      ...provider.headers,
      ...apiKey && { Authorization: `Bearer ${apiKey}` },
    };
    const body = new Body(this.#secrets.hide(JSON.stringify(provider.body(model, question))));
    const response = await this.#send({ method: "POST", url: url.href, headers, body }, signal);
    const read = (path: string) => response.body?.isJson ? gjson(response.body.text, path) : undefined;
    if (response.status >= 300) {
      const said = this.#secrets.hide(String(read("error.message") ?? response.body?.text ?? "")).replace(/\s+/g, " ");
      throw this.#failure(`it answered ${response.status}${said && `: ${shorten(said, 300)}`}`);
    }
    if (read(provider.reply.stop) === provider.cut) throw this.#failure("its answer was cut short at its token limit");
    const text = [read(provider.reply.text)].flat().filter((part) => typeof part === "string").join("");
    if (!text) throw this.#failure(`its reply holds no text in the ${this.settings.provider} format`);
    const [inputTokens, outputTokens] = [provider.reply.inputTokens, provider.reply.outputTokens].map(read)
      .map((count) => (typeof count === "number" ? count : undefined));
    return { text: this.#secrets.hide(text), inputTokens, outputTokens };
  }

  async #send(request: Request, signal: AbortSignal): Promise<Response> {
    const bounds = { timeoutMs: limit("MODEL_MS"), maxBodyBytes: limit("MODEL_REPLY_BYTES"), redirects: false };
    for (let retry = 0;; retry++) {
      let wait = FIRST_WAIT_MS * 2 ** retry;
      try {
        const response = await sendHttp(request, { ...bounds, signal, secrets: this.#secrets, stepId: "model" });
        wait = requestedWaitMs(response, this.clock.now()) ?? wait;
        const mayPass = response.status >= 500 || [408, 409, 429].includes(response.status);
        if (!mayPass || retry === RETRIES || wait > LONGEST_WAIT_MS) return response;
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        const advice = ADVICE.get(thrown.code) ?? "";
        if (retry === RETRIES || !PASSING_FAULTS.includes(thrown.code)) {
          throw this.#failure(thrown.message.replace("executing HTTP request: ", "") + advice);
        }
      }
      await this.clock.sleep(wait, signal);
    }
  }

  #failure(reason: string): Problem {
    const message = `asking the model at ${new URL(this.settings.endpoint).host} failed: ${reason}`;
    return problem("model-failed", this.#secrets.hide(message), { kind: "runtime" });
  }
}

/** The JSON object in an answer, which models like to wrap in a code fence, in prose, or after their reasoning. */
export function objectIn(answer: string): JsonObject | undefined {
  const text = answer.split("</think>").at(-1)!;
  const candidates = [text, text.split("```")[1] ?? ""];
  return candidates.map((one) => tryParseJson(one.slice(one.indexOf("{"), one.lastIndexOf("}") + 1))).find(isObject);
}
