/** Says why a condition did not hold: the value of each part, and where two lists or maps differ. */
import { Problem } from "../core/diagnostic.ts";
import { type Json } from "../core/json.ts";
import { differences } from "./difference.ts";
import { holds, type Trace } from "./evaluate.ts";
import type { Context, Scope } from "./scope.ts";
import { childrenOf, type Expression, partsOf } from "./tree.ts";
import { describe, kindName, toJson, TYPE_NAMES } from "./values.ts";

const MOST_LINES = 10;

/** What came of a condition. */
export interface Judgement {
  passed: boolean;
  /** Why it could not be evaluated. */
  error?: string;
  /** The parts that it read, such as `body.total` and `3`. */
  readings: { part: string; value: string }[];
  /** Where two lists or maps differ, or a value breaks its schema. */
  details: string[];
  /** The two sides, when the whole condition is one `==`. */
  sides?: { actual: Json; expected: Json };
}

function isConstant(expression: Expression): boolean {
  if (expression.kind === "name") return TYPE_NAMES.has(expression.name);
  return ["literal", "list", "map", "negate"].includes(expression.kind) && childrenOf(expression).every(isConstant);
}

/** The parts whose values tell the reader something: not constants, not truths, and not the start of a longer path. */
function tellingParts(expression: Expression, { values }: Trace): Expression[] {
  const inner = (parts: Expression[]): Expression[] =>
    parts.flatMap((part) => tellingParts(part, { values, notes: [] }));
  if (isConstant(expression)) return [];
  if (!values.has(expression)) return inner(childrenOf(expression));
  switch (expression.kind) {
    case "member":
      return [expression, ...inner([expression.key])];
    case "name":
    case "text":
      return [expression];
    case "has":
      return inner([expression.target]);
    case "macro":
      // `all` stops at the item that breaks it, so only there do the last values belong to a telling item.
      if (expression.name === "all") return inner(values.get(expression) ? [] : childrenOf(expression));
      return [...expression.name.startsWith("exists") ? [] : [expression], ...inner([expression.target])];
    default: {
      const isTruth = typeof values.get(expression) === "boolean";
      return [...isTruth || expression.kind === "list" ? [] : [expression], ...inner(childrenOf(expression))];
    }
  }
}

/** The two sides of a comparison for equality that came out false. */
function unequalSides(expression: Expression, { values }: Trace): Judgement["sides"] {
  if (values.get(expression) !== false) return undefined;
  const isEquality = expression.kind === "compare" && expression.operator === "==";
  if (!isEquality) return undefined;
  const actual = values.get(expression.left);
  const expected = values.get(expression.right);
  if (actual === undefined || expected === undefined) return undefined;
  return { actual: toJson(actual), expected: toJson(expected) };
}

function differencesIn(expression: Expression, trace: Trace): string[] {
  if (expression.kind === "call" && expression.name === "subset" && trace.values.get(expression) === false) {
    const [expected, actual] = expression.args.map((part) => toJson(trace.values.get(part) ?? null));
    return differences(expected, actual, { mayHaveMore: true });
  }
  const sides = unequalSides(expression, trace);
  const areContainers = sides && ["list", "map"].includes(kindName(sides.actual));
  return areContainers ? differences(sides.expected, sides.actual) : [];
}

/** Evaluates a condition that is written as `source`. One that cannot be evaluated does not pass. */
export function judgeCondition(source: string, expression: Expression, scope: Scope, context?: Context): Judgement {
  const trace: Trace = { values: new Map(), notes: [] };
  let error: string | undefined;
  try {
    if (holds(expression, scope, context, trace)) return { passed: true, readings: [], details: [] };
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    error = thrown.message;
  }
  const shown = new Map<string, string>();
  for (const part of tellingParts(expression, trace)) {
    const value = trace.values.get(part) ?? null;
    // The error of a missing field already lists the fields that are there.
    if (error === undefined || kindName(value) !== "map") {
      shown.set(source.slice(part.start, part.end), describe(value));
    }
  }
  const readings = [...shown].slice(0, MOST_LINES).map(([part, value]) => ({ part, value }));
  const details = [...partsOf(expression).flatMap((part) => differencesIn(part, trace)), ...trace.notes];
  return {
    passed: false,
    error,
    readings,
    details: details.slice(0, MOST_LINES),
    sides: unequalSides(expression, trace),
  };
}
