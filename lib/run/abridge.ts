/** Keeps a large value out of a check's record: its start is shown, and where the two sides differ. */
import type { Json } from "../core/json.ts";
import { showValue } from "../core/text.ts";
import { differences } from "../expr/difference.ts";
import type { Check } from "./record.ts";
import type { Redactor } from "./redaction.ts";

const LONGEST_LINE = 700;
const MOST_LINES = 40;
const LONGEST_SIDE = 250;
/** How many characters are shown on each side of the place where two texts part. */
const CONTEXT = 40;

/** A part of a secret that is learnt later could not be found and hidden, so no word is cut in two. */
function startOf(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length).replace(/[\w+/=.~%-]+$|[\ud800-\udbff]$/, "");
  return `${start}… (${text.length} characters)`;
}

/** The words on both sides of a place in a text. */
function around(text: string, at: number): string {
  const start = Math.max(0, at - CONTEXT);
  const end = at + CONTEXT;
  let part = text.slice(start, end);
  if (start > 0) part = `…${part.replace(/^[\w+/=.~%-]+/, "")}`;
  if (end < text.length) part = `${part.replace(/[\w+/=.~%-]+$/, "")}…`;
  return showValue(part.toWellFormed());
}

function differencesOf(expected: Json, actual: Json): string[] {
  if (typeof expected !== "string" || typeof actual !== "string") {
    return typeof expected === "object" && typeof actual === "object" ? differences(expected, actual) : [];
  }
  let at = 0;
  while (at < expected.length && expected[at] === actual[at]) at++;
  return [`at character ${at + 1}: expected ${around(expected, at)}, got ${around(actual, at)}`];
}

function isLarge(value: Json | undefined): boolean {
  return showValue(value).length > LONGEST_SIDE;
}

function abridgedSide(value: Json | undefined): Json | undefined {
  if (!isLarge(value)) return value;
  return startOf(typeof value === "string" ? value : showValue(value), LONGEST_SIDE);
}

/** Secrets are hidden first, while they are still whole. */
export function abridgedCheck(check: Check, redactor: Redactor): Check {
  const hasLargeSide = isLarge(check.expected) || isLarge(check.actual);
  if (!hasLargeSide && check.message.length <= LONGEST_LINE) return check;
  const hidden = redactor.record(check);
  const { expected, actual, path, expr, type } = hidden;
  let lines = hidden.message.split("\n");
  if (hasLargeSide && expected !== undefined && actual !== undefined) {
    const start = (value: Json): string => startOf(showValue(value), LONGEST_SIDE);
    const comparison = `${path ?? expr ?? type}: expected ${start(expected)}, got ${start(actual)}`;
    lines = [comparison, ...differencesOf(expected, actual).map((line) => `  ${line}`)];
  }
  const message = lines.slice(0, MOST_LINES).map((line) => startOf(line, LONGEST_LINE)).join("\n");
  return { ...hidden, message, expected: abridgedSide(expected), actual: abridgedSide(actual) };
}
