/** The one tree that checks, predicates, `{{…}}` placeholders and templates all parse to. */
import type { Json } from "../core/json.ts";

/** Where a part stands in the text that it was parsed from. */
export interface Located {
  start: number;
  end: number;
}

export type Comparison = "==" | "!=" | "<" | ">" | "<=" | ">=";
export type Arithmetic = "+" | "-" | "*" | "/" | "%";

export const MACROS = ["all", "exists", "exists_one", "filter", "map"] as const;
export type MacroName = typeof MACROS[number];

/** The `+ 7 days` of `{{today + 7 days}}`. */
export interface Offset {
  /** Signed decimal text. */
  amount: string;
  /** Seconds in one unit, if there is a unit. */
  unit?: number;
}

/** Literal runs with placeholders and sections between them. */
export type TextParts = readonly (string | Expression)[];

export type Expression =
  & Located
  & (
    | { kind: "literal"; value: Json }
    | { kind: "name"; name: string }
    /** `a.b` is the same as `a["b"]`. */
    | { kind: "member"; target: Expression; key: Expression }
    | { kind: "has"; target: Expression; key: Expression }
    | { kind: "list"; items: Expression[] }
    | { kind: "map"; entries: { key: Expression; value: Expression }[] }
    | { kind: "not" | "negate"; operand: Expression }
    | { kind: "and" | "or"; operands: Expression[] }
    /** A predicate orders decimal text with numbers, and compares null only with a written `null`. */
    | { kind: "compare"; operator: Comparison | "in"; left: Expression; right: Expression; inPredicate: boolean }
    | { kind: "arithmetic"; operator: Arithmetic; left: Expression; right: Expression }
    | { kind: "choice"; condition: Expression; then: Expression; otherwise: Expression }
    /** `a.f(b)` is the same as `f(a, b)`. */
    | { kind: "call"; name: string; args: Expression[] }
    | { kind: "macro"; name: MacroName; target: Expression; variable: string; body: Expression }
    | { kind: "text"; parts: TextParts }
    /** The forms that only a placeholder has: `{{uuid}}`, `{{random 8}}`, `{{today}}`, `{{name}}`, `{{step.name}}`. */
    | { kind: "uuid" }
    | { kind: "random"; length: number }
    | { kind: "today" | "now" | "unixtime"; offset?: Offset }
    | { kind: "input"; name: string; offset?: Offset }
    | { kind: "output"; step: string; name: string; offset?: Offset }
    /** The forms that only a template has: `{{?a|b}}…{{/a|b}}` and `{{#list}}…{{/list}}`. */
    | { kind: "conditional"; names: string[]; parts: TextParts }
    | { kind: "iteration"; name: string; parts: TextParts }
  );

/** The member of {@link Expression} that has a given kind. */
export type ExpressionOf<Kind extends Expression["kind"]> = Expression & { kind: Kind };

export function placeholdersIn(parts: TextParts): Expression[] {
  return parts.filter((part) => typeof part !== "string");
}

export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "member":
    case "has":
      return [expression.target, expression.key];
    case "list":
      return expression.items;
    case "map":
      return expression.entries.flatMap(({ key, value }) => [key, value]);
    case "not":
    case "negate":
      return [expression.operand];
    case "and":
    case "or":
      return expression.operands;
    case "compare":
    case "arithmetic":
      return [expression.left, expression.right];
    case "choice":
      return [expression.condition, expression.then, expression.otherwise];
    case "call":
      return expression.args;
    case "macro":
      return [expression.target, expression.body];
    case "text":
    case "conditional":
    case "iteration":
      return placeholdersIn(expression.parts);
    default:
      return [];
  }
}

/** An expression and all its parts, each before its own parts. */
export function partsOf(expression: Expression): Expression[] {
  return [expression, ...childrenOf(expression).flatMap(partsOf)];
}

/** The text of a string literal, or nothing for any other expression. */
export function literalText(expression: Expression | undefined): string | undefined {
  return expression?.kind === "literal" && typeof expression.value === "string" ? expression.value : undefined;
}
