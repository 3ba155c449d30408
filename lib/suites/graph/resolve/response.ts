/** A response, under the names that expressions have for it. */
import type { Json, JsonObject } from "../../../core/json.ts";
import { Namespace, refuse, type Value } from "../../../expr/values.ts";
import { headerValue, type Response } from "../../../transport/message.ts";

/** A response, with what its step made of it. */
export interface Received {
  response: Response;
  /** The response's status, or the one that its body's error stands for. */
  status: number;
  /** Milliseconds on the wire. */
  elapsed(): number;
  /** The `Cookie` header that the caller's jar would now send to the same URL. */
  jar(): string;
}

export function responseHeader(response: Response, name: string): string | undefined {
  return headerValue(response.headers, name) ?? headerValue(response.trailers, name);
}

/** Repeated headers are joined by commas, and a cookie's date has one too. Only a comma before `name=` parts two. */
function cookiesOf(response: Response): JsonObject {
  const lines = responseHeader(response, "Set-Cookie")?.split(/,\s*(?=[^;,=\s]+=)/) ?? [];
  return cookieMap(lines.map((line) => line.split(";")[0]));
}

function cookieMap(cookies: readonly string[]): JsonObject {
  const pairs = cookies.filter(Boolean).map((cookie) => cookie.split(/=(.*)/s));
  return Object.fromEntries(pairs.map(([name, value = ""]) => [name.trim(), value.trim()]));
}

/** A stream that has opened has no body yet. To read it as empty would let a check pass by accident. */
function bodyOf({ body, stream }: Response): Response["body"] {
  return stream ? refuse("the response is an open stream; read its messages with via and receive") : body;
}

function jsonOf(response: Response): Json {
  const { headers } = response;
  const body = bodyOf(response);
  if (body?.json !== undefined) return body.json;
  const type = headerValue(headers, "Content-Type")?.split(";")[0];
  return refuse(
    body ? `the body is not JSON${type ? ` (it is ${type})` : ""}; text has it as text` : "the response has no body",
  );
}

export const RESPONSE_VALUES = new Map<string, (received: Received) => Value>(Object.entries({
  status: ({ status }: Received) => status,
  elapsed: ({ elapsed }: Received) => elapsed(),
  headers: ({ response }: Received) =>
    new Namespace(
      (name) => responseHeader(response, name),
      () => Object.keys({ ...response.headers, ...response.trailers }).map((name) => name.toLowerCase()),
    ),
  cookies: ({ response }: Received) => cookiesOf(response),
  jar: ({ jar }: Received) => cookieMap(jar().split("; ")),
  body: ({ response }: Received) => jsonOf(response),
  text: ({ response }: Received) => bodyOf(response)?.text ?? "",
  bytes: ({ response }: Received) => bodyOf(response)?.bytes ?? new Uint8Array(),
}));
