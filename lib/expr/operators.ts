/** Comparison and arithmetic. Nothing is truthy, and comparing across types is an error rather than false. */
import { calculate, compareNumbers, isDecimalText, jsonEquals } from "../core/decimal.ts";
import { isNumber, type Json } from "../core/json.ts";
import { checkBuilt } from "../core/limits.ts";
import { compareCodePoints } from "../query/order.ts";
import { Duration, Timestamp } from "./time.ts";
import type { Arithmetic, Comparison } from "./tree.ts";
import { describe, describeTyped, isMap, kindName, Namespace, refuse, toJson, type Value } from "./values.ts";

function refuseMixed(left: Value, right: Value): never {
  return refuse(`cannot compare ${describeTyped(left)} with ${describeTyped(right)}`);
}

export function equals(left: Value, right: Value): boolean {
  if (left === null || right === null) return left === right;
  if (kindName(left) !== kindName(right)) refuseMixed(left, right);
  return jsonEquals(toJson(left), toJson(right));
}

/** Two numbers or two timestamps written as text are ordered by what they stand for. */
function orderTexts(left: string, right: string): number {
  if (isDecimalText(left) && isDecimalText(right)) return compareNumbers(left, right);
  const earlier = Timestamp.parse(left);
  const later = earlier && Timestamp.parse(right);
  return earlier && later ? order(earlier, later) : compareCodePoints(left, right);
}

/** Negative, zero or positive. */
export function order(left: Value, right: Value): number {
  if (isNumber(left) && isNumber(right)) return compareNumbers(left, right);
  if (typeof left === "string" && typeof right === "string") return orderTexts(left, right);
  if (typeof left === "boolean" && typeof right === "boolean") return Number(left) - Number(right);
  if (kindName(left) !== kindName(right)) return refuseMixed(left, right);
  if (isTime(left) && isTime(right)) return Number(left.nanos - right.nanos);
  return refuse(`a ${kindName(left)} has no order, so only == and != can compare it`);
}

function isTime(value: Value): value is Timestamp | Duration {
  return value instanceof Timestamp || value instanceof Duration;
}

export function compare(operator: Comparison, left: Value, right: Value): boolean {
  if (operator === "==") return equals(left, right);
  if (operator === "!=") return !equals(left, right);
  const sign = order(left, right);
  return { "<": sign < 0, ">": sign > 0, "<=": sign <= 0, ">=": sign >= 0 }[operator];
}

/** Whether a list holds an item, or a map has a key. */
export function isIn(item: Value, container: Value): boolean {
  if (container instanceof Namespace) return container.get(keyText(item)) !== undefined;
  if (isMap(container)) return Object.hasOwn(container, keyText(item));
  if (!Array.isArray(container)) return refuse(`"in" needs a list or a map on its right, not ${describe(container)}`);
  const wanted = toJson(item);
  const others = container.filter((other) => other !== null);
  if (wanted !== null && others.length > 0 && !others.some((other) => kindName(other) === kindName(wanted))) {
    refuse(`cannot look for ${describeTyped(item)} in ${describe(container)}, which holds no ${kindName(wanted)}`);
  }
  return container.some((other) => jsonEquals(wanted, other));
}

/** The keys of a JSON map are text, so a number stands for its digits. */
export function keyText(key: Value): string {
  if (typeof key === "string" || isNumber(key)) return String(key);
  return refuse(`a key must be text, not ${describeTyped(key)}`);
}

function timeArithmetic(
  operator: Arithmetic,
  left: Timestamp | Duration,
  right: Timestamp | Duration,
): Value | undefined {
  if (operator !== "+" && operator !== "-") return undefined;
  const nanos = operator === "+" ? left.nanos + right.nanos : left.nanos - right.nanos;
  const isSpan = left instanceof Duration;
  if (right instanceof Timestamp && operator === "-") return isSpan ? undefined : new Duration(nanos);
  if (right instanceof Timestamp && !isSpan) return undefined;
  if (isSpan && right instanceof Duration) return new Duration(nanos);
  const moved = new Timestamp(nanos);
  return moved.isInCalendar ? moved : refuse("the time leaves the calendar");
}

function joined(left: Value, right: Value): Json | undefined {
  if (Array.isArray(left) && Array.isArray(right)) return left.concat(right);
  if (typeof left !== "string" || typeof right !== "string") return undefined;
  checkBuilt(left.length + right.length);
  return left + right;
}

export function arithmetic(operator: Arithmetic, left: Value, right: Value): Value {
  if (isNumber(left) && isNumber(right)) {
    const isByZero = (operator === "/" || operator === "%") && compareNumbers(right, 0) === 0;
    if (isByZero) return refuse(`cannot divide ${left} by zero`);
    return calculate(left, operator, right) ?? refuse(`the numbers around ${operator} are too large to work with`);
  }
  const result = isTime(left) && isTime(right)
    ? timeArithmetic(operator, left, right)
    : operator === "+"
    ? joined(left, right)
    : undefined;
  return result ?? refuse(`cannot apply ${operator} to ${describeTyped(left)} and ${describeTyped(right)}`);
}
