/** The grammar of expressions, which is CEL's. */
import { limit, overLimit } from "../core/limits.ts";
import { suggestion } from "../core/suggest.ts";
import { counted, shorten } from "../core/text.ts";
import { FUNCTIONS } from "./functions.ts";
import { Mistake } from "./mistake.ts";
import { numberOf, type Token, tokensOf, unescaped } from "./tokens.ts";
import { type Arithmetic, type Comparison, type Expression, type Located, MACROS, type TextParts } from "./tree.ts";

export interface Dialect {
  /** A predicate's strings have no escapes, and it compares as the tree says. */
  isPredicate: boolean;
  /** Finds the placeholders in a quoted string. Without it, strings are plain text. */
  parseText?(source: string, range: Located): TextParts;
}

const RELATIONS = ["==", "!=", "<", ">", "<=", ">=", "in"];
const WORDS = new Map([["true", true], ["false", false], ["null", null]]);

/** What was probably meant by a token that cannot stand where it does. */
const HINTS = new Map([
  ["=", "compare with =="],
  ["&", "write &&"],
  ["|", "write ||"],
  ["and", "write &&"],
  ["or", "write ||"],
  ["{{", 'a placeholder goes in quotes, as in "{{step.output}}"'],
  ["$", "a path starts with a name such as body, as in body.items[0]"],
  ["contains", "write a.contains(b)"],
  ["matches", "write a.matches(b)"],
  ['"', "the string is never closed"],
  ["'", "the string is never closed"],
]);

export class Parser {
  #tokens: Token[];
  #at = 0;
  #depth = 0;

  constructor(private source: string, private range: Located, private dialect: Dialect) {
    this.#tokens = tokensOf(source, range, !dialect.isPredicate);
  }

  parse(): Expression {
    const expression = this.#choice();
    return this.#next.type === "end" ? expression : this.#expected("an operator or the end");
  }

  get #next(): Token {
    return this.#tokens[this.#at];
  }

  /** From `start` to the end of the last token taken. */
  #since({ start }: Located): Located {
    return { start, end: this.#tokens[this.#at - 1].end };
  }

  #take(text: string): boolean {
    if (this.#next.text !== text) return false;
    this.#at++;
    return true;
  }

  #require(text: string): void {
    if (!this.#take(text)) this.#expected(text);
  }

  #refuse(why: string, at: Located, advice?: string): never {
    const noun = this.dialect.isPredicate ? "predicate" : "expression";
    const text = shorten(this.source.slice(this.range.start, this.range.end).trim(), 200);
    const lead = this.dialect.isPredicate ? "invalid predicate" : "invalid expression syntax:";
    throw new Mistake(`bad-${noun}`, `${lead} "${text}": ${why}`, at, advice);
  }

  #expected(wanted: string): never {
    const token = this.#next;
    const found = token.type === "end" ? "it ends" : `found ${token.text}`;
    const hint = HINTS.get(this.source.startsWith("{{", token.start) ? "{{" : token.text);
    return this.#refuse(`expected ${wanted}, but ${found}`, token, hint);
  }

  /** Counts one more level of the tree. A chain such as `a + b + c` is as deep as it is long. */
  #deepen(): void {
    if (++this.#depth > limit("NESTING")) throw overLimit("NESTING", "the expression");
  }

  #nested(parse: () => Expression): Expression {
    const outer = this.#depth;
    this.#deepen();
    const expression = parse();
    this.#depth = outer;
    return expression;
  }

  #choice(): Expression {
    return this.#nested(() => {
      const condition = this.#logical("or", "||", () => this.#logical("and", "&&", () => this.#relation()));
      if (!this.#take("?")) return condition;
      const then = this.#choice();
      this.#require(":");
      return { kind: "choice", condition, then, otherwise: this.#choice(), ...this.#since(condition) };
    });
  }

  #logical(kind: "and" | "or", sign: string, operand: () => Expression): Expression {
    const first = this.#next;
    const operands = [this.#nested(operand)];
    while (this.#take(sign)) operands.push(this.#nested(operand));
    return operands.length === 1 ? operands[0] : { kind, operands, ...this.#since(first) };
  }

  #relation(): Expression {
    const first = this.#next;
    let left = this.#sum();
    while (RELATIONS.includes(this.#next.text)) {
      const operator = this.#tokens[this.#at++].text as Comparison | "in";
      this.#deepen();
      const right = this.#sum();
      left = { kind: "compare", operator, left, right, inPredicate: this.dialect.isPredicate, ...this.#since(first) };
    }
    return left;
  }

  #sum(): Expression {
    return this.#arithmetic(["+", "-"], () => this.#arithmetic(["*", "/", "%"], () => this.#unary()));
  }

  #arithmetic(operators: readonly Arithmetic[], operand: () => Expression): Expression {
    const first = this.#next;
    let left = operand();
    for (let operator; (operator = operators.find((one) => this.#take(one)));) {
      this.#deepen();
      left = { kind: "arithmetic", operator, left, right: operand(), ...this.#since(first) };
    }
    return left;
  }

  #unary(): Expression {
    const first = this.#next;
    const kind = this.#take("!") ? "not" : this.#take("-") ? "negate" : undefined;
    if (!kind) return this.#members();
    return { kind, operand: this.#nested(() => this.#unary()), ...this.#since(first) };
  }

  /** A value followed by any number of `.field`, `[index]` and `.method(…)`. */
  #members(): Expression {
    const first = this.#next;
    const outer = this.#depth;
    let target = this.#primary();
    for (; this.#next.text === "." || this.#next.text === "["; this.#deepen()) {
      if (this.#take("[")) {
        const key = this.#choice();
        this.#require("]");
        target = { kind: "member", target, key, ...this.#since(first) };
        continue;
      }
      this.#require(".");
      const word = this.#next.type === "word" ? this.#tokens[this.#at++] : this.#expected("a field's name");
      const key: Expression = { kind: "literal", value: word.text, start: word.start, end: word.end };
      target = this.#take("(")
        ? this.#call(word, [target], first)
        : { kind: "member", target, key, ...this.#since(first) };
    }
    this.#depth = outer;
    return target;
  }

  /** The items up to a closing sign, which may follow a last comma. */
  #items<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.#take(closer)) {
      items.push(item());
      if (this.#next.text !== closer && !this.#take(",")) this.#expected(`, or ${closer}`);
    }
    return items;
  }

  /** `receiver` holds the `a` of `a.f(b)`, or nothing. */
  #call(word: Token, receiver: Expression[], first: Located): Expression {
    const name = word.text;
    const args = [...receiver, ...this.#items(")", () => this.#choice())];
    const at = this.#since(first);
    const [subject, variable, body] = args;
    if (name === "has") {
      if (args.length === 1 && subject.kind === "member") return { ...subject, kind: "has", ...at };
      return this.#refuse("has takes one field, as in has(body.id)", at);
    }
    const macro = MACROS.find((one) => one === name);
    if (macro) {
      if (args.length === 3 && variable.kind === "name") {
        return { kind: "macro", name: macro, target: subject, variable: variable.name, body, ...at };
      }
      return this.#refuse(`${name} takes a name and an expression, as in list.${name}(x, x > 0)`, at);
    }
    const known = FUNCTIONS.get(name);
    if (!known) {
      const hint = suggestion(name, [...FUNCTIONS.keys(), ...MACROS, "has"], "functions");
      return this.#refuse(`unknown function "${name}"${hint}`, word, /^len/.test(name) ? "write size" : undefined);
    }
    if (args.length !== known.length) {
      return this.#refuse(`${name} takes ${counted(known.length - receiver.length, "argument")}`, at);
    }
    return { kind: "call", name, args, ...at };
  }

  #primary(): Expression {
    const token = this.#next;
    const { type, text, start, end } = token;
    if (this.#take("(")) {
      const inner = this.#choice();
      this.#require(")");
      return inner;
    }
    if (this.#take("[")) return { kind: "list", items: this.#items("]", () => this.#choice()), ...this.#since(token) };
    if (!this.source.startsWith("{{", start) && this.#take("{")) {
      return { kind: "map", entries: this.#items("}", () => this.#entry()), ...this.#since(token) };
    }
    if (type === "sign" || type === "end") return this.#expected("a value or a name");
    this.#at++;
    if (type === "string") return this.#string(token);
    if (type === "number") return { kind: "literal", value: numberOf(text), start, end };
    if (this.#take("(")) return this.#call(token, [], token);
    const value = WORDS.get(text);
    return value === undefined ? { kind: "name", name: text, start, end } : { kind: "literal", value, start, end };
  }

  #entry(): { key: Expression; value: Expression } {
    const key = this.#choice();
    this.#require(":");
    return { key, value: this.#choice() };
  }

  #string({ text, start, end }: Token): Expression {
    if (/^r/i.test(text)) return { kind: "literal", value: text.slice(2, -1), start, end };
    const { isPredicate, parseText } = this.dialect;
    const read = isPredicate ? (written: string): string => written : unescaped;
    if (!parseText || !text.includes("{{")) return { kind: "literal", value: read(text.slice(1, -1)), start, end };
    const parts = parseText(this.source, { start: start + 1, end: end - 1 });
    return { kind: "text", parts: parts.map((part) => (typeof part === "string" ? read(part) : part)), start, end };
  }
}
