/** Parses simple conditions: `$statusCode == 200 && $response.body.items[0].sku != null`. */
import { Problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, numberFromText, own, typeOf } from "../../../core/json.ts";
import { Cursor } from "../../../query/cursor.ts";
import { ABSENT_OPERAND, compare, conditionFault, NUMBER, truth } from "./comparison.ts";
import { lookUp, type Scope } from "./scope.ts";
import { type Expression, parseExpression } from "./syntax.ts";
import { fill, parseTemplate } from "./template.ts";

/** One evaluation of a condition. */
export interface Reading {
  scope: Scope;
  /** See `ComparisonRules`. */
  isLenient?: boolean;
  /** Collects the value of each operand that was read, to explain a failure. */
  seen?: Map<string, Json | undefined>;
}

export type Condition = (reading: Reading) => Json | undefined;

export interface ParsedCondition {
  condition: Condition;
  expressions: Expression[];
  /** What the specification does not allow, each with what to write instead. */
  looseSpellings: { written: string; standard: string }[];
}

/** An expression stops at an operator. After `#` it is a pointer, which may hold dots and brackets. */
const EXPRESSION = /\$(?:request|response)\.body(?=\.)|\$[^\s=!<>&|()[#'"}]+(?:#[^\s=!<>&|()}]*)?/y;
const ACCESSOR = /\.[\p{L}\p{N}_@$-]+|\[\d+\]/uy;

/** Advice for what other condition languages, and arazzo-cli before 0.8, allow here. */
const HABITS: [RegExp, string][] = [
  [/(contains|matches)\b/y, '"$1" is not an operator; write a criterion with "type: regex" and a context'],
  [/in\b/y, '"in" is not an operator; join == comparisons with ||'],
  [/[.[][#*?]/y, 'filters, wildcards and lengths need a criterion with "type: jsonpath" and a context'],
  [/[=!]=|[<>]/y, "comparisons do not chain; join them with &&"],
  [/=/y, "write == to compare"],
];

function member(value: Json | undefined, accessor: string, scope: Scope): Json | undefined {
  if (value === undefined) return undefined;
  if (accessor[0] === "[" && Array.isArray(value)) return value[Number(accessor.slice(1, -1))];
  if (accessor[0] === "." && isObject(value)) return own(value, accessor.slice(1));
  if (accessor === ".length" && (Array.isArray(value) || typeof value === "string")) {
    scope.warn(".length is not standard Arazzo; a jsonpath criterion has length()");
    return [...value].length;
  }
  throw conditionFault(`${accessor} cannot be read from a value of type ${typeOf(value)}`);
}

/** True if any part is. Only if none is does an absent operand in one of them count as a fault. */
function anyHolds(parts: readonly Condition[], reading: Reading): boolean {
  let absence: Problem | undefined;
  for (const part of parts) {
    try {
      if (truth(part(reading))) return true;
    } catch (thrown) {
      if (!(thrown instanceof Problem) || thrown.code !== ABSENT_OPERAND) throw thrown;
      absence ??= thrown;
    }
  }
  if (absence) throw absence;
  return false;
}

export class ConditionParser extends Cursor {
  protected ignoresCase = true;
  readonly #expressions: Expression[] = [];
  readonly #looseSpellings: ParsedCondition["looseSpellings"] = [];

  constructor(text: string) {
    super(text, "condition", "invalid-expression");
  }

  parse(): ParsedCondition {
    const condition = this.#disjunction();
    if (!this.done) throw this.#unexpected("an operator or the end");
    return { condition, expressions: this.#expressions, looseSpellings: this.#looseSpellings };
  }

  /** Takes an operand that reads a value, if one is next. */
  protected reference(): Condition | undefined {
    const isBraced = this.sees("{$") && this.eat("{");
    const text = this.match(EXPRESSION);
    if (text === undefined) return undefined;
    const expression = parseExpression(text);
    this.#expressions.push(expression);
    const accessors: string[] = [];
    for (let next = this.match(ACCESSOR); next; next = this.match(ACCESSOR)) accessors.push(next);
    if (isBraced) {
      this.expect("}");
      const standard = text + accessors.join("");
      this.#looseSpellings.push({ written: `{${standard}}`, standard });
    }
    return ({ scope }) =>
      accessors.reduce((value, accessor) => member(value, accessor, scope), lookUp(expression, scope));
  }

  #unexpected(what: string): Problem {
    for (const [pattern, advice] of HABITS) {
      pattern.lastIndex = this.at;
      const found = pattern.exec(this.text);
      if (found) return this.fail(advice.replace("$1", found[1]));
    }
    return this.expected(what);
  }

  /** Takes an operator, in its standard spelling or the loose one. */
  #takes(standard: string, loose: RegExp): boolean {
    this.space();
    const written = this.match(loose);
    if (written) this.#looseSpellings.push({ written, standard });
    return written !== undefined || this.eat(standard);
  }

  #string(): Condition | undefined {
    const single = this.match(/'(?:[^']|'')*'/y);
    const double = single === undefined ? this.match(/"(?:[^"\\]|\\.)*"/y) : undefined;
    const text = single?.slice(1, -1).replaceAll("''", "'") ?? double?.slice(1, -1).replace(/\\(["\\])/g, "$1");
    if (text === undefined) return undefined;
    if (double) this.#looseSpellings.push({ written: double, standard: `'${text.replaceAll("'", "''")}'` });
    // Only a string that is one whole expression evidently means its value. Any other is the text that it spells.
    const template = /^\{\$[^{}]*\}$/.test(text) ? parseTemplate(text, true) : [text];
    for (const part of template.filter((each) => typeof each !== "string")) {
      this.#expressions.push(part);
      this.#looseSpellings.push({ written: `'{${part.text}}'`, standard: part.text });
    }
    return template.length === 1 ? () => text : ({ scope }) => fill(template, scope);
  }

  #constant(): Condition | undefined {
    const number = this.match(NUMBER);
    const word = number === undefined ? this.match(/(?:true|false|null)\b/y) : undefined;
    const value: Json | undefined = number === undefined ? word && JSON.parse(word) : numberFromText(number);
    return value === undefined ? undefined : () => value;
  }

  #operand(): Condition {
    this.space();
    if (this.eat("!")) {
      const inner = this.nested(() => this.#operand());
      return (reading) => !truth(inner(reading));
    }
    if (this.eat("(")) {
      const inner = this.nested(() => this.#disjunction());
      if (!this.eat(")")) throw this.#unexpected('")"');
      return inner;
    }
    const start = this.at;
    const reference = this.reference();
    if (reference) {
      const written = this.text.slice(start, this.at);
      return (reading) => {
        const value = reference(reading);
        reading.seen?.set(written, value);
        return value;
      };
    }
    const literal = this.#string() ?? this.#constant();
    if (!literal) throw this.#unexpected("a runtime expression, a number, a 'string', true, false or null");
    return literal;
  }

  #operandWithText(): { text: string; read: Condition } {
    const start = this.at;
    const read = this.#operand();
    return { text: this.text.slice(start, this.at).trim(), read };
  }

  #comparison(): Condition {
    const left = this.#operandWithText();
    const operator = this.#takes("==", /===/y) ? "==" : this.#takes("!=", /!==/y) ? "!=" : this.match(/[<>]=?/y);
    if (!operator) return left.read;
    const right = this.#operandWithText();
    const { ignoresCase } = this;
    return (reading) => {
      const first = { text: left.text, value: left.read(reading) };
      const second = { text: right.text, value: right.read(reading) };
      return compare(first, operator, second, { ignoresCase, isLenient: reading.isLenient === true });
    };
  }

  #conjunction(): Condition {
    const parts = [this.#comparison()];
    while (this.#takes("&&", /and\b/iy)) parts.push(this.#comparison());
    return parts.length === 1 ? parts[0] : (reading) => parts.every((part) => truth(part(reading)));
  }

  #disjunction(): Condition {
    const parts = [this.#conjunction()];
    while (this.#takes("||", /or\b/iy)) parts.push(this.#conjunction());
    return parts.length === 1 ? parts[0] : (reading) => anyHolds(parts, reading);
  }
}

export function parseCondition(text: string): ParsedCondition {
  return new ConditionParser(text).parse();
}
