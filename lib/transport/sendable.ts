/** Refuses, before anything is sent, what HTTP or `fetch` cannot carry as written. */
import { fromByteString, toByteString, utf8 } from "../core/text.ts";
import { checkHeader, isHttpToken } from "../request/headers.ts";
import { transportProblem } from "./failure.ts";
import type { Request } from "./message.ts";

function refuse(message: string): never {
  throw transportProblem("unsendable", message);
}

/** A request's URL, parsed only when something needs that: `fetch` parses it again anyway. */
export function urlOf({ url }: Request): URL {
  return URL.parse(url) ?? refuse(`"${url}" is not a valid URL`);
}

export function checkSendable({ method, url, headers, body }: Request): void {
  if (!isHttpToken(method)) refuse(`"${method}" is not a valid HTTP method`);
  if (/^(?:CONNECT|TRACE|TRACK)$/i.test(method)) refuse(`aat cannot send a ${method} request: fetch forbids it`);
  if (body?.size && /^(?:GET|HEAD)$/i.test(method)) {
    refuse(`aat cannot send a ${method} request with a body: fetch forbids it`);
  }
  if (!/^https?:\/\//i.test(url)) refuse(`"${url}" is not an http or https URL`);
  const segment = /^[^?#]*?\/((?:\.|%2e){1,2})(?=[/?#]|$)/i.exec(url)?.[1];
  if (segment) refuse(`the path segment "${segment}" cannot be sent: it would call a different path`);
  for (const name in headers) checkHeader(name, headers[name]);
}

/** `fetch` takes a header as one character per byte. Text beyond ASCII goes out as UTF-8. */
export function toWire(value: string): string {
  return /[^\t -~]/.test(value) ? toByteString(utf8(value)) : value;
}

/** The reverse of {@link toWire}. Bytes that are not UTF-8 are read as Latin-1. */
export function fromWire(value: string): string {
  if (!/[^\t -~]/.test(value)) return value;
  const text = new TextDecoder().decode(fromByteString(value));
  return text.includes("\ufffd") ? value : text;
}
