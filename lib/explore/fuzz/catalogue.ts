/** The values that each kind of field is tried with. A strategy's name is part of a case's id, so it never changes. */
import { addNumbers, compareNumbers } from "../../core/decimal.ts";
import { type Json, type JsonNumber, numberFromText } from "../../core/json.ts";
import type { FuzzMode } from "../../suites/graph/project/mod.ts";
import type { Field, FieldKind } from "./case.ts";

/** A value that is `undefined` does not apply to the field, and makes no case. */
type Sample = [strategy: string, mode: FuzzMode, value: Json | undefined];

/** How far past a bound a decimal goes. */
export const DECIMAL_STEP = "0.01";
const LONGEST = 65_536;

const EDGE_TEXTS = {
  empty: "",
  whitespace: " \t ",
  unicode: "Zoë 東京 𝒜 🙂",
  "right-to-left": "\u202eשלום مرحبا",
  "control-chars": "a\u0000b\u0007\u001b",
  long: "a".repeat(10_000),
  "sql-quote": "it's '--",
  markup: "<b>bold</b> &amp; <i",
  "path-traversal": "../../aat-fuzz",
  "format-string": "%s%d%n%x",
  template: "{{7*7}}${7*7}",
};

const CHECKED_FORMATS = ["email", "uuid", "uri", "url", "hostname", "ipv4", "ipv6", "time", "duration"];

function numbers({ kind, min, max }: Field): Sample[] {
  const step = kind === "integer" ? "1" : DECIMAL_STEP;
  const moved = (bound: JsonNumber | undefined, by: string) =>
    bound === undefined ? undefined : numberFromText(addNumbers(bound, by));
  const isBounded = min !== undefined || max !== undefined;
  const holdsZero = (min === undefined || compareNumbers(min, 0) < 0) &&
    (max === undefined || compareNumbers(max, 0) > 0);
  return [
    ["at-min", "positive", min],
    ["at-max", "positive", max],
    ["zero", isBounded ? "positive" : "edge", holdsZero ? 0 : undefined],
    ["below-min", "negative", moved(min, `-${step}`)],
    ["above-max", "negative", moved(max, step)],
    ["fraction", "negative", kind === "integer" ? 1.5 : undefined],
    ["overflow", "negative", kind === "integer" ? numberFromText("18446744073709551615") : undefined],
    ["wrong-type", "negative", "not-a-number"],
    ["negative", "edge", min === undefined ? -1 : undefined],
    ["large", "edge", max === undefined ? 2 ** 31 : undefined],
  ];
}

/** The first, middle and last of the known good values. */
function pooled({ pool = [], matches }: Field): Sample[] {
  const picks = pool.length > 0 ? [...new Set([0, pool.length >> 1, pool.length - 1])].map((index) => pool[index]) : [];
  return picks.map((
    value,
    index,
  ) => [`pool-${index + 1}`, matches?.(String(value)) === false ? "edge" : "positive", value]);
}

/** Text of a length that the field otherwise allows. With `mustFit`, nothing if none is found. */
function ofLength({ matches, format }: Field, length: number | undefined, mustFit: boolean): string | undefined {
  if (length === undefined || length < 0 || length > LONGEST) return undefined;
  const email = "@example.com".padStart(length, "a");
  const candidates = format === "email"
    ? [email]
    : CHECKED_FORMATS.includes(format ?? "")
    ? []
    : [..."aA0"].map((c) => c.repeat(length));
  const fits = [...candidates, ...format ? [] : [email]].find((text) =>
    text.length === length && !text.startsWith("@") && (matches?.(text) ?? true)
  );
  return fits ?? (mustFit ? undefined : "a".repeat(length));
}

function strings(field: Field): Sample[] {
  const { minLength, maxLength, matches, format = "" } = field;
  return [
    ["at-min-length", "positive", ofLength(field, minLength, true)],
    ["at-max-length", "positive", ofLength(field, maxLength, true)],
    ["below-min-length", "negative", ofLength(field, minLength === undefined ? undefined : minLength - 1, false)],
    ["above-max-length", "negative", ofLength(field, maxLength === undefined ? undefined : maxLength + 1, false)],
    ["pattern-mismatch", "negative", matches && ["aat fuzz!", "!@#$%", "0", "a", ""].find((text) => !matches(text))],
    ["bad-format", "negative", CHECKED_FORMATS.includes(format) ? `not a ${format}` : undefined],
    ...Object.entries(EDGE_TEXTS).map(([strategy, text]): Sample => [strategy, "edge", text]),
  ];
}

function members({ members = [] }: Field): Sample[] {
  const [first] = members;
  const recased = typeof first === "string"
    ? [first.toUpperCase(), first.toLowerCase()].find((text) => !members.includes(text))
    : undefined;
  const stranger = typeof first === "number" ? Math.max(...members.map(Number)) + 1 : "aat-not-in-enum";
  return [
    ...members.map((member): Sample => [`enum-${String(member).replace(/[\s,]/g, "_")}`, "positive", member]),
    ["not-in-enum", "negative", stranger],
    ["enum-wrong-case", "negative", recased],
    ["empty", "negative", members.includes("") ? undefined : ""],
  ];
}

/** `now` is an RFC 3339 time. */
const BY_KIND: Record<FieldKind, (field: Field, now: string) => Sample[]> = {
  integer: numbers,
  decimal: numbers,
  string: (field) => [...pooled(field), ...strings(field)],
  enum: members,
  boolean:
    () => [["true", "positive", true], ["false", "positive", false], ["wrong-type", "negative", "not-a-boolean"]],
  date: (_, now) => [
    ["today", "positive", now.slice(0, 10)],
    ["next-year", "positive", `${parseInt(now) + 1}${now.slice(4, 10).replace("02-29", "02-28")}`],
    ["invalid-date", "negative", "2026-13-45"],
    ["not-a-date", "negative", "not-a-date"],
    ["far-past", "edge", "1900-01-01"],
  ],
  datetime: (_, now) => [
    ["now", "positive", now],
    ["invalid-datetime", "negative", "2026-13-45T25:61:61Z"],
    ["not-a-datetime", "negative", "not-a-datetime"],
  ],
  list: ({ at }) => [["empty-list", "edge", []], ["wrong-type", "negative", "input" in at ? undefined : "not-a-list"]],
  object: () => [["empty-object", "edge", {}], ["wrong-type", "negative", "not-an-object"]],
};

/** The values for a field, less those that its place in the request cannot carry. */
export function valuesFor(field: Field, now: string): Sample[] {
  return BY_KIND[field.kind](field, now).filter(([, , value]) => {
    if (value === undefined || (field.dropsEmpty && value === "")) return false;
    return !field.inHeader || typeof value !== "string" || !/\p{Cc}|^\s|\s$/u.test(value);
  });
}
