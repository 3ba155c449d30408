/** Sends one request to a provider. Nothing is retried, since each request may be paid for. */
import { Problem } from "../../../core/diagnostic.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { Secrets } from "../../../core/secrets.ts";
import { shorten } from "../../../core/text.ts";
import { Body } from "../../../transport/body.ts";
import { sendHttp } from "../../../transport/http.ts";
import type { Response } from "../../../transport/message.ts";
import { ProviderFailed, responseIn } from "./answer.ts";
import { type Connection, learnCredential } from "./connection.ts";
import type { Image, Protocol } from "./protocol.ts";

export interface Question {
  request: object;
  image?: Image;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Terms {
  provider: Connection;
  max_cost_microusd: number;
  timeout_ms: number;
}

/** What the three providers that are asked only once say of themselves. */
interface Accounted {
  identity: { provider: string; model: string };
  usage: { cost_microusd: number };
}

function unanswered(protocol: Protocol<unknown>, { code, message }: Problem, timeoutMs: number): ProviderFailed {
  if (code === "timeout") {
    const late = protocol.family === "llm" ? "http.deadline_exceeded" : "timeout";
    return new ProviderFailed(protocol, late, `the provider did not answer within ${timeoutMs} ms`, true);
  }
  if (code !== "response-too-large") return new ProviderFailed(protocol, "http.transport_failed", message, true);
  const tooLarge = overLimit("MODEL_REPLY_BYTES", "the provider's answer");
  return new ProviderFailed(protocol, "http.transport_failed", tooLarge.message);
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
  let answer: Response;
  try {
    answer = await sendHttp({ method: "POST", url, headers, body }, { ...bounds, signal, secrets, stepId: "provider" });
  } catch (thrown) {
    throw thrown instanceof Problem && !signal.aborted ? unanswered(protocol, thrown, timeoutMs) : thrown;
  }
  return responseIn(protocol, answer, secrets);
}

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
    const message = `the provider calls itself ${claimed}, not "${provider.name}/${provider.model}"`;
    throw new ProviderFailed(protocol, "response_mismatch", message);
  }
  for (const [key, sent] of Object.entries(echoed ?? {})) {
    if (JSON.stringify(response[key as keyof T]) === JSON.stringify(sent)) continue;
    throw new ProviderFailed(protocol, "response_mismatch", `the provider did not repeat the ${key} that it was sent`);
  }
  if (usage.cost_microusd <= max_cost_microusd) return response;
  const message = `the provider reports ${usage.cost_microusd} µUSD, and max_cost_microusd is ${max_cost_microusd}`;
  throw new ProviderFailed(protocol, "cost_budget_exceeded", message);
}
