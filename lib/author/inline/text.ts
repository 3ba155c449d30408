/** Text for a plan, and the expressions that go into it. What a user recorded stays text, braces and all. */
import { camelCase, claim } from "../../contract/resources/words.ts";
import type { Json } from "../../core/json.ts";

/** Literal runs, and expressions that fill the gaps between them. */
export type Pieces = readonly (string | { expression: string })[];

export function fromExpression(expression: string): Pieces {
  return [{ expression }];
}

/** The text itself, if it has no expression. */
export function literalOf(text: Pieces): string | undefined {
  return text.every((part) => typeof part === "string") ? text.join("") : undefined;
}

/** Joins the literal runs that touch, and drops empty ones. */
export function merged(text: Pieces): Pieces {
  const parts: Pieces[number][] = [];
  for (const part of text) {
    const last = parts.at(-1);
    if (typeof part === "string" && typeof last === "string") parts[parts.length - 1] = last + part;
    else if (part !== "") parts.push(part);
  }
  return parts;
}

/** As a plan writes it. */
export function planText(text: Pieces): string {
  const written = (part: Pieces[number]): string =>
    typeof part === "string" ? part.replaceAll("{{", '{{"{{"}}') : `{{${part.expression}}}`;
  return merged(text).map(written).join("");
}

/** A value as an expression writes it. In its strings too, two braces would open a placeholder. */
export function literalExpression(value: Json): string {
  return JSON.stringify(value).replace(/\{(?=\{)/g, "\\u007b");
}

/** As one expression, whose value is text. */
export function joinedExpression(text: Pieces): string {
  const operand = (part: Pieces[number]): string => {
    if (typeof part === "string") return literalExpression(part);
    return /^env\.\w+$/.test(part.expression) ? part.expression : `string(${part.expression})`;
  };
  return merged(text).map(operand).join(" + ") || '""';
}

const KEYWORDS = ["true", "false", "null", "in"];

/** `holder.key`, or `holder["key"]` where a dot would not do. */
export function member(holder: string, key: string | number): string {
  const isName = typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.includes(key);
  return isName ? `${holder}.${key}` : `${holder}[${literalExpression(key)}]`;
}

/** What expressions already call something else. */
const TAKEN_NAMES = "status headers cookies elapsed body text bytes inputs outputs steps vars row item params env " +
  "environment jar message messages uuid random today now unixtime";

const LONGEST_NAME = 40;

/** Gives out names that an expression can read, each once. */
export class Names {
  #taken = new Set([...TAKEN_NAMES.split(" "), ...KEYWORDS]);
  /** For each name that was wanted, the last number that it was given. */
  #counts = new Map<string, number>();

  claim(wanted: string, fallback: string): string {
    const words = /^[A-Za-z]\w*$/.test(wanted) ? wanted : camelCase(wanted.normalize("NFKD").replace(/[^ -~]/g, ""));
    const name = words.slice(0, LONGEST_NAME);
    const stem = /^[A-Za-z]/.test(name) ? name : fallback + name;
    const count = (this.#counts.get(stem) ?? 0) + 1;
    this.#counts.set(stem, count);
    return claim(this.#taken, count > 1 ? `${stem}${count}` : stem);
  }
}
