/** Evaluates predicates. Nothing is truthy, and comparing across types is an error rather than false. */
import { compareNumbers, isDecimalText, jsonEquals } from "../../../core/decimal.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, own, typeOf } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { showValue } from "../../../core/text.ts";
import { compareCodePoints } from "../../../query/order.ts";
import { expandText, type Scope } from "./evaluate.ts";
import { type Comparison, parsePredicate, type Predicate } from "./predicate.ts";
import { kindName } from "./values.ts";

function refuse(message: string): never {
  throw problem("predicate-failed", message);
}

/** The value of a dotted name. Dots walk maps only. */
export function fieldOf(data: JsonObject, name: string): Json | undefined {
  let value: Json | undefined = data;
  for (const key of name.split(".")) value = isObject(value) ? own(value, key) : undefined;
  return value;
}

function compare(kind: Comparison, a: Json, b: Json): boolean {
  for (const value of [a, b]) {
    if (value === null) refuse("cannot compare type <nil>: check a null field with a fieldAbsent assertion");
    if (Array.isArray(value) || isObject(value)) refuse(`cannot compare type ${kindName(value)}`);
  }
  const mixed = (): never =>
    refuse(`cannot compare ${kindName(a)} ${showValue(a)} with ${kindName(b)} ${showValue(b)}`);
  if (kind === "==" || kind === "!=") return typeOf(a) === typeOf(b) ? jsonEquals(a, b) === (kind === "==") : mixed();
  if (typeof a === "boolean" || typeof b === "boolean") {
    return refuse(`booleans have no order, so ${kind} cannot compare them`);
  }
  const numeric = (value: Json): boolean => isNumber(value) || isDecimalText(value as string);
  const order = numeric(a) && numeric(b)
    ? compareNumbers(a as string, b as string)
    : typeof a === "string" && typeof b === "string"
    ? compareCodePoints(a, b)
    : mixed();
  return kind === "<" ? order < 0 : kind === ">" ? order > 0 : kind === "<=" ? order <= 0 : order >= 0;
}

export function valueOf(predicate: Predicate, data: JsonObject, scope?: Scope): Json {
  const value = (part: Predicate): Json => valueOf(part, data, scope);
  const truth = (part: Predicate): boolean => {
    const result = value(part);
    return typeof result === "boolean"
      ? result
      : refuse(`${predicate.kind} needs true or false, not ${showValue(result)}`);
  };
  switch (predicate.kind) {
    case "literal":
      return scope && typeof predicate.value === "string" ? expandText(predicate.value, scope) : predicate.value;
    case "name": {
      const { name } = predicate;
      const found = fieldOf(data, name);
      if (found !== undefined) return found;
      const hint = /^(?:null|nil)$/.test(name)
        ? " (use a fieldAbsent assertion)"
        : suggestion(name, Object.keys(data), "fields");
      return refuse(`unknown field "${name}"${hint}`);
    }
    case "list":
      return predicate.parts.map(value);
    case "&&":
      return predicate.parts.every(truth);
    case "||":
      return predicate.parts.some(truth);
    case "!":
      return !truth(predicate.parts[0]);
    case "in": {
      const [item, list] = predicate.parts.map(value);
      if (!Array.isArray(list)) return refuse(`"in" needs a list on its right, not ${showValue(list)}`);
      compare("==", item, item);
      return list.some((candidate) => jsonEquals(item, candidate));
    }
    default:
      return compare(predicate.kind, value(predicate.parts[0]), value(predicate.parts[1]));
  }
}

/** With a `scope`, expressions in quoted strings are evaluated. Throws a `Problem` when there is no answer. */
export function holds(predicate: Predicate | string, data: JsonObject, scope?: Scope): boolean {
  const result = valueOf(typeof predicate === "string" ? parsePredicate(predicate) : predicate, data, scope);
  return typeof result === "boolean" ? result : refuse(`the predicate gives ${showValue(result)}, not true or false`);
}
