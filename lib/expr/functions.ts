/** The functions of expressions. Each is called as `f(a, b)` or `a.f(b)`, and takes exactly the arguments it declares. */
import { isDecimalText, jsonEquals, plainDigits } from "../core/decimal.ts";
import { boundedTest, withinLimit } from "../core/deadline.ts";
import { isNumber, isObject, type Json, numberFromText, own, sortedJson, tryParseJson } from "../core/json.ts";
import { asText, utf8 } from "../core/text.ts";
import { fromDollarPath, gjson } from "../query/gjson/mod.ts";
import { jsonPath } from "../query/jsonpath/mod.ts";
import { compileRe2 } from "../query/re2.ts";
import { compileXPath, parseXml, stringValue } from "../query/xpath/mod.ts";
import { isIn, order } from "./operators.ts";
import type { Context } from "./scope.ts";
import { Duration, isDate, Timestamp } from "./time.ts";
import {
  describe,
  describeTyped,
  isMap,
  kindName,
  Namespace,
  refuse,
  toJson,
  type Value,
  valueText,
} from "./values.ts";

/** What a function is called on. */
export interface Caller {
  /** Throws a `Problem` where there is no running step. */
  context(): Context;
  /** Adds a line to the explanation of a failed check. */
  note(text: string): void;
}

function text(value: Value): string {
  return typeof value === "string" ? value : refuse(`expected text, got ${describeTyped(value)}`);
}

function list(value: Value): Json[] {
  return Array.isArray(value) ? value : refuse(`expected a list, got ${describeTyped(value)}`);
}

function bytes(value: Value): Uint8Array {
  return value instanceof Uint8Array ? value : utf8(text(value));
}

/** Bytes that are UTF-8 are text. */
function textOrBytes(content: Uint8Array): Value {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    return content;
  }
}

function size(value: Value): number {
  if (typeof value === "string") return [...value].length;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  if (value instanceof Namespace) return value.keys().length;
  return isMap(value) ? Object.keys(value).length : refuse(`${describeTyped(value)} has no size`);
}

function indexOf(whole: Value, part: Value): number {
  if (Array.isArray(whole)) return isIn(part, whole) ? whole.findIndex((item) => jsonEquals(item, toJson(part))) : -1;
  const at = text(whole).indexOf(text(part));
  return at < 0 ? at : size(text(whole).slice(0, at));
}

function double(value: Value): Json {
  if (isNumber(value)) return value;
  const number = tryParseJson(text(value).trim().replace(/^\+/, "").replace(/^(-?)0+(?=\d)/, "$1"));
  return isNumber(number) ? number : refuse(`${describe(value)} is not a number`);
}

/** A number loses its fraction, but text that has one is refused. A timestamp gives Unix seconds. */
function int(value: Value): Json {
  if (value instanceof Timestamp) return Number(value.seconds);
  const digits = isNumber(value) ? plainDigits(value).replace(/\.\d+$/, "") : text(value).trim().replace(/\.0+$/, "");
  if (!isDecimalText(digits) || digits.includes(".")) refuse(`${describe(value)} is not a whole number`);
  return numberFromText(BigInt(digits).toString());
}

function string(value: Value): Value {
  if (value === null) return "null";
  return value instanceof Uint8Array ? text(textOrBytes(value)) : valueText(toJson(value));
}

/** From RFC 3339, a date, an HTTP date or Unix seconds. */
function timestamp(value: Value): Timestamp {
  if (value instanceof Timestamp) return value;
  let found: Timestamp | undefined;
  if (isNumber(value)) found = new Timestamp(BigInt(String(int(value))) * 1_000_000_000n);
  else if (isDate(text(value)) || text(value).endsWith(" GMT")) {
    found = Timestamp.parse(new Date(text(value)).toJSON() ?? "");
  } else found = Timestamp.parse(text(value));
  return found?.isInCalendar ? found : refuse(`${describe(value)} is not a time, such as 2031-05-06T07:00:00Z`);
}

function fromBase64(value: Value): Value {
  const standard = text(value).replaceAll("-", "+").replaceAll("_", "/");
  try {
    return textOrBytes(Uint8Array.fromBase64(standard));
  } catch {
    return refuse(`${describe(value)} is not base64`);
  }
}

function json(value: Value): Json {
  const parsed = tryParseJson(text(value));
  return parsed === undefined ? refuse(`${describe(value)} is not JSON`) : parsed;
}

function jwt(token: Value): Json {
  const parts = text(token).replace(/^Bearer +/i, "").split(".");
  return parts.length === 3 ? json(fromBase64(parts[1])) : refuse("the text is not a JWT: it needs three parts");
}

/** WebCrypto cannot hash without waiting, and an expression never waits. */
function hashes(): typeof import("node:crypto") {
  // deno-lint-ignore no-process-global -- importing node:process would slow every start
  return process.getBuiltinModule("node:crypto");
}

/** The first group of the first match, or with no group the match itself. */
function capture(whole: Value, pattern: Value): string {
  const regex = compileRe2(text(pattern));
  const match = withinLimit("REGEX_MS", `matching the regular expression ${regex}`, () => regex.exec(text(whole)));
  return match?.[match.length > 1 ? 1 : 0] ?? refuse(`nothing in ${describe(whole)} matches ${describe(pattern)}`);
}

function gjsonAt(value: Value, path: Value): Json {
  const found = gjson(JSON.stringify(toJson(value)), fromDollarPath(text(path)));
  return found === undefined ? refuse(`nothing is at the path ${describe(path)}`) : found;
}

/** Nodes are given as a list of their texts. */
function xpath(document: Value, path: Value): Json {
  const found = compileXPath(text(path))(parseXml(text(document)));
  if (typeof found === "number" && !Number.isFinite(found)) refuse(`the XPath ${describe(path)} gives no number`);
  return typeof found === "object" ? found.map(stringValue) : found;
}

/** Equal for values that are equal, however their numbers are spelt. */
function fingerprint(value: Json): string {
  return sortedJson(value).replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, (token) => {
    return token.startsWith('"')
      ? token
      : plainDigits(numberFromText(token)).replace(/(\.\d*?)0*$/, "$1").replace(/\.$/, "");
  });
}

/** A map may have more keys than `expected` has, and a list more items, in any order. */
function isSubset(expected: Json, actual: Json | undefined): boolean {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.every((wanted) => actual.some((item) => isSubset(wanted, item)));
  }
  if (!isObject(expected)) return actual !== undefined && jsonEquals(expected, actual);
  return isObject(actual) && Object.keys(expected).every((key) => isSubset(expected[key], own(actual, key)));
}

export const FUNCTIONS = new Map<string, (this: Caller, ...args: Value[]) => Value>(Object.entries({
  size,
  contains: (
    whole: Value,
    part: Value,
  ) => (Array.isArray(whole) ? isIn(part, whole) : text(whole).includes(text(part))),
  startsWith: (whole: Value, start: Value) => text(whole).startsWith(text(start)),
  endsWith: (whole: Value, end: Value) => text(whole).endsWith(text(end)),
  matches: (whole: Value, pattern: Value) => boundedTest(compileRe2(text(pattern)), text(whole)),
  indexOf,
  split: (whole: Value, separator: Value) => (separator === "" ? [...text(whole)] : text(whole).split(text(separator))),
  join: (items: Value, separator: Value) => list(items).map(asText).join(text(separator)),
  trim: (value: Value) => text(value).trim(),
  lowerAscii: (value: Value) => text(value).replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  upperAscii: (value: Value) => text(value).replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  int,
  double,
  string,
  type: kindName,
  timestamp,
  duration: (value: Value) =>
    Duration.parse(text(value)) ?? refuse(`${describe(value)} is not a duration, such as 90s`),
  base64: (value: Value) => bytes(value).toBase64(),
  fromBase64,
  sha256: (value: Value) => hashes().createHash("sha256").update(bytes(value)).digest("hex"),
  hmacSha256: (key: Value, message: Value) =>
    hashes().createHmac("sha256", bytes(key)).update(bytes(message)).digest("hex"),
  json,
  jwt,
  file(this: Caller, path: Value) {
    return textOrBytes(this.context().readFile(text(path)));
  },
  randomInt(this: Caller, least: Value, most: Value) {
    const [low, high] = [least, most].map((bound) => Number(int(bound)));
    if (low > high) refuse(`randomInt has no number from ${low} to ${high}`);
    return Number(
      this.context().generate("randomInt", () => String(low + Math.floor(Math.random() * (high - low + 1)))),
    );
  },
  capture,
  gjson: gjsonAt,
  jsonpath: (value: Value, query: Value) => jsonPath(toJson(value), text(query)),
  xpath,
  sorted: (items: Value) => list(items).toSorted(order),
  unique: (items: Value) => [...Map.groupBy(list(items), fingerprint).values()].map(([first]) => first),
  subset: (expected: Value, actual: Value) => isSubset(toJson(expected), toJson(actual)),
  matchesSchema(this: Caller, value: Value, path: Value) {
    const violations = this.context().schemaViolations(toJson(value), text(path));
    for (const violation of violations) this.note(violation);
    return violations.length === 0;
  },
}));
