/** Turns the values of a document into functions of a scope, noting what is wrong and what each one reads. */
import { collecting, type Diagnostic, error, problem, type Span, warning } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { entryOf, toJson, type YamlNode } from "../../../core/yaml/node.ts";
import { type ExpressionType, SELECTOR } from "../document/shapes.ts";
import type { parseCondition } from "./condition.ts";
import type { Position } from "../../../request/mod.ts";
import { fill } from "./embed.ts";
import type { LANGUAGES, Query } from "./languages.ts";
import { evaluate, type Scope } from "./scope.ts";
import { type Expression, modernSpelling, parseExpression, parseTemplate, readExpression } from "./syntax.ts";
import { resemblesExpression, type Template } from "./syntax.ts";

/** `position` says how to write what is embedded in the value, when the value is text. */
export type Value = (scope: Scope, position?: Position) => Json | undefined;

export interface Use {
  expression: Expression;
  span?: Span;
}

const RUNNABLE = new Set([undefined, "rfc9535", "rfc6901", "xpath-10"]);

export class Compiler {
  /** Every expression compiled so far. */
  readonly uses: Use[] = [];
  /** By their text, since the steps of a long workflow repeat a few conditions. */
  readonly conditions: Map<string, ReturnType<typeof parseCondition>> = new Map();
  #languages?: typeof LANGUAGES;
  #checks: (() => void)[] = [];

  constructor(readonly problems: Diagnostic[]) {}

  error(code: string, message: string, span?: Span, advice?: string): void {
    this.problems.push(error(code, message, span, advice));
  }

  warn(code: string, message: string, span?: Span, advice?: string): void {
    this.problems.push(warning(code, message, span, advice));
  }

  /** A field that must be one expression. */
  expression(text: string, span?: Span): Value {
    const expression = collecting(this.problems, () => parseExpression(text), span);
    return expression ? this.#use(expression, span) : () => undefined;
  }

  #use(expression: Expression, span?: Span): Value {
    this.uses.push({ expression, span });
    return (scope) => evaluate(expression, scope);
  }

  template(text: string, span?: Span): Template {
    const template = collecting(this.problems, () => parseTemplate(text), span) ?? [text];
    for (const part of template) if (typeof part !== "string") this.uses.push({ expression: part, span });
    return template;
  }

  /** A constant, an expression, text that embeds some, a Selector Object, or a structure of these. */
  value(node: YamlNode): Value {
    if (node.kind === "list") {
      const items = node.items.map((item) => this.value(item));
      return (scope) => items.map((item) => item(scope) ?? null);
    }
    if (node.kind === "map") {
      if (SELECTOR_KEYS.every((key) => entryOf(node, key)) && isSelectorType(node)) return this.selector(node);
      const entries = node.entries.map(({ key, value }) => [key.text, this.value(value)] as const);
      return (scope) =>
        Object.fromEntries(entries.map(([key, value]) => [key, value(scope)]).filter(([, item]) => item !== undefined));
    }
    const constant = toJson(node);
    if (typeof constant !== "string" || !constant.includes("$")) return () => constant;
    const expression = readExpression(constant);
    if (expression) return this.#use(expression, node);
    if (resemblesExpression(constant)) {
      const message = `"${constant}" is not a runtime expression, so it is used as text`;
      this.warn("invalid-expression", message, node, modernSpelling(constant));
    }
    const template = this.template(constant, node);
    return (scope, position) => fill(template, scope, position);
  }

  selector(node: YamlNode): Value {
    const problems: Diagnostic[] = [];
    const written = SELECTOR.decode(node, problems, "a selector");
    this.problems.push(
      ...problems.map((p) => p.code === "unknown-value" ? { ...p, code: "invalid-selector-type" } : p),
    );
    if (problems.some((found) => found.severity === "error")) return () => undefined;
    const context = this.expression(written.context, spanOf(written, "context"));
    const query = this.query(written.type, written.selector, spanOf(written, "selector"), spanOf(written, "type"));
    return (scope) => {
      const value = context(scope) ?? null;
      const found = value === null ? [] : query().select(value);
      if (found.length === 0) scope.warn(`the selector ${written.selector} matches nothing`);
      return found.length > 1 ? found : found[0] ?? null;
    };
  }

  /**
   * A query, usable after {@link finish}. With no `text` it is one whose text is known only at run time.
   * A version that cannot run is a warning here and an error when it is used.
   */
  query(kind: ExpressionType, text: string | undefined, span?: Span, typeSpan?: Span): (filled?: string) => Query {
    const { type, version } = kind;
    const refusal = `${version} cannot be run; aat implements ${type === "xpath" ? "xpath-10" : "rfc9535"}`;
    const code = type === "xpath" ? "unsupported-xpath-version" : "invalid-selector-type";
    if (!RUNNABLE.has(version)) this.warn(code, refusal, typeSpan);
    if (type === "xpath" && !version && typeSpan) {
      const advice = "write type: {type: xpath, version: xpath-10}";
      this.warn(code, "a bare xpath type means XPath 3.1, and runs as XPath 1.0", typeSpan, advice);
    }
    let fixed: Query | undefined;
    this.#checks.push(() => {
      if (text === undefined || !RUNNABLE.has(version)) return;
      const found: Diagnostic[] = [];
      fixed = collecting(found, () => this.#languages![type](text), span);
      const [, path, comparison] = /^\$([\w.[\]-]*)(\s*[=!<>]=?.*)$/.exec(text) ?? [];
      const advice = comparison &&
        `JSONPath only selects; to compare, write the simple condition $response.body${path}${comparison}`;
      this.problems.push(...found.map((each) => ({ ...each, advice })));
    });
    return (filled) => {
      if (!RUNNABLE.has(version)) throw problem(code, refusal, { span: typeSpan });
      return fixed ?? this.#languages![type](filled!);
    };
  }

  /** Loads the selector languages, if any is used, and parses the queries. */
  async finish(): Promise<void> {
    if (this.#checks.length > 0) this.#languages = (await import("./languages.ts")).LANGUAGES;
    for (const check of this.#checks.splice(0)) check();
  }
}

const SELECTOR_KEYS = ["context", "selector", "type"];

/** A payload may have keys of these names for reasons of its own. */
function isSelectorType(node: YamlNode): boolean {
  const type = entryOf(node, "type")!.value;
  const name = entryOf(type, "type")?.value ?? type;
  return name.kind === "scalar" && /^(?:jsonpath|jsonpointer|xpath)$/.test(name.text);
}
