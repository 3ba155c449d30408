/** Values that fit a schema, from its examples and defaults where it has them. The same schema gives the same value. */
import { isObject, type Json, type JsonObject, toDouble } from "../../core/json.ts";
import { discriminatorOf } from "./discriminator.ts";
import type { SpecNode } from "./node.ts";
import { matches, textMatching } from "./pattern.ts";
import { factsOf, type SchemaFacts } from "./schema.ts";

/** `minimal`: required properties. `typical`: also those with an example or default. `full`: all. */
export type Fill = "minimal" | "typical" | "full";

/** The domain `.example` is reserved and never resolves, so a server that is given this calls nobody. */
export const NO_HOST = "aat.example";

const EMAIL = `aat@${NO_HOST}`;
const ADDRESS = `https://${NO_HOST}/aat`;
const PASSWORD = "Aat-example-1!";

const FORMATS = new Map(Object.entries({
  "date": "2030-01-15",
  "date-time": "2030-01-15T10:00:00Z",
  "time": "10:00:00Z",
  "duration": "PT1H",
  "email": EMAIL,
  "hostname": NO_HOST,
  "ipv4": "192.0.2.1",
  "ipv6": "2001:db8::1",
  "uri": ADDRESS,
  "url": ADDRESS,
  "uri-reference": "/aat",
  "uuid": "3f2b8c1e-5d47-4a96-b0c3-7e1f9a6d2c58",
  "byte": "YWF0",
  "password": PASSWORD,
}));

/** For strings with no `format`: what the name suggests. */
const NAMES: [RegExp, string][] = [
  [/e-?mail(_?address)?$/i, EMAIL],
  [/(ur[li]|website|homepage)$/i, ADDRESS],
  [/password$/i, PASSWORD],
  [/colou?r$/i, "#00aabb"],
  [/currency(_?code)?$/i, "USD"],
  [/country(_?code)?$/i, "US"],
];

/** Beyond these, a sample grows without telling more. */
const DEEPEST_OPTIONAL = 3;
const DEEPEST = 12;
const LONGEST = 10_000;

/** The text that a string's format or name calls for, if either does. */
export function conventionalText(facts: SchemaFacts, name: string): string | undefined {
  const isEncoded = /base64/i.test(`${name} ${facts.description}`);
  return FORMATS.get(facts.format ?? (isEncoded ? "byte" : "")) ?? NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

/** Whether text is within a schema's lengths and pattern. */
export function textFits(facts: SchemaFacts, text: string): boolean {
  const { minLength = 0, maxLength = Infinity, pattern } = facts;
  return text.length >= minLength && text.length <= maxLength && (pattern === undefined || matches(pattern, text));
}

function text(facts: SchemaFacts, name: string): string {
  const usual = conventionalText(facts, name) ?? "example";
  const sized = usual.padEnd(Math.min(facts.minLength ?? 0, LONGEST), "x").slice(0, facts.maxLength);
  const { pattern } = facts;
  if (textFits(facts, sized) || pattern === undefined) return sized;
  const tries = [1, facts.minLength ?? 3].map((repeats) => textMatching(pattern, repeats));
  return tries.find((one) => textFits(facts, one)) ?? sized;
}

function number(facts: SchemaFacts): number {
  const low = toDouble(facts.minimum ?? -Infinity);
  const high = toDouble(facts.maximum ?? Infinity);
  const step = toDouble(facts.multipleOf ?? 1) || 1;
  const fits = (n: number) =>
    (facts.exclusiveMinimum ? n > low : n >= low) && (facts.exclusiveMaximum ? n < high : n <= high);
  const first = Math.ceil(low / step);
  const last = Math.floor(high / step);
  const multiples = [1, first, first + 1, last, last - 1].map((n) => Number((n * step).toPrecision(15)));
  return [...multiples, (low + high) / 2].find((n) => Number.isFinite(n) && fits(n)) ?? 1;
}

function object(facts: SchemaFacts, fill: Fill, path: unknown[]): JsonObject {
  const entries: [string, Json][] = [];
  for (const [name, property] of facts.properties) {
    const inner = factsOf(property);
    const suggested = fill === "full" || (fill === "typical" && (inner.example ?? inner.default) !== undefined);
    const wanted = suggested && path.length <= DEEPEST_OPTIONAL &&
      !path.includes((inner.items ?? property).follow().value);
    if (!inner.readOnly && (facts.required.has(name) || wanted || entries.length < (facts.minProperties ?? 0))) {
      entries.push([name, build(property, fill, name, path)]);
    }
  }
  return Object.fromEntries(entries);
}

/** Another value like `value`, different for each `index`, since a list may have to hold unique items. */
function varied(value: Json, facts: SchemaFacts, index: number): Json {
  if (facts.enum?.length) return facts.enum[(facts.enum.indexOf(value) + index) % facts.enum.length] ?? value;
  if (typeof value === "boolean") return index % 2 === 0 ? value : !value;
  if (typeof value === "number") {
    const next = value + index * toDouble(facts.multipleOf ?? 1);
    return next <= toDouble(facts.maximum ?? Infinity) ? next : value;
  }
  if (typeof value === "string") {
    const lastDigitRaised = value.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + index) % 10));
    const tries = [lastDigitRaised, value.replace(/(?=@)|$/, String(index)), value.slice(0, -1) + index.toString(36)];
    return tries.find((one) => one !== value && textFits(facts, one)) ?? value;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const schema = facts.properties.get(key);
    return [key, schema ? varied(item, factsOf(schema), index) : item];
  });
  return Object.fromEntries(entries);
}

function build(schema: SpecNode, fill: Fill, name: string, above: unknown[]): Json {
  const facts = factsOf(schema);
  const given = facts.example ?? facts.default;
  const isPlain = facts.type !== "object" || facts.properties.size === 0;
  if (isPlain && given !== undefined && given !== null && suits(facts, given)) return given;
  if (facts.enum?.length) return facts.enum.find((member) => member !== null) ?? null;
  const self = schema.follow().value;
  if (above.includes(self) || above.length > DEEPEST) return facts.nullable ? null : facts.type === "array" ? [] : {};
  const path = [...above, self];
  if (facts.variants.length > 0) {
    const chosen = build(facts.variants[0], fill, name, path);
    if (!isObject(chosen)) return chosen;
    const choice = facts.discriminated && discriminatorOf(facts.discriminated);
    const tag = [...choice?.choices ?? []].find(([, it]) => it.follow().value === facts.variants[0].follow().value);
    const required = new Set([...facts.required, ...factsOf(facts.variants[0]).required]);
    return {
      ...object({ ...facts, required }, fill, path),
      ...chosen,
      ...choice && tag && { [choice.property]: tag[0] },
    };
  }
  switch (facts.type) {
    case "object":
      return object(facts, fill, path);
    case "array": {
      const length = Math.min(Math.max(facts.minItems ?? 1, 1), facts.maxItems ?? Infinity, 100);
      if (!facts.items || path.includes(facts.items.follow().value)) return [];
      const first = build(facts.items, fill, name, path);
      const itemFacts = factsOf(facts.items);
      return Array.from({ length }, (_, index) => index === 0 ? first : varied(first, itemFacts, index));
    }
    case "integer":
    case "number":
      return number(facts);
    case "boolean":
      return true;
    default:
      return facts.type === undefined && facts.required.size > 0 ? {} : text(facts, name);
  }
}

/** Whether a value that the description offers is of the schema's type and size. Many examples are not. */
export function suits(facts: SchemaFacts, value: Json): boolean {
  if (facts.enum && !facts.enum.some((member) => JSON.stringify(member) === JSON.stringify(value))) return false;
  if (facts.type === "array") return Array.isArray(value) && value.length >= (facts.minItems ?? 0);
  if (facts.type === "object") return isObject(value);
  if (facts.type === "string") return typeof value === "string" && textFits(facts, value);
  if (facts.type === "boolean") return typeof value === "boolean";
  return facts.type === undefined || /^-?\d/.test(JSON.stringify(value));
}

/** A value to send for `schema`, so without `readOnly` properties. `name` is the property's or parameter's own. */
export function exampleOf(schema: SpecNode, fill: Fill = "minimal", name = ""): Json {
  return build(schema, fill, name, []);
}
