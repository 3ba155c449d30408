/** JSON values whose numbers keep their digits. `JSON.stringify` writes them back as they came. */
import { ExactNumber, type Json, type JsonNumber, type JsonObject, numberFromText, parseExactly } from "./exact.ts";
import { limit, overLimit } from "./limits.ts";

export { ExactNumber, type Json, type JsonNumber, type JsonObject, numberFromText };

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) if (isDeeper(item, levels - 1)) return true;
  return false;
}

/** Parses JSON text without losing digits. Throws a `Problem` past the NESTING limit, and `SyntaxError` on other text. */
export function parseJson(text: string): Json {
  return withAllDigits(text, JSON.parse(text));
}

/** The rest of {@link parseJson}, for a caller that has `plain`, which is what `JSON.parse` made of the text. */
export function withAllDigits(text: string, plain: Json): Json {
  if (typeof plain === "string") return plain;
  // Whatever walks the value later would run out of stack.
  if (text.length > limit("NESTING") && isDeeper(plain, limit("NESTING"))) throw overLimit("NESTING", "the JSON");
  return parseExactly(text, plain);
}

/** Like {@link parseJson}, giving `undefined` for text that is not JSON or is too deep. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function isNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || value instanceof ExactNumber;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

const NOTHING: object = Object.freeze(Object.create(null));

/** An empty object that inherits no key. With a null prototype of its own, the engine would make it a slow one. */
export function bareObject<T>(): Record<string, T> {
  return Object.create(NOTHING);
}

/** Reads an own key, so that `constructor` and `__proto__` are keys like any other. */
export function own<T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** The nearest double. */
export function toDouble(value: JsonNumber): number {
  return typeof value === "number" ? value : Number(value.text);
}

/** A copy with every number as a plain double, for libraries that know no other kind. */
export function withDoubles(value: Json): unknown {
  if (value instanceof ExactNumber) return toDouble(value);
  if (Array.isArray(value)) return value.map(withDoubles);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withDoubles(item)]));
}

/** A copy with `change` applied to every string value, at any depth. Keys stay as they are. */
export function mapStrings(value: Json, change: (text: string) => Json): Json {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

export type JsonType = "null" | "boolean" | "number" | "string" | "array" | "object";

export function typeOf(value: Json): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof ExactNumber) return "number";
  return typeof value as JsonType;
}

/** Compact JSON with object keys sorted, so that equal values give equal text. */
export function sortedJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`).join(",")}}`;
}
