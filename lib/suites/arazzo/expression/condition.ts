/** Simple conditions: `$statusCode == 200 && $response.body.items[0].sku != null`. */
import { compareNumbers, jsonEquals } from "../../../core/decimal.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isNumber, isObject, type Json, mapStrings, numberFromText, own, typeOf } from "../../../core/json.ts";
import { showValue } from "../../../core/text.ts";
import { Cursor } from "../../../query/cursor.ts";
import { compareCodePoints } from "../../../query/order.ts";
import { lookUp, type Scope } from "./scope.ts";
import { type Expression, parseExpression } from "./syntax.ts";

/** `seen` collects the value of each operand that was read, to explain a failure. */
export type Condition = (scope: Scope, seen: Map<string, Json | undefined>) => Json | undefined;

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WHOLE_NUMBER = new RegExp(`^${NUMBER.source}$`);
/** An expression stops at an operator. After `#` it is a pointer, which may hold dots and brackets. */
const EXPRESSION = /\$(?:request|response)\.body(?=\.)|\$[^\s=!<>&|()[#']+(?:#[^\s=!<>&|()]*)?/y;

const fault = (message: string) => problem("condition", message);

export function truth(value: Json | undefined): boolean {
  if (typeof (value ?? false) === "boolean") return value === true;
  throw fault(`a ${typeOf(value!)} is neither true nor false; compare it with something`);
}

/** Negative, zero or positive, or `NaN` for values that differ and have no order. */
function order(a: Json, b: Json, ordering: boolean): number {
  if (a === null || b === null) return a === b ? 0 : NaN;
  if (typeof a === "string" && typeof b === "string") return compareCodePoints(a.toLowerCase(), b.toLowerCase());
  if ((isNumber(a) || typeof a === "string") && (isNumber(b) || typeof b === "string")) {
    const text = [a, b].find((side) => typeof side === "string" && !WHOLE_NUMBER.test(side));
    if (text !== undefined) throw fault(`${showValue(text)} is compared with a number, but is not one`);
    return compareNumbers(a, b);
  }
  if (ordering) throw fault(`a ${typeOf(a)} and a ${typeOf(b)} have no order`);
  const folded = (value: Json) => mapStrings(value, (text) => text.toLowerCase());
  return jsonEquals(folded(a), folded(b)) ? 0 : NaN;
}

const COMPARISONS: Record<string, (order: number) => boolean> = {
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

function member(value: Json | undefined, accessor: string): Json | undefined {
  if (value === undefined) return undefined;
  if (accessor[0] === "[" && Array.isArray(value)) return value[Number(accessor.slice(1, -1))];
  if (accessor[0] === "." && isObject(value)) return own(value, accessor.slice(1));
  throw fault(`${accessor} cannot be read from a value of type ${typeOf(value)}`);
}

/** Advice for what other condition languages, and arazzo-cli before 0.8, allow here. */
const HABITS: [RegExp, string][] = [
  [/"([^"]*)"/y, "strings take single quotes: write '$1'"],
  [/(contains|matches)\b/y, '"$1" is not an operator; write a criterion with "type: regex" and a context'],
  [/in\b/y, '"in" is not an operator; join == comparisons with ||'],
  [/[.[][#*?]/y, 'filters, wildcards and lengths need a criterion with "type: jsonpath" and a context'],
  [/[=!]=|[<>]/y, "comparisons do not chain; join them with &&"],
  [/=/y, "write == to compare"],
];

class Parser extends Cursor {
  readonly expressions: Expression[] = [];

  unexpected(what: string): Error {
    const start = this.at;
    for (const [pattern, advice] of HABITS) {
      const found = this.match(pattern);
      this.at = start;
      pattern.lastIndex = 0;
      if (found) return this.fail(found.replace(pattern, advice));
    }
    return this.expected(what);
  }

  #reference(text: string): Condition {
    const start = this.at - text.length;
    const expression = parseExpression(text);
    this.expressions.push(expression);
    const accessors: string[] = [];
    for (let next; (next = this.match(/\.[\p{L}\p{N}_@$-]+|\[\d+\]/uy));) accessors.push(next);
    const written = this.text.slice(start, this.at);
    return (scope, seen) => {
      const value = accessors.reduce(member, lookUp(expression, scope));
      seen.set(written, value);
      return value;
    };
  }

  #operand(): Condition {
    this.space();
    if (this.eat("!")) {
      const inner = this.nested(() => this.#operand());
      return (scope, seen) => !truth(inner(scope, seen));
    }
    if (this.eat("(")) {
      const inner = this.nested(() => this.either());
      if (!this.eat(")")) throw this.unexpected('")"');
      return inner;
    }
    const reference = this.match(EXPRESSION);
    if (reference) return this.#reference(reference);
    const quoted = this.match(/'(?:[^']|'')*'/y);
    const literal = quoted ?? this.match(NUMBER) ?? this.match(/(?:true|false|null)\b/y);
    if (literal === undefined) throw this.unexpected("a runtime expression, a number, a 'string', true, false or null");
    const value = quoted?.slice(1, -1).replaceAll("''", "'") ??
      (/^[tfn]/.test(literal) ? JSON.parse(literal) : numberFromText(literal));
    return () => value;
  }

  #comparison(): Condition {
    const left = this.#operand();
    this.space();
    const operator = this.match(/[=!]=|[<>]=?/y);
    if (!operator) return left;
    const right = this.#operand();
    const holds = COMPARISONS[operator];
    const ordering = /[<>]/.test(operator);
    return (scope, seen) => holds(order(left(scope, seen) ?? null, right(scope, seen) ?? null, ordering));
  }

  #joined(operator: string, quantifier: "some" | "every", part: () => Condition): Condition {
    const parts = [part()];
    while (this.space(), this.eat(operator)) parts.push(part());
    return parts.length === 1 ? parts[0] : (scope, seen) => parts[quantifier]((each) => truth(each(scope, seen)));
  }

  either(): Condition {
    return this.#joined("||", "some", () => this.#joined("&&", "every", () => this.#comparison()));
  }
}

export function parseCondition(text: string): { condition: Condition; expressions: Expression[] } {
  const parser = new Parser(text, "condition", "invalid-expression");
  const condition = parser.either();
  if (!parser.done) throw parser.unexpected("an operator or the end");
  return { condition, expressions: parser.expressions };
}
