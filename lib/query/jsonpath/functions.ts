/** The comparisons and the five standard functions of filters. `undefined` is the RFC's "Nothing". */
import { boundedTest } from "../../core/deadline.ts";
import { compareNumbers, jsonEquals } from "../../core/decimal.ts";
import { isNumber, isObject, type Json } from "../../core/json.ts";
import { compareCodePoints } from "../order.ts";
import type { JsonNode } from "./select.ts";

export type Value = Json | undefined;

const equal = (a: Value, b: Value) => a === undefined || b === undefined ? a === b : jsonEquals(a, b);

function less(a: Value, b: Value): boolean {
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b) < 0;
  return typeof a === "string" && typeof b === "string" && compareCodePoints(a, b) < 0;
}

export const COMPARISONS: Record<string, (a: Value, b: Value) => boolean> = {
  "==": equal,
  "!=": (a, b) => !equal(a, b),
  "<": less,
  ">": (a, b) => less(b, a),
  "<=": (a, b) => less(a, b) || equal(a, b),
  ">=": (a, b) => less(b, a) || equal(a, b),
};

/** An I-Regexp (RFC 9485) as JavaScript source, or `undefined` if it uses something that I-Regexp lacks. */
function translate(pattern: string): string | undefined {
  let source = "";
  let inClass = false;
  let previous = "";
  for (const token of pattern.match(/\\[pP]\{[A-Z][a-z]?\}|\\?./gsu) ?? []) {
    if (token[0] === "\\" && !/^\\(?:[()*+\-.?[\\\]^nrt{|}]|[pP]\{.*)$/.test(token)) return undefined;
    if (!inClass && token === "?" && /^[(*+?}]$/.test(previous)) return undefined;
    source += token === "\\-" ? "\\x2d" : token === "." && !inClass ? "[^\\n\\r]" : token;
    inClass = token === "[" || (inClass && token !== "]");
    previous = token;
  }
  return source;
}

function matches(text: Value, pattern: Value, whole: boolean): boolean {
  const source = typeof pattern === "string" ? translate(pattern) : undefined;
  if (typeof text !== "string" || source === undefined) return false;
  try {
    const alone = new RegExp(source, "u");
    const regex = whole ? new RegExp(`^(?:${source})$`, "u") : alone;
    // Without repetition or choice nothing can backtrack, and the watchdog would cost more than the match.
    return /[*+?{|]/.test(source) ? boundedTest(regex, text) : regex.test(text);
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return false;
    throw thrown;
  }
}

function length(value: Value): Value {
  if (typeof value === "string") return [...value].length;
  return Array.isArray(value) ? value.length : isObject(value) ? Object.keys(value).length : undefined;
}

interface FilterFunction {
  takes: ("value" | "nodes")[];
  gives: "value" | "logical";
  call(...args: never[]): Value;
}

export const FUNCTIONS: Record<string, FilterFunction> = {
  length: { takes: ["value"], gives: "value", call: length },
  count: { takes: ["nodes"], gives: "value", call: (nodes: JsonNode[]) => nodes.length },
  value: { takes: ["nodes"], gives: "value", call: (all: JsonNode[]) => all.length === 1 ? all[0].value : undefined },
  match: { takes: ["value", "value"], gives: "logical", call: (a: Value, b: Value) => matches(a, b, true) },
  search: { takes: ["value", "value"], gives: "logical", call: (a: Value, b: Value) => matches(a, b, false) },
};
