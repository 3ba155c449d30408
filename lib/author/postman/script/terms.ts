/** What a piece of a script stands for, as far as that can be told without running it. */
import type { Function as FunctionNode } from "acorn";
import { type Json, type JsonType, typeOf } from "../../../core/json.ts";
import { literalExpression } from "../../inline/text.ts";

/** A value that is the same on every run. */
export interface Known {
  kind: "known";
  value: Json | undefined;
}

/** A value that an expression of the plan gives. */
export interface Computed {
  kind: "computed";
  text: string;
  type?: JsonType;
  /** It has an operator outermost, so it needs parentheses inside another expression. */
  isCompound?: boolean;
  /** It reads a field that may be absent. */
  mayBeAbsent?: boolean;
  /** For a variable of a Postman file: the value that it has there. */
  recorded?: string;
}

export type Data = Known | Computed;

/** A `pm.expect(…)` with the words that have followed it, such as `not`. */
export interface Expectation {
  kind: "expectation";
  subject: Term;
  words: string[];
}

export type Term =
  | Data
  | Expectation
  | { kind: "pattern"; source: string }
  /** A part of Postman's API or of JavaScript's, such as `pm.response.headers`. */
  | { kind: "api"; path: string }
  | { kind: "function"; node: FunctionNode }
  /** The counter of a loop over `list`. It only serves to read `item`. */
  | { kind: "index"; list: string; item: Computed }
  /** A local variable whose value could not be translated. That matters only if it is read. */
  | { kind: "unknown"; why: string };

/** Its message says what cannot be translated. */
export class Untranslatable extends Error {}

export function giveUp(why: string): never {
  throw new Untranslatable(why);
}

export function known(value: Json | undefined): Known {
  return { kind: "known", value };
}

export function computed(text: string, type?: JsonType): Computed {
  return { kind: "computed", text, type };
}

export function compound(text: string, type?: JsonType): Computed {
  return { kind: "computed", text, type, isCompound: true };
}

export function dataOf(term: Term | undefined = known(undefined)): Data {
  if (term.kind === "known" || term.kind === "computed") return term;
  if (term.kind === "unknown") giveUp(term.why);
  return giveUp(term.kind === "api" ? `${term.path} has no counterpart` : `a ${term.kind} is used as a value`);
}

export function typeOfTerm(term: Data): JsonType | undefined {
  if (term.kind === "computed") return term.type;
  return term.value === undefined ? undefined : typeOf(term.value);
}

export function textOf(term: Term | undefined): string {
  const data = dataOf(term);
  if (data.kind === "computed") return data.text;
  if (data.value === undefined || Number.isNaN(data.value)) giveUp(`a value is ${data.value} here`);
  return literalExpression(data.value);
}

/** Its text as a part of a larger expression. */
export function operandOf(term: Term | undefined): string {
  return term?.kind === "computed" && term.isCompound ? `(${term.text})` : textOf(term);
}

/** Text that the script writes out, such as a variable's name. */
export function fixedText(term: Term | undefined): string {
  const data = dataOf(term);
  return data.kind === "known" ? String(data.value) : giveUp("a name is computed");
}

export function call(name: string, args: readonly (Term | undefined)[], type?: JsonType): Computed {
  return computed(`${name}(${args.map(textOf).join(", ")})`, type);
}

export function method(target: Term, name: string, args: readonly (Term | undefined)[], type?: JsonType): Computed {
  return computed(`${operandOf(target)}.${name}(${args.map(textOf).join(", ")})`, type);
}
