/** Reads a refusal: what the server said, and about which fields. */
import { folded, wordsOf } from "../../../contract/resources/mod.ts";
import { factsOf } from "../../../contract/openapi/mod.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { type Endpoint, type Field, partOf } from "../api/endpoint.ts";
import { guessAt, isGuessMap, type Recipe } from "../api/recipe.ts";
import { FRESH_TOKEN } from "../api/sample.ts";

export interface Remark {
  /** The way to the field that it is about, if the server gave that apart from the text. */
  keys?: (string | number)[];
  text: string;
}

export interface Refusal {
  status: number;
  remarks: Remark[];
}

const PLACE_KEYS = [
  "loc",
  "field",
  "fieldName",
  "param",
  "parameter",
  "property",
  "pointer",
  "instancePath",
  "propertyPath",
];
/** These repeat the request, or say nothing about it. */
const NOISE =
  /^(url|documentation_url|input|request_?body|trace_?id|request_?id|timestamp|instance|stack|status|ctx)$/i;
const TEXT_KEYS = /^(messages?|errors?|details?|description|msg|title|reason|code|type|exception_\w+|error_?\w+)$/i;
const LONGEST_REMARK = 600;
const MOST_REMARKS = 20;

function placeIn(entry: JsonObject): Remark["keys"] {
  const given = PLACE_KEYS.map((key) => entry[key]).find(Boolean) ??
    (Array.isArray(entry.path) ? entry.path : undefined);
  const parts = Array.isArray(given) ? given.map(String) : typeof given === "string" ? given.split(/[/.[\]#$]+/) : [];
  const keys = parts.filter((part, index) =>
    part !== "" && !(index === 0 && parts.length > 1 && /^(body|query|path|header)$/.test(part))
  );
  return keys.length > 0 ? keys.map((key) => /^\d+$/.test(key) ? 0 : key) : undefined;
}

function remarksIn(value: Json, keys?: Remark["keys"]): Remark[] {
  if (typeof value === "string") return [{ keys, text: value.slice(0, LONGEST_REMARK) }];
  if (Array.isArray(value)) return value.flatMap((item) => remarksIn(item, keys));
  if (!isObject(value)) return [];
  const entries = Object.entries(value).filter(([key]) => !NOISE.test(key) && !PLACE_KEYS.includes(key));
  const place = placeIn(value);
  if (place) {
    return [{
      keys: place,
      text: entries.flatMap(([, one]) => typeof one === "string" ? one : []).join(": "),
    }];
  }
  // `{email: ["is invalid"]}` has the field's name as its key.
  return entries.flatMap(([key, inner]) =>
    remarksIn(inner, Array.isArray(inner) && !TEXT_KEYS.test(key) ? [key] : keys)
  );
}

export function refusalOf(status: number, body: Json): Refusal {
  const isPage = typeof body === "string" && body.trimStart().startsWith("<");
  return { status, remarks: isPage ? [] : remarksIn(body).filter(({ text }) => text.trim()).slice(0, MOST_REMARKS) };
}

export function textOf({ remarks }: Refusal): string {
  return remarks.map(({ keys, text }) => keys ? `${keys.join(".")}: ${text}` : text).join("; ").replace(/\s+/g, " ")
    .trim();
}

/** Equal for two refusals that differ only in the names and ids that they repeat. */
export function gistOf(refusal: Refusal): string {
  return `${refusal.status} ${textOf(refusal).replace(FRESH_TOKEN, "").replace(/[\da-f-]{20,}|\d+/g, "")}`;
}

/** An endpoint's fields, and the parts of those that are objects and have a value. */
export function fieldsWithParts({ fields }: Endpoint, recipe: Recipe): Field[] {
  const withParts = (field: Field): Field[] => {
    const guess = guessAt(recipe, field);
    if (Array.isArray(guess) && isGuessMap(guess[0])) return [field, ...withParts(partOf(field, 0)).slice(1)];
    const names = isGuessMap(guess) ? new Set([...factsOf(field.schema).properties.keys(), ...Object.keys(guess)]) : [];
    return [field, ...[...names].flatMap((name) => withParts(partOf(field, name)))];
  };
  return fields.flatMap(withParts);
}

/** Each run of up to four words, joined, so that `BranchName` and `branch name` both give `branchname`. */
function phrasesIn(text: string): Set<string> {
  const words = wordsOf(text);
  return new Set(words.flatMap((_, start) => [1, 2, 3, 4].map((count) => words.slice(start, start + count).join(""))));
}

const NAME = "[\"'`[]?([A-Za-z_][\\w-]*)[\"'`\\]]?";
const MISSING = [
  new RegExp(
    `(?:missing|required?)(?: required)?(?: \\w+)? (?:field|property|parameter|option|key|attribute|argument)s?:? ${NAME}`,
    "i",
  ),
  new RegExp(
    `${NAME}:? (?:field |parameter |property )?(?:is |are )?(?:required|missing|mandatory|must be (?:provided|set|specified|given)|(?:cannot|can't|must not) be (?:blank|empty|null))`,
    "i",
  ),
  new RegExp(`(?:missing|must (?:provide|specify|supply)):? (?:an? |the )?${NAME}`, "i"),
];
const NOT_A_NAME = /^(is|are|a|an|the|field|value|body|request|parameter|property|required|or|and|not)$/i;

/** A field that the server asks for and the description lacks. It goes into the open object that the text names, if any. */
function undeclaredField(endpoint: Endpoint, name: string, phrases: ReadonlySet<string>): Field | undefined {
  const isOpen = ({ schema }: Field) => factsOf(schema).type !== "array" && factsOf(schema).properties.size === 0;
  const holder = endpoint.fields.find((field) =>
    field.in === "body" && isOpen(field) &&
    (field.name === "" || (factsOf(field.schema).type === "object" && phrases.has(folded(field.name))))
  );
  return holder ? partOf(holder, name) : endpoint.declare(name);
}

function fieldsMeant(endpoint: Endpoint, recipe: Recipe, { keys, text }: Remark): Field[] {
  const phrases = phrasesIn(text);
  if (keys) {
    const [first, ...rest] = keys;
    const top = endpoint.fields.find(({ name }) => folded(name) === folded(String(first)));
    const whole = endpoint.fields.find(({ name }) => name === "");
    if (top) return [rest.reduce(partOf, top)];
    if (whole) return [first === "body" ? whole : keys.reduce(partOf, whole)];
    const added = /required|missing|blank|empty/i.test(text) && first !== "body" && endpoint.declare(String(first));
    if (added) return [added];
  }
  const all = fieldsWithParts(endpoint, recipe).filter((field) => field.in !== "path" && field.name !== "");
  const spellings = (
    { name }: Field,
  ) => [folded(name), folded(name).replace(/s$/, ""), wordsOf(name).slice(-2).join("")];
  const named = all.filter((field) => spellings(field).some((spelling) => phrases.has(spelling)));
  const quoted = named.filter(({ name }) => ["'", '"', "`"].some((mark) => text.includes(mark + name + mark)));
  if (quoted.length > 0) return quoted;
  const missing = MISSING.map((pattern) => pattern.exec(text)?.[1]).find((name) => name && !NOT_A_NAME.test(name));
  if (missing === undefined) return named;
  const known = all.filter((field) =>
    spellings(field).includes(folded(missing)) || folded(field.name).endsWith(folded(missing))
  );
  const added = known.length > 0 ? undefined : undeclaredField(endpoint, missing, phrases);
  return added?.keys.length ? [added] : [...new Set([...known, ...named, ...added ? [added] : []])];
}

/** The inputs that a recipe left out, and that the refusal calls for by name. */
export function demandsIn(refusal: Refusal, endpoint: Endpoint, recipe: Recipe): string[] {
  const complaints = complaintsIn(refusal, endpoint, recipe);
  const isDemand = (said: string) =>
    /required|missing|mandatory|not present/i.test(said) && !/\b(either|one of|or)\b.*required/i.test(said);
  const [only] = complaints;
  const isClear = complaints.length === 1 && only.field.keys.length === 0 && isDemand(only.said);
  return isClear && guessAt(recipe, only.field) === undefined ? [only.field.input] : [];
}

/** The fields that a refusal is about, each with what was said of it. */
export function complaintsIn(refusal: Refusal, endpoint: Endpoint, recipe: Recipe): { field: Field; said: string }[] {
  const all = refusal.remarks.flatMap((remark) =>
    fieldsMeant(endpoint, recipe, remark).map((field) => ({ field, said: remark.text }))
  );
  return [...new Map(all.map((one) => [[one.field.input, ...one.field.keys].join("."), one])).values()];
}
