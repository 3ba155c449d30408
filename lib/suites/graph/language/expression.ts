/** The syntax of `{{…}}` expressions in values. `evaluate.ts` gives them their meaning. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, mapStrings } from "../../../core/json.ts";

export interface Offset {
  /** Signed decimal text. */
  amount: string;
  /** Seconds in one unit, if there is a unit. */
  unit?: number;
}

export type Expression =
  | { kind: "uuid" }
  | { kind: "random"; length: number }
  | { kind: "env"; name: string }
  | { kind: "today" | "now" | "unixtime"; offset?: Offset }
  | { kind: "input"; name: string; offset?: Offset }
  | { kind: "output"; step: string; name: string; offset?: Offset };

export const DAY_SECONDS = 86_400;
const UNITS = new Map([["second", 1], ["minute", 60], ["hour", 3600], ["day", DAY_SECONDS]]);
const FORM = /^(?:([A-Za-z_][\w-]*)\.)?([A-Za-z_]\w*)(?:\s*([+-])\s*(\d+(?:\.\d+)?)(?:\s+([A-Za-z]+))?)?$/;

function parseExpression(text: string): Expression {
  const refuse = (why: string): never => {
    throw problem("bad-expression", `invalid expression syntax: "{{${text}}}": ${why}`);
  };
  const random = /^random(?:\s+(.*))?$/s.exec(text);
  if (random) {
    const length = /^\d+$/.test(random[1] ?? "") ? Number(random[1]) : 0;
    return length >= 1 && length <= 64 ? { kind: "random", length } : refuse("random takes a length from 1 to 64");
  }
  const [, step, name, sign, digits, word] = FORM.exec(text) ??
    refuse("write today, now, unixtime, uuid, random N, env.NAME, an input or step.output, with at most one offset");
  const unit = word ? UNITS.get(word.toLowerCase().replace(/s$/, "")) : undefined;
  const offset = sign ? { amount: sign + digits, unit } : undefined;
  if (!step && name === "today" && offset && !/^days?$/.test(word)) {
    refuse("today counts days, as in {{today + 7 days}}");
  }
  if (word && !unit) refuse(`unknown unit "${word}"; use seconds, minutes, hours or days`);
  if (unit && digits.includes(".")) refuse("an offset with a unit must be a whole number");
  if (step === "env") return offset ? refuse("env takes no offset") : { kind: "env", name };
  if (step) return { kind: "output", step, name, offset };
  if (name === "uuid") return offset ? refuse("uuid takes no offset") : { kind: "uuid" };
  if (name !== "today" && name !== "now" && name !== "unixtime") return { kind: "input", name, offset };
  return offset && !unit ? refuse(`${name} needs a unit, as in {{${name} + 5 minutes}}`) : { kind: name, offset };
}

/** Splits text into literal runs and expressions. */
export function parseText(text: string): (string | Expression)[] {
  const parts: (string | Expression)[] = [];
  let at = 0;
  for (let open; (open = text.indexOf("{{", at)) >= 0;) {
    while (text[open + 2] === "{") open++;
    const close = text.indexOf("}}", open);
    if (close < 0) throw problem("bad-expression", `invalid expression syntax: "${text}": "{{" is never closed`);
    if (open > at) parts.push(text.slice(at, open));
    parts.push(parseExpression(text.slice(open + 2, close).trim()));
    at = close + 2;
  }
  return at < text.length ? [...parts, text.slice(at)] : parts;
}

/** A quick test that spares most values a search. */
export function mayHoldExpression(value: Json | undefined): value is Json {
  return typeof value === "string" ? value.includes("{{") : typeof value === "object";
}

/** Every expression in a value's strings, at any depth. Throws at the first that is malformed. */
export function expressionsIn(value: Json | undefined): Expression[] {
  const found: Expression[] = [];
  if (!mayHoldExpression(value)) return found;
  mapStrings(value, (text) => (found.push(...parseText(text).filter((part) => typeof part !== "string")), text));
  return found;
}

/** Rewrites the step in each `{{step.output}}` of a text. */
export function renameSteps(text: string, rename: (step: string) => string): string {
  return text.replace(
    /(\{\{\s*)([A-Za-z_][\w-]*)(?=\.[A-Za-z_])/g,
    (whole, open: string, step: string) => (step === "env" ? whole : open + rename(step)),
  );
}
