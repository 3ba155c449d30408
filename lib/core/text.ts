/** Small conversions between text, bytes and values that messages and encodings share. */
import type { Json } from "./json.ts";

const ENCODER = new TextEncoder();

export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return ENCODER.encode(text);
}

/** Percent-encodes all but letters, digits and `-._~`, so that the text is one path segment or query value. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text.toWellFormed())
    .replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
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

/** `1 step`, `2 steps`. */
export function counted(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Text from outside, made safe for a terminal: control characters other than tab and line feed are spelled out. */
export function printable(text: string): string {
  // deno-lint-ignore no-control-regex
  const hidden = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  return text.replace(hidden, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
