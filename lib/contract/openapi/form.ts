/** Reads form fields, which are all text, as the typed values that their schema describes. */
import { isObject, type Json, type JsonObject, numberFromText, tryParseJson } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import type { SpecNode } from "./node.ts";
import { alternativesOf } from "./schema.ts";

/** Nests bracketed keys: `a[b]=1&c[]=2&c[]=3`. A repeated key gives a list. */
export function nestFields(fields: Iterable<readonly [string, string]>): JsonObject {
  const root: JsonObject = Object.create(null);
  for (const [written, value] of fields) {
    const [, first, brackets] = /^([^[]+)((?:\[[^[\]]*\])*)$/.exec(written) ?? ["", written, ""];
    const keys = [first, ...brackets ? brackets.slice(1, -1).split("][") : []].slice(0, limit("NESTING"));
    const isList = keys.length > 1 && keys.at(-1) === "";
    if (isList) keys.pop();
    const [last] = keys.splice(-1);
    let holder = root;
    for (const key of keys) {
      const name = key || "0";
      const existing = holder[name];
      const child: JsonObject = isObject(existing) ? existing : Object.create(null);
      holder[name] = child;
      holder = child;
    }
    const earlier = holder[last];
    if (Array.isArray(earlier)) earlier.push(value);
    else if (earlier !== undefined) holder[last] = [earlier, value];
    else holder[last] = isList ? [value] : value;
  }
  return root;
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** Converts what can be converted, and leaves the rest for validation to refuse. */
export function typedBy(schema: SpecNode | undefined, value: Json): Json {
  if (!schema) return value;
  const alternatives = alternativesOf(schema);
  const allows = (type: string) => alternatives.some((facts) => facts.types.includes(type));
  const itemSchema = alternatives.find((facts) => facts.items)?.items;
  const typedList = (items: Json[]) => items.map((item) => typedBy(itemSchema, item));
  if (Array.isArray(value)) return typedList(value);
  if (isObject(value)) {
    if (allows("array") && Object.keys(value).every((key) => /^\d+$/.test(key))) return typedList(Object.values(value));
    const additional = alternatives.find((facts) => facts.additional)?.additional;
    const schemaOf = (key: string) =>
      alternatives.map((facts) => facts.properties.get(key)).find(Boolean) ?? additional;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, typedBy(schemaOf(key), member)]));
  }
  if (typeof value !== "string") return value;
  const members = alternatives.flatMap((facts) => facts.enum ?? []);
  if (members.includes(value)) return value;
  const member = members.find((one) => String(one) === value);
  if (member !== undefined && !allows("string")) return member;
  if ((allows("integer") || allows("number")) && NUMBER.test(value)) return numberFromText(value);
  if (allows("boolean") && /^(true|false)$/.test(value)) return value === "true";
  if (allows("string")) return value;
  if (allows("array")) return typedList([value]);
  return allows("object") ? tryParseJson(value) ?? value : value;
}
