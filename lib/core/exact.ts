/** Numbers that keep their digits through JSON. It imports nothing, since the web pages use it too. */

const raw = JSON as JSON & { rawJSON(text: string): unknown };

/** A number whose spelling a JavaScript `number` would lose, such as `9007199254740993` or `5.10`. */
export class ExactNumber {
  /** @param text A valid JSON number. */
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return raw.rawJSON(this.text);
  }

  toString(): string {
    return this.text;
  }
}

export type JsonNumber = number | ExactNumber;
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Matches any text that may hold a number that `JSON.parse` would respell. False alarms only cost time. */
const MAY_RESPELL = /(?:^|[:,[])\s*(?:-0|-?(?:[\d.]{16,}|\d+\.\d*0|[\d.]+[eE][+-]?\d+|0\.000000\d+))\s*(?:[,\]}]|$)/;

/** Reads a valid JSON number, as a plain `number` when that prints the same. */
export function numberFromText(text: string): JsonNumber {
  const value = Number(text);
  return String(value) === text ? value : new ExactNumber(text);
}

/** Parses JSON text without losing digits. `plain` is what `JSON.parse` made of it, which usually is the answer. */
export function parseExactly(text: string, plain: Json = JSON.parse(text)): Json {
  if (!MAY_RESPELL.test(text)) return plain;
  const keepDigits = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === "number" && context?.source !== undefined ? numberFromText(context.source) : value;
  return JSON.parse(text, keepDigits);
}
