/** How a body is kept in a step's line, so that it reads as JSON or text and still gives back its very bytes. */
import type { Json } from "../../core/json.ts";
import { skipValue } from "../../query/gjson/scan.ts";
import { Body } from "../../transport/body.ts";
import { declaredCharset } from "../../transport/charset.ts";
import { headerValue, type Request, type Response } from "../../transport/message.ts";

export interface StoredMessage {
  headers?: object;
  body?: Json | Body;
  /** Absent for JSON. */
  bodyEncoding?: string;
  bodyBytes?: number;
  /** `tabs`: the JSON's line breaks are written as {@link SPACING} has them. */
  bodySpacing?: string;
  /** The bytes in base64, for text that has a byte order mark or is not in UTF-8. */
  bodyRaw?: string;
  bodyCharset?: string;
}

/** In JSON a raw line break or tab can only be spacing, so other spacing can stand for it on one line. */
const SPACING: Record<string, string> = { "\n": "\t ", "\r": "\t\t ", "\t": "\t\t\t" };
const ORIGINAL_SPACING = Object.fromEntries(Object.entries(SPACING).map(([original, kept]) => [kept, original]));
/** A larger body is written from its bytes, which saves encoding its text again. */
const LARGE_BYTES = 65_536;

/** Text would be encoded afresh in the charset that a request declares, so there only the bytes will do. */
function needsBytes(message: Request | Response, body: Body): boolean {
  if (body.isMadeOfText || "status" in message) return !body.isPlainUtf8;
  return !body.isPlainUtf8 || declaredCharset(headerValue(message.headers, "Content-Type"), body.bytes) !== undefined;
}

/** The value of the key `body`, and then the keys that go with it. */
export function bodyPieces(message: Request | Response, body: Body): (string | Uint8Array)[] {
  let keys = `,"bodyBytes":${body.size}`;
  if (!body.isText) return [`"${body.bytes.toBase64()}","bodyEncoding":"base64"${keys}`];
  if (needsBytes(message, body)) keys += `,"bodyRaw":"${body.bytes.toBase64()}"`;
  if (body.charset) keys += `,"bodyCharset":"${body.charset}"`;
  if (!body.isJson) return [`${JSON.stringify(body.text)},"bodyEncoding":"text"${keys}`];
  if (body.text.includes("\n") || body.text.includes("\r")) {
    return [body.text.replace(/[\n\r\t]/g, (original) => SPACING[original]), `${keys},"bodySpacing":"tabs"`];
  }
  return [body.size > LARGE_BYTES && body.isPlainUtf8 ? body.bytes : body.text, keys];
}

function bodyFrom(
  { body, bodyEncoding, bodyBytes, bodySpacing, bodyRaw, bodyCharset }: StoredMessage,
  written?: string,
) {
  if (bodyRaw !== undefined) return new Body(Uint8Array.fromBase64(bodyRaw), bodyBytes, bodyCharset);
  if (bodyEncoding !== undefined) {
    const text = String(written === undefined ? body : JSON.parse(written));
    return new Body(bodyEncoding === "base64" ? Uint8Array.fromBase64(text) : text, bodyBytes);
  }
  if (written === undefined) return new Body(JSON.stringify(body), bodyBytes);
  return new Body(bodySpacing ? written.replace(/\t\t?[ \t]/g, (kept) => ORIGINAL_SPACING[kept]) : written, bodyBytes);
}

/** Turns a stored body into a `Body`, in place. `written` is its value as the line spells it, where that is known. */
export function reviveBody(message: StoredMessage, written?: string): void {
  if (message.body === undefined || message.body instanceof Body) return;
  message.body = bodyFrom(message, written);
  for (const key of ["bodyEncoding", "bodyBytes", "bodySpacing", "bodyRaw", "bodyCharset"] as const) {
    delete message[key];
  }
}

/** The keys of a step that lead to bodies. No data of the user's lies directly under any of them. */
const HOLDERS = new Set(['"request":', '"response":', '"attempts":', '"iterations":']);

/**
 * Takes the bodies out of a step's line, unparsed, and leaves the number of each in its place. Parsing would drop their
 * spacing and repeated keys, and would be most of the work.
 */
export function liftBodies(line: string): { rest: string; bodies: string[] } {
  const bodies: string[] = [];
  let rest = "";
  let copied = 0;

  function lift(start: number): number {
    const end = line.indexOf(",", skipValue(line, skipSpacing(line, start)));
    if (end < 0) throw new Error("a step's line ends inside a body");
    rest += line.slice(copied, start) + bodies.length;
    bodies.push(line.slice(start, end));
    copied = end;
    return end;
  }

  /** Walks the object or the list at `at`, which we wrote without spacing. Gives its end. */
  function walk(at: number): number {
    const isList = line[at] === "[";
    for (at++; at < line.length && line[at] !== "]" && line[at] !== "}";) {
      const value = isList ? at : skipValue(line, at) + 1;
      const key = line.slice(at, value);
      if (isList || HOLDERS.has(key)) at = walk(value);
      else at = key === '"body":' ? lift(value) : skipValue(line, value);
      if (line[at] === ",") at++;
    }
    return at + 1;
  }

  walk(0);
  return { rest: rest + line.slice(copied), bodies };
}

function skipSpacing(line: string, at: number): number {
  while (line[at] === " " || line[at] === "\t") at++;
  return at;
}
