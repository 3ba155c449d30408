/** Sends one request to a provider, and admits its answer. Nothing is retried, since each request may be paid for. */
import { error, Problem, problem } from "../../../core/diagnostic.ts";
import { type Json, mapStrings, tryParseJson } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { Secrets } from "../../../core/secrets.ts";
import { decodeJson, type Shape } from "../../../core/shape/mod.ts";
import { printable, shorten, utf8 } from "../../../core/text.ts";
import { Body } from "../../../transport/body.ts";
import { sendHttp } from "../../../transport/http.ts";
import type { Response } from "../../../transport/message.ts";
import { ENVELOPE, type Image, type Protocol } from "./protocol.ts";
import type { Provider, ProviderSettings } from "./settings.ts";

export interface Connection extends Provider {
  authorization?: string;
}

export class ProviderFailed extends Problem {
  constructor(code: string, message: string, readonly retryable: boolean = false) {
    super([error(code, message)], "runtime");
  }
}

/** Reads the credential. Call it before any work, so that a missing one wastes none. */
export function connectionTo(provider: Provider): Connection {
  const name = provider.authorization_env;
  if (name === undefined) return provider;
  const authorization = Deno.env.get(name)?.trim();
  if (authorization && /^[ -~]+$/.test(authorization)) return { ...provider, authorization };
  const fault = authorization ? "must hold one line of ASCII" : "is not set";
  const advice = "set it to the whole Authorization header, such as Bearer and a key";
  throw problem("test.agent.authorization_missing", `${name} ${fault}`, { advice });
}

export function learnCredential({ authorization }: Connection, secrets: Secrets): void {
  secrets.add(authorization);
  if (authorization) secrets.addHeaders({ Authorization: authorization });
}

/** For what is wrong with an answer. `reason` follows "the provider". */
export function refusal({ family }: Pick<Protocol<unknown>, "family">, code: string, reason: string): ProviderFailed {
  return new ProviderFailed(`test.agent.${family}.${code}`, `the provider ${reason}`);
}

function decoded<T>(shape: Shape<T>, value: Json, refuse: (why: string) => Problem): T {
  try {
    return decodeJson(shape, value);
  } catch (thrown) {
    throw thrown instanceof Problem ? refuse(shorten(printable(thrown.diagnostics[0].message), 300)) : thrown;
  }
}

function responseIn<T>(protocol: Protocol<T>, { status, body }: Response, secrets: Secrets): T {
  const hide = (text: string): string => secrets.hide(text);
  const quoted = (text: string): string => shorten(printable(hide(text).replace(/\s+/g, " ")), 300);
  if (status !== 200) {
    const detail = status >= 300 && status < 400
      ? ", a redirect, which is not followed"
      : `: ${quoted(body?.text ?? "")}`;
    const code = `test.agent.${protocol.family}.http.transport_failed`;
    throw new ProviderFailed(code, `the provider answered ${status}${detail}`, status === 429 || status >= 500);
  }
  const invalid = (why: string) =>
    refusal(protocol, "http.protocol_invalid", `did not answer in ${protocol.id}: ${why}`);
  const json = body && tryParseJson(body.text);
  if (json === undefined) throw invalid("its answer is not JSON");
  // A provider that repeats the credential must not get it into a draft, a report or a message.
  const envelope = decoded(ENVELOPE, mapStrings(json, hide), (why) => invalid(hide(why)));
  if (envelope.protocol !== protocol.id) throw invalid(`it speaks ${quoted(envelope.protocol)}`);
  if (envelope.status === "failure") {
    const { code, message, retryable } = envelope.error;
    if (!/^[\w.-]{1,128}$/.test(code)) throw invalid("its error has no proper code");
    const remote = `test.agent.${protocol.family}.http.remote.${code}`;
    throw new ProviderFailed(remote, `the provider failed: ${quoted(message)}`, retryable);
  }
  const code = protocol.family === "llm" ? "http.protocol_invalid" : "response_invalid";
  return decoded(
    protocol.response,
    envelope.response,
    (why) => refusal(protocol, code, `answered wrongly: ${hide(why)}`),
  );
}

export interface Question {
  request: object;
  image?: Image;
  timeoutMs: number;
  signal: AbortSignal;
}

/** It goes through no proxy and follows no redirect, so the credential reaches only the endpoint. */
export async function ask<T>(protocol: Protocol<T>, connection: Connection, question: Question): Promise<T> {
  const { request, image, timeoutMs, signal } = question;
  const { endpoint: url, authorization } = connection;
  const secrets = new Secrets();
  learnCredential(connection, secrets);
  const json = "application/json";
  const headers = { "Accept": json, "Content-Type": json, ...authorization && { Authorization: authorization } };
  const body = new Body(JSON.stringify({ protocol: protocol.id, request, image }));
  const bounds = { timeoutMs, maxBodyBytes: limit("MODEL_REPLY_BYTES"), redirects: false, direct: true };
  const answer = await sendHttp({ method: "POST", url, headers, body }, {
    ...bounds,
    signal,
    secrets,
    stepId: "provider",
  })
    .catch((thrown) => {
      if (signal.aborted || !(thrown instanceof Problem)) throw thrown;
      const family = `test.agent.${protocol.family}`;
      if (thrown.code === "timeout") {
        const code = protocol.family === "llm" ? "http.deadline_exceeded" : "timeout";
        throw new ProviderFailed(`${family}.${code}`, `the provider did not answer within ${timeoutMs} ms`, true);
      }
      const isTooLarge = thrown.code === "response-too-large";
      const message = isTooLarge ? overLimit("MODEL_REPLY_BYTES", "the provider's answer").message : thrown.message;
      throw new ProviderFailed(`${family}.http.transport_failed`, secrets.hide(message), !isTooLarge);
    });
  return responseIn(protocol, answer, secrets);
}

/** What the three providers that are asked only once say of themselves. */
interface Accounted {
  identity: { provider: string; model: string };
  usage: { cost_microusd: number };
}

export type Terms = Omit<ProviderSettings, "provider"> & { provider: Connection; timeout_ms: number };

/** Adds the deadline and the ceiling on cost to the request. The answer must keep to them, and repeat `echoed`. */
export async function askOnce<T extends Accounted>(
  protocol: Protocol<T>,
  { provider, max_cost_microusd, timeout_ms }: Terms,
  { echoed, ...question }: Omit<Question, "timeoutMs"> & { echoed?: Partial<T> },
): Promise<T> {
  const now = Date.now();
  const terms = { issued_at_unix_ms: now, deadline_unix_ms: now + timeout_ms, max_cost_microusd };
  const request = { ...echoed, ...question.request, ...terms };
  const response = await ask(protocol, provider, { ...question, request, timeoutMs: timeout_ms });
  const { identity, usage } = response;
  if (identity.provider !== provider.name || identity.model !== provider.model) {
    const claimed = shorten(JSON.stringify(`${identity.provider}/${identity.model}`), 200);
    throw refusal(protocol, "response_mismatch", `calls itself ${claimed}, not "${provider.name}/${provider.model}"`);
  }
  for (const [key, sent] of Object.entries(echoed ?? {})) {
    if (JSON.stringify(response[key as keyof T]) === JSON.stringify(sent)) continue;
    throw refusal(protocol, "response_mismatch", `did not repeat the ${key} that it was sent`);
  }
  if (usage.cost_microusd <= max_cost_microusd) return response;
  const reason = `reports a cost of ${usage.cost_microusd} µUSD, and max_cost_microusd is ${max_cost_microusd}`;
  throw refusal(protocol, "cost_budget_exceeded", reason);
}

/** Whether a text says something, in at most this many bytes. */
export function fitsIn(text: string, mostBytes: number): boolean {
  return text.trim() !== "" && utf8(text).length <= mostBytes;
}
