/** How the operands of a condition compare. */
import { compareNumbers, jsonEquals } from "../../../core/decimal.ts";
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { isNumber, type Json, mapStrings, typeOf } from "../../../core/json.ts";
import { showValue } from "../../../core/text.ts";
import { compareCodePoints } from "../../../query/order.ts";

export const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const NUMERIC_TEXT = new RegExp(`^${NUMBER.source}$`);

export interface Operand {
  /** As it is written in the condition. */
  text: string;
  value: Json | undefined;
}

export interface ComparisonRules {
  ignoresCase: boolean;
  /**
   * An absent value, or one of another type, is simply unequal. That suits the criteria of an action, which only
   * choose a branch. In a success criterion it would let a misspelt name pass `!=`.
   */
  isLenient: boolean;
}

/** The code of a fault that `||` passes over if another operand is true. */
export const ABSENT_OPERAND = "absent-operand";

export function conditionFault(message: string): Problem {
  return problem("condition", message);
}

/** Negative, zero or positive, or `NaN` for values that differ and have no order. */
function order(left: Json, right: Json, needsOrder: boolean, rules: ComparisonRules): number {
  const fold = (text: string): string => rules.ignoresCase ? text.toLowerCase() : text;
  if (left === null || right === null) return left === right ? 0 : NaN;
  if (typeof left === "string" && typeof right === "string") return compareCodePoints(fold(left), fold(right));
  if ((isNumber(left) || typeof left === "string") && (isNumber(right) || typeof right === "string")) {
    const text = [left, right].find((side) => typeof side === "string" && !NUMERIC_TEXT.test(side));
    if (text !== undefined) throw conditionFault(`${showValue(text)} is compared with a number, but is not one`);
    return compareNumbers(left, right);
  }
  const types = `values of type ${typeOf(left)} and ${typeOf(right)}`;
  if (needsOrder) throw conditionFault(`${types} have no order`);
  if (typeOf(left) !== typeOf(right) && !rules.isLenient) throw conditionFault(`${types} cannot be compared`);
  return jsonEquals(mapStrings(left, fold), mapStrings(right, fold)) ? 0 : NaN;
}

const OPERATORS: Record<string, (order: number) => boolean> = {
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/** An absent value equals `null`, which is how a condition tests for absence. */
export function compare(left: Operand, operator: string, right: Operand, rules: ComparisonRules): boolean {
  const absent = [left, right].filter(({ value }) => value === undefined);
  if (absent.length === 2) throw problem(ABSENT_OPERAND, `${left.text} and ${right.text} are both absent`);
  const testsForAbsence = left.value === null || right.value === null;
  if (absent.length === 1 && !testsForAbsence && !rules.isLenient) {
    throw problem(ABSENT_OPERAND, `${absent[0].text} is absent`);
  }
  return OPERATORS[operator](order(left.value ?? null, right.value ?? null, /[<>]/.test(operator), rules));
}

export function truth(value: Json | undefined): boolean {
  if (value === undefined || value === null || typeof value === "boolean") return value === true;
  throw conditionFault(`a value of type ${typeOf(value)} is neither true nor false; compare it with something`);
}
