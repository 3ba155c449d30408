/** Admits a provider's answer, or says what is wrong with it. */
import { error, Problem } from "../../../core/diagnostic.ts";
import { type Json, mapStrings, tryParseJson } from "../../../core/json.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { decodeJson, type Shape } from "../../../core/shape/mod.ts";
import { printable, shorten, utf8 } from "../../../core/text.ts";
import type { Response } from "../../../transport/message.ts";
import { ENVELOPE, type Protocol } from "./protocol.ts";

const LONGEST_QUOTE = 300;

export class ProviderFailed extends Problem {
  /** `code` follows `test.agent.<family>.`. */
  constructor({ family }: Protocol<unknown>, code: string, message: string, readonly retryable: boolean = false) {
    super([error(`test.agent.${family}.${code}`, message)], "runtime");
  }
}

/** For a response that is well formed, and breaks a rule or a limit. */
export function wrongAnswer(protocol: Protocol<unknown>, fault: string): ProviderFailed {
  const code = protocol.family === "llm" ? "http.protocol_invalid" : "response_invalid";
  return new ProviderFailed(protocol, code, `the provider answered wrongly: ${fault}`);
}

/** Whether a text says something, in at most this many bytes. */
export function fitsIn(text: string, mostBytes: number): boolean {
  return text.trim() !== "" && utf8(text).length <= mostBytes;
}

export function responseIn<T>(protocol: Protocol<T>, { status, body }: Response, secrets: Secrets): T {
  const quoted = (text: string): string => shorten(printable(secrets.hide(text).replace(/\s+/g, " ")), LONGEST_QUOTE);
  function notInProtocol(fault: string): ProviderFailed {
    const message = `the provider did not answer in ${protocol.id}: ${fault}`;
    return new ProviderFailed(protocol, "http.protocol_invalid", message);
  }
  function decoded<U>(shape: Shape<U>, value: Json, refusal: (fault: string) => Problem): U {
    try {
      return decodeJson(shape, value);
    } catch (thrown) {
      throw thrown instanceof Problem ? refusal(quoted(thrown.diagnostics[0].message)) : thrown;
    }
  }
  if (status !== 200) {
    const isRedirect = status >= 300 && status < 400;
    const detail = isRedirect ? "a redirect, which is not followed" : quoted(body?.text || "no reason");
    const isPassing = status === 429 || status >= 500;
    throw new ProviderFailed(
      protocol,
      "http.transport_failed",
      `the provider answered ${status}: ${detail}`,
      isPassing,
    );
  }
  const json = body && tryParseJson(body.text);
  if (json === undefined) throw notInProtocol("its answer is not JSON");
  // A provider that repeats the credential must not get it into a draft or a report.
  const envelope = decoded(ENVELOPE, mapStrings(json, (text) => secrets.hide(text)), notInProtocol);
  if (envelope.protocol !== protocol.id) throw notInProtocol(`it speaks ${quoted(envelope.protocol)}`);
  if (envelope.status === "success") {
    return decoded(protocol.response, envelope.response, (fault) => wrongAnswer(protocol, fault));
  }
  const { code, message, retryable } = envelope.error;
  if (!/^[\w.-]{1,128}$/.test(code)) throw notInProtocol("its error has no proper code");
  throw new ProviderFailed(protocol, `http.remote.${code}`, `the provider failed: ${quoted(message)}`, retryable);
}
