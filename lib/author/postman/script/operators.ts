/** JavaScript's operators and conversions, in expressions. Where both sides are known, the result is too. */
import { jsonEquals } from "../../../core/decimal.ts";
import { isObject, own } from "../../../core/json.ts";
import { member } from "../../inline/text.ts";
import { call, compound, type Computed, computed, type Data, giveUp, known, operandOf, type Term } from "./terms.ts";
import { textOf, typeOfTerm } from "./terms.ts";

export function fieldOf(holder: Data, key: Data): Data {
  if (holder.kind === "known" && key.kind === "known") {
    const { value } = holder;
    if (value === undefined || value === null) giveUp(`${key.value} is read from ${value}`);
    if (Array.isArray(value) || typeof value === "string") {
      return known(key.value === "length" ? value.length : value[Number(key.value)]);
    }
    return known(isObject(value) ? own(value, String(key.value)) : undefined);
  }
  if (key.kind === "known" && key.value === "length") return call("size", [holder], "number");
  const name = key.kind === "known" && (typeof key.value === "string" || typeof key.value === "number")
    ? key.value
    : undefined;
  const text = name === undefined ? `${operandOf(holder)}[${textOf(key)}]` : member(operandOf(holder), name);
  return { kind: "computed", text, mayBeAbsent: true };
}

export function isDefined(term: Data): Data {
  if (term.kind === "known") return known(term.value !== undefined);
  return term.mayBeAbsent ? computed(`has(${term.text})`, "boolean") : known(true);
}

export function not(condition: Data): Data {
  if (condition.kind === "known") return known(!condition.value);
  return computed(`!${operandOf(condition)}`, "boolean");
}

export function allOf(conditions: readonly Data[]): Data {
  if (conditions.some((one) => one.kind === "known" && !one.value)) return known(false);
  const open = conditions.filter((one) => one.kind === "computed");
  const texts = open.map((one) => (/\|\||\?/.test(one.text) ? operandOf(one) : one.text));
  return open.length > 1 ? compound(texts.join(" && "), "boolean") : open.at(0) ?? known(true);
}

export function anyOf(conditions: readonly Data[]): Data {
  if (conditions.some((one) => one.kind === "known" && one.value)) return known(true);
  const open = conditions.filter((one) => one.kind === "computed");
  const texts = open.map((one) => (one.text.includes("?") ? operandOf(one) : one.text));
  return open.length > 1 ? compound(texts.join(" || "), "boolean") : open.at(0) ?? known(false);
}

export function choice(condition: Data, then: Data, otherwise: Data): Data {
  if (condition.kind === "known") return condition.value ? then : otherwise;
  const type = typeOfTerm(then) === typeOfTerm(otherwise) ? typeOfTerm(then) : undefined;
  return compound(`${operandOf(condition)} ? ${operandOf(then)} : ${operandOf(otherwise)}`, type);
}

export function comparison(left: Term, operator: string, right: Term): Computed {
  return compound(`${operandOf(left)} ${operator} ${operandOf(right)}`, "boolean");
}

export function isNeitherNullNorAbsent(term: Data): Data {
  if (term.kind === "known") return known(term.value !== undefined && term.value !== null);
  return allOf([isDefined(term), term.type ? known(true) : comparison(term, "!=", known(null))]);
}

export function truthy(term: Data): Data {
  if (term.kind === "known") return known(Boolean(term.value));
  if (term.type === "boolean") return term;
  if (term.type === "string") return allOf([isDefined(term), comparison(term, "!=", known(""))]);
  if (term.type === "number") return allOf([isDefined(term), comparison(term, "!=", known(0))]);
  // In a list, values of different types may be compared.
  return allOf([isDefined(term), not(compound(`[${term.text}] in [[null], [false], [0], [""]]`, "boolean"))]);
}

export function asString(term: Data): Data {
  if (term.kind === "known") return known(String(term.value));
  return term.type === "string" ? term : call("string", [term], "string");
}

export function asNumber(term: Data): Data {
  if (term.kind === "known") return known(Number(term.value));
  return term.type === "number" ? term : call("double", [term], "number");
}

export function areEqual(left: Data, right: Data): Data {
  if (left.kind === "known" && right.kind === "known") {
    return known(
      left.value === undefined || right.value === undefined
        ? left.value === right.value
        : jsonEquals(left.value, right.value),
    );
  }
  if (left.kind === "known") return areEqual(right, left);
  return right.kind === "known" && right.value === undefined ? not(isDefined(left)) : comparison(left, "==", right);
}

/** `==`, which takes `"1"` for `1`. */
function areAlike(left: Data, right: Data): Data {
  if (left.kind === "known" && right.kind === "computed") return areAlike(right, left);
  if (right.kind === "known" && (right.value === undefined || right.value === null)) {
    return not(isNeitherNullNorAbsent(left));
  }
  const isWord = right.kind === "known" && Number.isNaN(Number(right.value));
  const isSameType = typeOfTerm(left) !== undefined && typeOfTerm(left) === typeOfTerm(right);
  return isWord || isSameType || typeOfTerm(right) === "boolean"
    ? areEqual(left, right)
    : areEqual(asString(left), asString(right));
}

/** `!x == y` reads better as `x != y`. What is absent is unequal too. */
export function negated(condition: Data, ...sides: Data[]): Data {
  const isPlainEquality = condition.kind === "computed" && condition.text.split(" == ").length === 2 &&
    sides.length === 2;
  if (!isPlainEquality || condition.text !== `${sides.map(operandOf).join(" == ")}`) return not(condition);
  return comparison(sides[0], "!=", sides[1]);
}

function sum(left: Data, right: Data): Data {
  const isText = [left, right].some((side) => typeOfTerm(side) === "string");
  const [a, b] = isText ? [left, right].map(asString) : [left, right];
  if (a.kind === "known" && b.kind === "known") {
    return known(isText ? `${a.value}${b.value}` : Number(a.value) + Number(b.value));
  }
  return compound(`${operandOf(a)} + ${operandOf(b)}`, isText ? "string" : typeOfTerm(a) ?? typeOfTerm(b));
}

const NUMERIC: Record<string, (a: number, b: number) => number | boolean> = {
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

export function binary(operator: string, left: Data, right: Data): Data {
  if (operator === "===") return areEqual(left, right);
  if (operator === "==") return areAlike(left, right);
  if (operator === "!==" || operator === "!=") {
    return negated(binary(operator.replace("!", "="), left, right), left, right);
  }
  if (operator === "in") return isDefined(fieldOf(right, left));
  if (operator === "+") return sum(left, right);
  const calculate = own(NUMERIC, operator) ?? giveUp(`the operator ${operator} has no counterpart`);
  const isOrdering = /[<>]/.test(operator);
  const ordersText = isOrdering && [left, right].every((side) => typeOfTerm(side) === "string");
  if (left.kind === "known" && right.kind === "known" && !ordersText) {
    return known(calculate(Number(left.value), Number(right.value)));
  }
  const [a, b] = [left, right].map((side) => (typeOfTerm(side) === "string" && !ordersText ? asNumber(side) : side));
  return compound(`${operandOf(a)} ${operator} ${operandOf(b)}`, isOrdering ? "boolean" : "number");
}

const TYPE_NAMES: Record<string, string> = {
  array: "list",
  object: "map",
  string: "string",
  number: "number",
  boolean: "boolean",
  null: "null",
};

/** `name` is a type as Chai names it. */
export function hasType(term: Data, name: string): Data {
  if (name === "undefined") return not(isDefined(term));
  const ours = own(TYPE_NAMES, name) ?? giveUp(`JSON has no type ${name}`);
  return term.kind === "known" ? known(typeOfTerm(term) === name) : comparison(call("type", [term]), "==", known(ours));
}
