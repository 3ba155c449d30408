/** Asks a model one question, with a timeout and retries. It is the only code that talks to one. */
import { type Clock, systemClock } from "../../core/clock.ts";
import { Problem, problem } from "../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own, tryParseJson } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import { Secrets } from "../../core/secrets.ts";
import { shorten } from "../../core/text.ts";
import { gjson } from "../../query/gjson/mod.ts";
import { Body } from "../../transport/body.ts";
import { sendHttp } from "../../transport/http.ts";
import { headerValue, type Request, requestedWaitMs, type Response } from "../../transport/message.ts";
import { PROVIDERS, type Question, REFUSED } from "./providers.ts";
import type { ModelSettings } from "./settings.ts";

export interface Answer {
  text: string;
  inputTokens?: number;
  outputTokens?: number;
}

const RETRIES = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** A timeout is not among these: the wait is long, and the model may have been paid for its work. */
const TRANSIENT_FAULTS = ["connection-refused", "connection-reset", "network"];
const ADVICE = new Map([
  ["timeout", "; set AAT_LIMIT_MODEL_MS to wait longer"],
  ["response-too-large", "; set AAT_LIMIT_MODEL_REPLY_BYTES to raise it"],
]);

/** Both providers may say so outright, in a header. */
function isWorthRetrying({ status, headers }: Response): boolean {
  const advice = status >= 400 ? headerValue(headers, "x-should-retry") : undefined;
  return advice ? advice === "true" : status >= 500 || [408, 409, 429].includes(status);
}

/** A reply's content is a text, or a list of parts, among which the model's thinking may be. */
function textIn(content: Json | undefined): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => isObject(part) && part.type === "text" ? textIn(part.text) : "").join("");
}

export class Model {
  #secrets = new Secrets();

  constructor(readonly settings: ModelSettings, readonly clock: Clock = systemClock) {
    this.#secrets.add(settings.apiKey);
    this.#secrets.addUrl(settings.endpoint);
  }

  /** Throws a `Problem` with the code `model-failed` or `model-declined`, or the signal's reason. */
  async ask(question: Question, signal: AbortSignal = new AbortController().signal): Promise<Answer> {
    const { endpoint, model, apiKey } = this.settings;
    const provider = PROVIDERS[this.settings.provider];
    const url = new URL(endpoint);
    url.pathname = provider.path(url.pathname.replace(/\/+$/, ""));
    const headers = {
      Accept: "application/json",
      "Content-Type": "application/json",
      ...provider.headers?.(this.settings),
      ...apiKey && { Authorization: `Bearer ${apiKey}` },
    };
    const body = new Body(this.#secrets.hide(JSON.stringify(provider.body(model, question))));
    return this.#answerIn(await this.#send({ method: "POST", url: url.href, headers, body }, signal));
  }

  #answerIn({ status, body }: Response): Answer {
    const { reply, unfinished } = PROVIDERS[this.settings.provider];
    const read = (path: string) => body?.isJson ? gjson(body.text, path) : undefined;
    const quoted = (said: Json | undefined) =>
      said ? `: ${shorten(this.#secrets.hide(String(said)).replace(/\s+/g, " "), 300)}` : "";
    // Some gateways report an error with the status 200.
    const error = read("error.message") ?? read("choices.0.error.message");
    if (status >= 300 || error) throw this.#failure(`it answered ${status}${quoted(error ?? body?.text)}`);
    const refusal = read(reply.refusal);
    const shortfall = own(unfinished, String(read(reply.stop))) ?? (refusal ? REFUSED : undefined);
    if (shortfall) throw this.#failure(`${shortfall}${quoted(refusal)}`, "model-declined");
    const text = textIn(read(reply.text));
    if (!text) throw this.#failure(`its reply holds no text in the ${this.settings.provider} format`);
    const count = (path: string) => {
      const value = read(path);
      return typeof value === "number" ? value : undefined;
    };
    return {
      text: this.#secrets.hide(text),
      inputTokens: count(reply.inputTokens),
      outputTokens: count(reply.outputTokens),
    };
  }

  async #send(request: Request, signal: AbortSignal): Promise<Response> {
    const bounds = { timeoutMs: limit("MODEL_MS"), maxBodyBytes: limit("MODEL_REPLY_BYTES"), redirects: false };
    for (let retry = 0;; retry++) {
      let wait = FIRST_WAIT_MS * 2 ** retry;
      try {
        const response = await sendHttp(request, { ...bounds, signal, secrets: this.#secrets, stepId: "model" });
        wait = Number(headerValue(response.headers, "retry-after-ms")) ||
          (requestedWaitMs(response, this.clock.now()) ?? wait);
        if (!isWorthRetrying(response) || retry === RETRIES || wait > LONGEST_WAIT_MS) return response;
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        const advice = ADVICE.get(thrown.code) ?? "";
        if (retry === RETRIES || !TRANSIENT_FAULTS.includes(thrown.code)) {
          throw this.#failure(thrown.message + advice);
        }
      }
      await this.clock.sleep(wait, signal);
    }
  }

  #failure(reason: string, code = "model-failed"): Problem {
    const message = `asking the model at ${new URL(this.settings.endpoint).host} failed: ${reason}`;
    return problem(code, this.#secrets.hide(message), { kind: "runtime" });
  }
}

/** The JSON object in an answer, which models like to wrap in a code fence, in prose, or after their reasoning. */
export function objectIn(answer: string): JsonObject | undefined {
  const [text] = answer.split("</think>").slice(-1);
  const candidates = [text, text.split("```")[1] ?? ""];
  return candidates.map((one) => tryParseJson(one.slice(one.indexOf("{"), one.lastIndexOf("}") + 1))).find(isObject);
}
