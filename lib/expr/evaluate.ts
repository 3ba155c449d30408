/** The one evaluator. Only text from project files comes here: what an API sent is never read as an expression. */
import { localDate } from "../core/clock.ts";
import { isDecimalText } from "../core/decimal.ts";
import { Problem, problem } from "../core/diagnostic.ts";
import { isNumber, type Json, mapStrings, own, toDouble } from "../core/json.ts";
import { checkBuilt, limit, overLimit } from "../core/limits.ts";
import { uniqueText } from "../core/random.ts";
import { suggestion } from "../core/suggest.ts";
import { counted } from "../core/text.ts";
import { type Caller, FUNCTIONS } from "./functions.ts";
import { movedDate, movedTime, movedValue, offsetSeconds } from "./offsets.ts";
import { arithmetic, compare, isIn, keyText } from "./operators.ts";
import { parseText } from "./parse.ts";
import type { Context, Scope } from "./scope.ts";
import type { Expression, ExpressionOf } from "./tree.ts";
import { describe, describeTyped, isMap, kindName, Namespace, refuse, toJson, TYPE_NAMES } from "./values.ts";
import { type Value, valueText } from "./values.ts";

/** What an evaluation saw, for explaining a failed check. */
export interface Trace {
  /** The last value of each part. */
  values: Map<Expression, Value>;
  notes: string[];
}

/** The entry of a map or the item of a list, if it is there. */
export function memberOf(target: Value, key: Value): Value | undefined {
  if (target instanceof Namespace) return target.get(keyText(key));
  if (isMap(target)) return own(target, keyText(key));
  if (!Array.isArray(target)) return undefined;
  return isNumber(key) ? target[toDouble(key)] : undefined;
}

/** The code is `absent`, by which a caller that may leave a value out tells this from other failures. */
export function absence(target: Value, key: Value): Problem {
  if (target instanceof Namespace && target.whyMissing) {
    return problem("unset-variable", target.whyMissing(keyText(key)));
  }
  let why = `${describeTyped(target)} has no field ${describe(key)}`;
  if (Array.isArray(target) && isNumber(key)) {
    why = `index ${key} is out of range for ${counted(target.length, "item")}`;
  } else if (Array.isArray(target) && key === "length") why += " (write size(…))";
  else if (target instanceof Namespace || isMap(target)) {
    const keys = target instanceof Namespace ? target.keys() : Object.keys(target);
    why = `unknown field ${describe(key)}${suggestion(keyText(key), keys, "fields")}`;
  }
  return problem("absent", why);
}

/** In a predicate, text such as `"19.99"` is ordered with numbers. */
function asNumberText(value: Value, other: Value): Value {
  return isNumber(value) && typeof other === "string" && isDecimalText(other) ? valueText(value) : value;
}

/** The value of a path such as `body.items[7].id`, if the scope has a quick way to it. */
function shortcutFor(expression: Expression, scope: Scope): Value | undefined {
  const keys: string[] = [];
  let part = expression;
  for (; part.kind === "member" && part.key.kind === "literal"; part = part.target) {
    const { value } = part.key;
    // A shortcut would take `["0"]` for an index.
    const isName = typeof value === "string" && !/^\d+$/.test(value);
    if (!isName && typeof value !== "number") return undefined;
    keys.unshift(String(value));
  }
  return part.kind === "name" ? scope.shortcut?.(part.name, keys) : undefined;
}

class Evaluation implements Caller {
  #stepsLeft = limit("EXPRESSION_STEPS");

  constructor(private running: Context | undefined, private trace?: Trace) {}

  context(): Context {
    return this.running ?? refuse("placeholders and files cannot be read here");
  }

  note(text: string): void {
    this.trace?.notes.push(text);
  }

  value(expression: Expression, scope: Scope): Value {
    const value = this.#compute(expression, scope);
    this.#spend(1);
    this.trace?.values.set(expression, value);
    return value;
  }

  truth(expression: Expression, scope: Scope): boolean {
    const value = this.value(expression, scope);
    return typeof value === "boolean" ? value : refuse(`expected true or false, got ${describe(value)}`);
  }

  #spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw overLimit("EXPRESSION_STEPS", "the expression");
  }

  /** Values that an operator or a function may walk whole count by their size. */
  #operands(parts: readonly Expression[], scope: Scope): Value[] {
    const values = parts.map((part) => this.value(part, scope));
    for (const value of values) {
      if (Array.isArray(value)) this.#spend(value.length >> 3);
      else if (typeof value === "string") this.#spend(value.length >> 7);
    }
    return values;
  }

  #compute(expression: Expression, scope: Scope): Value {
    const json = (part: Expression): Json => toJson(this.value(part, scope));
    switch (expression.kind) {
      case "literal":
        return expression.value;
      case "name":
        return this.#named(expression.name, scope);
      case "member": {
        const quick = shortcutFor(expression, scope);
        if (quick !== undefined) return quick;
        const target = this.value(expression.target, scope);
        const key = this.value(expression.key, scope);
        const found = memberOf(target, key);
        if (found === undefined) throw absence(target, key);
        return found;
      }
      case "has": {
        const target = this.value(expression.target, scope);
        const key = this.value(expression.key, scope);
        const holdsKeys = Array.isArray(target) ? isNumber(key) : kindName(target) === "map";
        if (!holdsKeys) refuse(`has needs a map, not ${describeTyped(target)}`);
        return memberOf(target, key) !== undefined;
      }
      case "list":
        return expression.items.map(json);
      case "map":
        return Object.fromEntries(expression.entries.map(({ key, value }) => [keyText(json(key)), json(value)]));
      case "not":
        return !this.truth(expression.operand, scope);
      case "negate":
        return arithmetic("-", 0, this.value(expression.operand, scope));
      case "and":
        return expression.operands.every((operand) => this.truth(operand, scope));
      case "or":
        return expression.operands.some((operand) => this.truth(operand, scope));
      case "compare":
        return this.#compare(expression, scope);
      case "arithmetic": {
        const [left, right] = this.#operands([expression.left, expression.right], scope);
        return arithmetic(expression.operator, left, right);
      }
      case "choice":
        return this.value(this.truth(expression.condition, scope) ? expression.then : expression.otherwise, scope);
      case "call": {
        const called = FUNCTIONS.get(expression.name) ?? refuse(`unknown function "${expression.name}"`);
        return called.apply(this, this.#operands(expression.args, scope));
      }
      case "macro":
        return this.#macro(expression, scope);
      case "text":
        return this.#text(expression);
      default:
        return this.#shortForm(expression, scope);
    }
  }

  #named(name: string, scope: Scope): Value {
    const found = scope.lookup(name);
    if (found !== undefined) return found;
    const type = TYPE_NAMES.get(name);
    if (type) return type;
    throw problem("absent", `unknown field "${name}"${suggestion(name, scope.names(), "fields")}`);
  }

  #compare(expression: ExpressionOf<"compare">, scope: Scope): boolean {
    const { operator, inPredicate } = expression;
    const sides = [expression.left, expression.right];
    const [left, right] = this.#operands(sides, scope);
    const writesNull = sides.some((side) => side.kind === "literal" && side.value === null);
    if (inPredicate && !writesNull && (left === null || right === null)) {
      refuse("cannot compare type <nil>: test for it with == null, or with a fieldAbsent assertion");
    }
    if (operator === "in") return isIn(left, right);
    if (!inPredicate || operator === "==" || operator === "!=") return compare(operator, left, right);
    if (typeof left === "boolean" && typeof right === "boolean") refuse("booleans have no order");
    return compare(operator, asNumberText(left, right), asNumberText(right, left));
  }

  #macro({ name, target, variable, body }: ExpressionOf<"macro">, scope: Scope): Value {
    const whole = toJson(this.value(target, scope));
    const items = isMap(whole) ? Object.keys(whole) : whole;
    if (!Array.isArray(items)) return refuse(`${name} needs a list or a map, not ${describeTyped(whole)}`);
    const scopeOf = (item: Json): Scope => ({
      lookup: (wanted) => (wanted === variable ? item : scope.lookup(wanted)),
      names: () => [variable, ...scope.names()],
    });
    const holds = (item: Json): boolean => this.truth(body, scopeOf(item));
    if (name === "map") return items.map((item) => toJson(this.value(body, scopeOf(item))));
    if (name === "filter") return items.filter(holds);
    if (name === "exists_one") return items.filter(holds).length === 1;
    // One item settles `all` or `exists`, even if another could not be judged.
    const settling = name === "exists";
    let unjudged: Problem | undefined;
    for (const item of items) {
      try {
        if (holds(item) === settling) return settling;
      } catch (thrown) {
        if (!(thrown instanceof Problem) || thrown.code === "over-limit") throw thrown;
        this.#spend(100);
        unjudged ??= thrown;
      }
    }
    if (unjudged) throw unjudged;
    return !settling;
  }

  /** Text that is one whole placeholder keeps the value's type. Mixed text becomes a string. */
  #text({ parts }: ExpressionOf<"text">): Value {
    const scope = placeholderScope(this.context());
    const values = parts.map((part) => (typeof part === "string" ? part : this.value(part, scope)));
    if (values.length === 1) return values[0];
    let built = "";
    for (const [index, value] of values.entries()) {
      const part = parts[index];
      const isSingle = value !== null && !["list", "map"].includes(kindName(value));
      if (!isSingle && typeof part !== "string" && part.kind !== "input") {
        const label = part.kind === "output" ? `{{${part.step}.${part.name}}}` : "a placeholder";
        refuse(`${label} is ${value === null ? "null" : `a ${kindName(value)}`}; text takes single values only`);
      }
      built += valueText(toJson(value));
      checkBuilt(built.length);
    }
    return built;
  }

  #shortForm(expression: Expression, scope: Scope): Value {
    switch (expression.kind) {
      case "uuid":
        return this.context().generate("uuid", () => crypto.randomUUID());
      case "random":
        return this.context().generate("random", () => uniqueText(expression.length, 36));
      case "today": {
        const context = this.context();
        return movedDate(context.generate("today", () => localDate(new Date(context.now()))), expression.offset);
      }
      case "now":
        return movedTime(this.context().now(), expression.offset);
      case "unixtime":
        return Math.floor(this.context().now() / 1000) + offsetSeconds(expression.offset);
      case "input": {
        const { name, offset } = expression;
        const value = scope.lookup(name);
        if (value !== undefined) return offset ? movedValue(toJson(value), offset, name) : value;
        throw problem("absent", `{{${name}}}: the step has no value for that input${suggestion(name, scope.names())}`);
      }
      case "output": {
        const { step, name, offset } = expression;
        const value = this.context().output(step, name);
        return offset ? movedValue(toJson(value), offset, `${step}.${name}`) : value;
      }
      default:
        return refuse("a block belongs in a template");
    }
  }
}

/** In a placeholder, the step's inputs go by their bare names. */
export function placeholderScope(context: Context): Scope {
  return {
    lookup(name) {
      const input = context.input(name);
      return input === undefined ? context.lookup(name) : input;
    },
    names: () => context.names(),
  };
}

/** Throws a `Problem` when there is no answer. Without a `context`, placeholders and files cannot be read. */
export function evaluate(expression: Expression, scope: Scope, context?: Context): Json {
  return toJson(new Evaluation(context).value(expression, scope));
}

export function holds(expression: Expression, scope: Scope, context?: Context, trace?: Trace): boolean {
  return new Evaluation(context, trace).truth(expression, scope);
}

/** A value with the placeholders in its strings filled in, at any depth. */
export function expand(value: Json, context: Context): Json {
  return mapStrings(value, (text) => (text.includes("{{") ? evaluate(parseText(text), context, context) : text));
}
