/** Small conversions between text, bytes and values that messages and encodings share. */
import type { Json } from "./json.ts";

const ENCODER = new TextEncoder();

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return ENCODER.encode(text);
}

/** One character for each byte, so that text operations can work on any bytes. */
export function toByteString(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + 8192));
  }
  return text;
}

export function fromByteString(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Whether the text is a well-formed `http:` or `https:` URL. */
export function isWebUrl(text: string): boolean {
  return /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}

/** A host as a URL writes it, with an IPv6 address in brackets. */
export function urlHost(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

/** Percent-encodes all but letters, digits and `-._~`, so that the text is one path segment or query value. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.toWellFormed())
    .replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Decodes each run of `%XX` that is UTF-8, and leaves any other `%` as it is. */
export function percentDecode(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

/** Like {@link percentEncode}, with `+` for a space. */
export function formEncode(text: string): string {
  return percentEncode(text).replaceAll("%20", "+");
}

/** One word for a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** At most `length` characters, ending in `…` when cut. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A value for a message: JSON, so that its type shows. It is not cut, since redaction must see a secret whole. */
export function showValue(value: Json | undefined): string {
  return value === undefined ? "nothing" : JSON.stringify(value);
}

/** A string as it is, any other value as JSON, and no value as no text. */
export function asText(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** The first `most` of `items`, as in `a, b and 3 more`. */
export function listedUpTo(items: readonly string[], most: number): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** Whether `text` is these pieces in order, from its start to its end, with anything between them. */
export function fitsPieces([first, ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.endsWith(last) && text.length - last.length >= at;
}

/** The items between the commas, trimmed, and without the empty ones. */
export function commaItems(text: string = ""): string[] {
  return text.split(",").map((item) => item.trim()).filter(Boolean);
}

/** `1 step`, `2 steps`. */
export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Text from outside, made safe for a terminal: control characters other than tab and line feed are spelled out. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  // deno-lint-ignore no-control-regex
  const hidden = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  return text.replace(hidden, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Orders by code unit, since a locale's order could differ between machines. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
