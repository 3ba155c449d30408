/** Evaluates `{{…}}` expressions. Only text from project files comes here: what an API sent is never expanded. */
import { localDate } from "../../../core/clock.ts";
import { addNumbers, isDecimalText } from "../../../core/decimal.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isNumber, type Json, mapStrings, numberFromText } from "../../../core/json.ts";
import { checkBuilt } from "../../../core/limits.ts";
import { uniqueText } from "../../../core/random.ts";
import { showValue } from "../../../core/text.ts";
import { DAY_SECONDS, type Expression, type Offset, parseText } from "./expression.ts";
import { kindName, valueText } from "./values.ts";

/** What expressions can read. Each function throws a `Problem` for a name that has no value. */
export interface Scope {
  env(name: string): string;
  input(name: string): Json;
  output(step: string, name: string): Json;
  /** Milliseconds since 1970; the same for a whole step. */
  now(): number;
  generate(kind: string, make: () => string): string;
}

function refuse(message: string): never {
  throw problem("expression-failed", message);
}

function offsetSeconds(offset: Offset | undefined): number {
  return offset ? Number(offset.amount) * offset.unit! : 0;
}

function timestamp(ms: number): string {
  const time = new Date(ms);
  const year = time.getUTCFullYear();
  return year >= 0 && year <= 9999 ? `${time.toISOString().slice(0, 19)}Z` : refuse("the offset leaves the calendar");
}

function movedDate(date: string, offset: Offset | undefined): string {
  return timestamp(Date.parse(date) + offsetSeconds(offset) * 1000).slice(0, 10);
}

function moved(value: Json, offset: Offset | undefined, name: string): Json {
  if (!offset) return value;
  const has = `${name} is ${showValue(value)}`;
  if (!offset.unit) {
    if (isNumber(value)) return numberFromText(addNumbers(value, offset.amount).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1"));
    if (typeof value === "string" && isDecimalText(value)) return addNumbers(value, offset.amount);
    return refuse(`an offset without a unit needs a number, but ${has}`);
  }
  const text = valueText(value);
  if (isNumber(value) && /^-?\d+$/.test(text)) return numberFromText(addNumbers(value, offsetSeconds(offset)));
  if (!/^\d{4}-\d\d-\d\d$/.test(text) || Number.isNaN(Date.parse(text))) {
    return refuse(`an offset with a unit needs Unix seconds or a YYYY-MM-DD date, but ${has}`);
  }
  return offsetSeconds(offset) % DAY_SECONDS === 0
    ? movedDate(text, offset)
    : refuse(`a date moves by whole days: ${has}`);
}

function evaluate(expression: Expression, scope: Scope): Json {
  switch (expression.kind) {
    case "uuid":
      return scope.generate("uuid", () => crypto.randomUUID());
    case "random":
      return scope.generate("random", () => uniqueText(expression.length, 36));
    case "env":
      return scope.env(expression.name);
    case "today":
      return movedDate(scope.generate("today", () => localDate(new Date(scope.now()))), expression.offset);
    case "now":
      return timestamp(scope.now() + offsetSeconds(expression.offset) * 1000);
    case "unixtime":
      return Math.floor(scope.now() / 1000) + offsetSeconds(expression.offset);
    case "input":
      return moved(scope.input(expression.name), expression.offset, expression.name);
    case "output": {
      const name = `${expression.step}.${expression.name}`;
      const value = scope.output(expression.step, expression.name);
      if (typeof value === "object" && !isNumber(value)) {
        refuse(
          `{{${name}}} is ${value === null ? "" : "a "}${kindName(value)}; an expression reads single values only`,
        );
      }
      return moved(value, expression.offset, name);
    }
  }
}

/** Text that is one whole expression keeps the result's type; mixed text becomes a string. */
export function expandText(text: string, scope: Scope): Json {
  if (!text.includes("{{")) return text;
  const values = parseText(text).map((part) => (typeof part === "string" ? part : evaluate(part, scope)));
  if (values.length === 1) return values[0];
  const built = values.reduce<string>((start, value) => start + valueText(value), "");
  checkBuilt(built.length);
  return built;
}

export function expand(value: Json, scope: Scope): Json {
  return mapStrings(value, (text) => expandText(text, scope));
}
