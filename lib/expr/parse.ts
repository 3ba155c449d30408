/** Parses checks, predicates, and text with `{{…}}` placeholders. Each throws a `Mistake` at the first fault. */
import { type Json, mapStrings } from "../core/json.ts";
import { Parser } from "./grammar.ts";
import { Mistake } from "./mistake.ts";
import type { Expression, ExpressionOf, Located, TextParts } from "./tree.ts";

export const DAY_SECONDS = 86_400;
const UNITS = new Map([["second", 1], ["minute", 60], ["hour", 3600], ["day", DAY_SECONDS]]);

/** `name` or `step.name`, perhaps with an offset such as `+ 7 days`. */
const SHORT_FORM = /^(?:([A-Za-z_][\w-]*)\.)?([A-Za-z_]\w*)(?:\s*([+-])\s*(\d+(?:\.\d+)?)(?:\s+([A-Za-z]+))?)?$/;

/** The forms that only a placeholder has. Gives nothing for any other text. */
function parseShortForm(text: string, at: Located): Expression | undefined {
  const refuse = (why: string): never => {
    throw new Mistake("bad-expression", `invalid expression syntax: "{{${text}}}": ${why}`, at);
  };
  const random = /^random(?:\s+(.*))?$/s.exec(text);
  if (random) {
    const length = /^\d+$/.test(random[1] ?? "") ? Number(random[1]) : 0;
    return length >= 1 && length <= 64
      ? { kind: "random", length, ...at }
      : refuse("random takes a length from 1 to 64");
  }
  const [, step, name, sign, digits, word] = SHORT_FORM.exec(text) ?? [];
  if (!name || (!step && /^(?:true|false|null)$/.test(name))) return undefined;
  const unit = word ? UNITS.get(word.toLowerCase().replace(/s$/, "")) : undefined;
  const offset = sign ? { amount: sign + digits, unit } : undefined;
  if (!step && name === "today" && offset && !/^days?$/.test(word)) {
    refuse("today counts days, as in {{today + 7 days}}");
  }
  if (word && !unit) refuse(`unknown unit "${word}"; use seconds, minutes, hours or days`);
  if (unit && digits.includes(".")) refuse("an offset with a unit must be a whole number");
  if (step === "env") return offset && refuse("env takes no offset");
  if (step) return { kind: "output", step, name, offset, ...at };
  if (name === "uuid") return offset ? refuse("uuid takes no offset") : { kind: "uuid", ...at };
  if (name !== "today" && name !== "now" && name !== "unixtime") return { kind: "input", name, offset, ...at };
  if (offset && !unit) refuse(`${name} needs a unit, as in {{${name} + 5 minutes}}`);
  return { kind: name, offset, ...at };
}

/** What stands between one pair of braces. */
export function parsePlaceholder(source: string, range: Located): Expression {
  const written = source.slice(range.start, range.end);
  const start = range.end - written.trimStart().length;
  const at = { start, end: start + written.trim().length };
  return parseShortForm(written.trim(), at) ?? new Parser(source, at, { isPredicate: false }).parse();
}

const INSIDE_BRACES = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[{}]/gs;

/** Where the `}}` of a placeholder is, passing over those in its strings and maps. */
function closingBraces(text: string, from: number): number | undefined {
  let depth = 0;
  INSIDE_BRACES.lastIndex = from;
  for (let match; (match = INSIDE_BRACES.exec(text));) {
    if (match[0] === "{") depth++;
    else if (match[0] !== "}") continue;
    else if (depth > 0) depth--;
    else if (text[match.index + 1] === "}") return match.index;
  }
  return undefined;
}

/** A placeholder of some text: the place of its braces, and what stands between them. */
export interface Placeholder extends Located {
  inner: Located;
}

export function findPlaceholders(source: string, range: Located = { start: 0, end: source.length }): Placeholder[] {
  const text = source.slice(0, range.end);
  const found: Placeholder[] = [];
  for (let start = text.indexOf("{{", range.start); start >= 0; start = text.indexOf("{{", start)) {
    // In `{{{id}}}`, the outer braces are the text's own.
    while (text[start + 2] === "{") start++;
    const close = closingBraces(text, start + 2);
    if (close === undefined) {
      const message = `invalid expression syntax: "${text.slice(range.start)}": "{{" is never closed`;
      throw new Mistake("bad-expression", message, { start, end: start + 2 }, 'write {{"{{"}} for the braces alone');
    }
    found.push({ start, end: close + 2, inner: { start: start + 2, end: close } });
    start = close + 2;
  }
  return found;
}

function parseParts(source: string, range: Located): TextParts {
  const parts: (string | Expression)[] = [];
  let at = range.start;
  for (const { start, end, inner } of findPlaceholders(source, range)) {
    parts.push(source.slice(at, start), parsePlaceholder(source, inner));
    at = end;
  }
  return [...parts, source.slice(at, range.end)].filter((part) => part !== "");
}

const MOST_CACHED = 10_000;

/** Files keep their expressions as text, so each is parsed once here, however often it is checked and run. */
export function cached<Tree>(parse: (source: string, range: Located) => Tree): (text: string) => Tree {
  const trees = new Map<string, Tree>();
  return (text) => {
    const tree = trees.get(text) ?? parse(text, { start: 0, end: text.length });
    if (trees.size >= MOST_CACHED) trees.clear();
    trees.set(text, tree);
    return tree;
  };
}

/** As `check`, `save` and `when` take it. */
export const parseExpression = cached((source, range) =>
  new Parser(source, range, { isPredicate: false, parseText: parseParts }).parse()
);

/** As a `predicate` assertion, a `filter` and `until` take it. */
export const parsePredicate = cached((source, range) =>
  new Parser(source, range, { isPredicate: true, parseText: parseParts }).parse()
);

/** As a `constraint` and a cleanup's `when` take it: its strings hold no placeholders. */
export const parsePlainPredicate = cached((source, range) => new Parser(source, range, { isPredicate: true }).parse());

/** A string among a plan's values. */
export const parseText = cached((source, range): ExpressionOf<"text"> => {
  return { kind: "text", parts: parseParts(source, range), ...range };
});

/** The strings in a value, at any depth, that hold placeholders. */
export function textsWithPlaceholders(value: Json | undefined): string[] {
  if (typeof value !== "object") return typeof value === "string" && value.includes("{{") ? [value] : [];
  const found: string[] = [];
  mapStrings(value, (text) => {
    if (text.includes("{{")) found.push(text);
    return text;
  });
  return found;
}

/** The placeholder that is the whole of a text. */
export function solePlaceholder(parts: TextParts): Expression | undefined {
  const [part] = parts;
  if (parts.length !== 1 || typeof part === "string") return undefined;
  return part.kind === "conditional" || part.kind === "iteration" ? undefined : part;
}
