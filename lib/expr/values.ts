/** What expressions compute with: JSON values, and a few kinds that become JSON when they are stored or sent. */
import { plainDigits } from "../core/decimal.ts";
import { problem } from "../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, sortedJson, typeOf } from "../core/json.ts";
import { counted } from "../core/text.ts";
import { Duration, Timestamp } from "./time.ts";

/** A map whose entries are found only when they are asked for, such as `headers` or `env`. */
export class Namespace {
  /** `whyMissing` words the error for a key that has no value, where the usual words would not help. */
  constructor(
    readonly get: (key: string) => Value | undefined,
    readonly keys: () => string[],
    readonly whyMissing?: (key: string) => string,
  ) {}
}

export type Value = Json | Timestamp | Duration | Uint8Array | Namespace;

export function refuse(message: string): never {
  throw problem("expression-failed", message);
}

export function isJson(value: Value): value is Json {
  return ![Timestamp, Duration, Uint8Array, Namespace].some((kind) => value instanceof kind);
}

export function isMap(value: Value): value is JsonObject {
  return isJson(value) && isObject(value);
}

/** Times become text, and bytes base64. */
export function toJson(value: Value): Json {
  if (isJson(value)) return value;
  if (value instanceof Uint8Array) return value.toBase64();
  if (!(value instanceof Namespace)) return value.toString();
  return Object.fromEntries(value.keys().map((key) => [key, toJson(value.get(key) ?? null)]));
}

/** Strings as they are, numbers in plain digits, null as nothing, and the rest as JSON with sorted keys. */
export function valueText(value: Json): string {
  if (typeof value === "string") return value;
  if (value === null) return "";
  return isNumber(value) ? plainDigits(value) : sortedJson(value);
}

const JSON_KINDS = {
  null: "null",
  boolean: "boolean",
  number: "number",
  string: "string",
  array: "list",
  object: "map",
};

/** A value's type, in the words of project files. */
export function kindName(value: Value): string {
  if (isJson(value)) return JSON_KINDS[typeOf(value)];
  if (value instanceof Timestamp) return "timestamp";
  if (value instanceof Duration) return "duration";
  return value instanceof Namespace ? "map" : "bytes";
}

/** The names that `type(x)` can be compared with, unquoted. There is one number type. */
export const TYPE_NAMES = new Map(Object.entries({
  bool: "boolean",
  int: "number",
  double: "number",
  number: "number",
  string: "string",
  list: "list",
  map: "map",
  null_type: "null",
}));

const LONGEST_SHOWN = 200;

/** A value for a message. A long one is described rather than cut, since redaction must see a secret whole. */
export function describe(value: Value): string {
  if (value instanceof Uint8Array) return counted(value.length, "byte");
  const json = toJson(value);
  const text = JSON.stringify(json);
  if (text.length <= LONGEST_SHOWN) return text;
  if (Array.isArray(json)) return `a list of ${counted(json.length, "item")}`;
  if (isObject(json)) return `a map of ${counted(Object.keys(json).length, "field")}`;
  return typeof json === "string" && json.length > 5 * LONGEST_SHOWN
    ? `a text of ${counted(json.length, "character")}`
    : text;
}

/** Such as `string "5"`. */
export function describeTyped(value: Value): string {
  const text = describe(value);
  return value === null || text.startsWith("a ") ? text : `${kindName(value)} ${text}`;
}
