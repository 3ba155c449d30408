/** Turns the values of a document into functions of a scope, noting what is wrong and what each one reads. */
import {
  collecting,
  type Diagnostic,
  error,
  hasErrors,
  problem,
  type Span,
  warning,
} from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { entryOf, toJson, type YamlNode } from "../../../core/yaml/node.ts";
import type { Position } from "../../../request/mod.ts";
import { type ExpressionType, SELECTOR } from "../format/shapes.ts";
import type { ParsedCondition } from "./condition.ts";
import { fromGoessnerDraft } from "./jsonpath.ts";
import type { Query } from "./languages.ts";
import { evaluate, lookUp, type Scope } from "./scope.ts";
import { type Expression, notAnExpression, parseExpression, readExpression, resemblesExpression } from "./syntax.ts";
import { fill, parseTemplate, type Template } from "./template.ts";

/** `position` says how to write what is embedded in the value, when the value is text. */
export type Value = (scope: Scope, position?: Position) => Json | undefined;

export interface Use {
  expression: Expression;
  span?: Span;
}

const GOESSNER_DRAFT = "draft-goessner-dispatch-jsonpath-00";
const RUNNABLE_VERSIONS = new Set([undefined, "rfc9535", GOESSNER_DRAFT, "rfc6901", "xpath-10"]);

/** A payload may have keys of these names for reasons of its own, so the type must name a language too. */
function isSelector(node: YamlNode): boolean {
  const type = entryOf(node, "type")?.value;
  const name = entryOf(type, "type")?.value ?? type;
  if (!entryOf(node, "context") || !entryOf(node, "selector") || name?.kind !== "scalar") return false;
  return /^(?:jsonpath|jsonpointer|xpath)$/.test(name.text);
}

export class Compiler {
  /** Every expression compiled so far. */
  readonly uses: Use[] = [];
  /** By their text, since the steps of a long workflow repeat a few conditions. */
  readonly conditions: Map<string, ParsedCondition> = new Map();
  /** The query languages are loaded only for a document that uses one, so its queries are parsed at the end. */
  #awaitingLanguages: ((languages: typeof import("./languages.ts").LANGUAGES) => void)[] = [];

  constructor(readonly problems: Diagnostic[]) {}

  error(code: string, message: string, span?: Span, advice?: string): void {
    this.problems.push(error(code, message, span, advice));
  }

  warn(code: string, message: string, span?: Span, advice?: string): void {
    this.problems.push(warning(code, message, span, advice));
  }

  /** Reports a spelling that runs, though the specification does not allow it. */
  warnLoose(written: string, standard: string, span?: Span, code: string = "invalid-expression"): void {
    this.warn(code, `${written} is not standard Arazzo; write ${standard}`, span);
  }

  noteUse(expression: Expression, span?: Span): void {
    this.uses.push({ expression, span });
    if (expression.standardSpelling) this.warnLoose(expression.text, expression.standardSpelling, span);
  }

  /** A field that must be one expression. */
  expression(text: string, span?: Span): Value {
    const expression = collecting(this.problems, () => parseExpression(text), span);
    if (!expression) return () => undefined;
    this.noteUse(expression, span);
    return (scope) => evaluate(expression, scope);
  }

  template(text: string, span?: Span, bracedOnly?: boolean): Template {
    const template = collecting(this.problems, () => parseTemplate(text, bracedOnly), span) ?? [text];
    for (const part of template) if (typeof part !== "string") this.noteUse(part, span);
    return template;
  }

  /** A constant, an expression, text that embeds some, a Selector Object, or a structure of these. */
  value(node: YamlNode): Value {
    if (node.kind === "list") return this.#list(node.items);
    if (node.kind === "map") {
      if (isSelector(node)) return this.selector(node);
      const entries = node.entries.map(({ key, value }) => ({ key: key.text, read: this.value(value) }));
      return (scope) => {
        const all = entries.map(({ key, read }) => [key, read(scope)]);
        return Object.fromEntries(all.filter(([, item]) => item !== undefined));
      };
    }
    const constant = toJson(node);
    return typeof constant === "string" && constant.includes("$") ? this.#text(constant, node) : () => constant;
  }

  /** A list cannot leave an item out without moving the others, so each needs a value. */
  #list(nodes: readonly YamlNode[]): Value {
    const items = nodes.map((node) => ({ node, read: this.value(node) }));
    return (scope) =>
      items.map(({ node, read }) => {
        const item = read(scope);
        if (item !== undefined || scope.isDryRun) return item ?? null;
        const written = node.kind === "scalar" ? node.text : "a selector";
        throw problem("unresolved-request-value", `${written} has no value, and a list cannot leave it out`, {
          span: node,
        });
      });
  }

  #text(text: string, span: Span): Value {
    if (readExpression(text)) return this.expression(text, span);
    const template = this.template(text, span);
    if (template.length === 1 && resemblesExpression(text)) {
      // One word is surely a slip. With spaces it may be a sentence that happens to start so.
      const { code, message } = notAnExpression(text);
      if (/\s/.test(text)) this.warn(code, `"${text}" is not a runtime expression, so it is used as text`, span);
      else this.error(code, message, span);
    }
    const [before, only, after] = template;
    const isOneExpression = template.length === 3 && before === "" && after === "" && typeof only !== "string";
    return (scope, position) => {
      const isAbsent = isOneExpression && lookUp(only, scope) === undefined;
      return isAbsent ? evaluate(only, scope) : fill(template, scope, position);
    };
  }

  selector(node: YamlNode): Value {
    const found: Diagnostic[] = [];
    const written = SELECTOR.decode(node, found, "a selector");
    this.problems.push(...found);
    if (hasErrors(found)) return () => undefined;
    const context = this.expression(written.context, spanOf(written, "context"));
    return this.selection(
      context,
      written.type,
      written.selector,
      spanOf(written, "selector"),
      spanOf(written, "type"),
    );
  }

  /** One match gives its value, several a list, and none no value. */
  selection(context: Value, type: ExpressionType, text: string, span?: Span, typeSpan?: Span): Value {
    const queryOf = this.query(type, text, span, typeSpan);
    return (scope) => {
      const value = context(scope) ?? null;
      const found = value === null ? [] : queryOf(text).select(value);
      if (found.length === 0) scope.noteAbsent(`the selector ${text} matches nothing`);
      return found.length > 1 ? found : found[0];
    };
  }

  /**
   * Gives the parser of a query language, which works after {@link finish}. `fixedText` is checked then, and parsed
   * only once. A version that cannot run is a warning here, and an error when it is used.
   */
  query(kind: ExpressionType, fixedText: string | undefined, span?: Span, typeSpan?: Span): (text: string) => Query {
    const { type, version } = kind;
    const refusal = `${version} cannot be run; aat implements xpath-10`;
    const code = "unsupported-xpath-version";
    let parse = (_text: string): Query => {
      throw problem(code, refusal, { span: typeSpan });
    };
    let fixed: Query | undefined;
    if (!RUNNABLE_VERSIONS.has(version)) this.warn(code, refusal, typeSpan);
    else {
      this.#awaitingLanguages.push((languages) => {
        parse = (text) => languages[type](version === GOESSNER_DRAFT ? fromGoessnerDraft(text) : text);
        if (fixedText !== undefined) fixed = collecting(this.problems, () => parse(fixedText), span);
      });
    }
    if (type === "xpath" && !version && typeSpan) {
      const advice = "write type: {type: xpath, version: xpath-10}";
      this.warn(code, "a bare xpath type means XPath 3.1, and runs as XPath 1.0", typeSpan, advice);
    }
    return (text) => fixed ?? parse(text);
  }

  /** Loads the query languages, if any is used, and parses the queries. */
  async finish(): Promise<void> {
    if (this.#awaitingLanguages.length === 0) return;
    const { LANGUAGES } = await import("./languages.ts");
    for (const prepare of this.#awaitingLanguages.splice(0)) prepare(LANGUAGES);
  }
}
