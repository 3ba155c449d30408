/** Reads form fields and parameters, which are all text, as the typed values that their schema describes. */
import { isObject, type Json, type JsonObject, numberFromText, own, tryParseJson } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import type { SpecNode } from "./node.ts";
import { factsOf, type SchemaFacts } from "./schema.ts";

/** Nests bracketed keys: `a[b]=1&c[]=2&c[]=3`. A repeated key gives a list. */
export function nestFields(fields: Iterable<[string, string]>): JsonObject {
  const root: JsonObject = Object.create(null);
  for (const [written, text] of fields) {
    const [, first, brackets] = /^([^[]+)((?:\[[^[\]]*\])*)$/.exec(written) ?? ["", written, ""];
    const keys = [first, ...brackets ? brackets.slice(1, -1).split("][") : []].slice(0, limit("NESTING"));
    const isList = keys.length > 1 && keys.at(-1) === "";
    if (isList) keys.pop();
    const last = keys.pop()!;
    let holder = root;
    for (const key of keys) {
      const name = key || "0";
      holder = isObject(holder[name]) ? holder[name] as JsonObject : holder[name] = Object.create(null);
    }
    const earlier = holder[last];
    holder[last] = earlier !== undefined ? [earlier, text].flat() : isList ? [text] : text;
  }
  return root;
}

function alternatives(schema: SpecNode, seen = new Set<unknown>()): SchemaFacts[] {
  if (seen.has(schema.value)) return [];
  seen.add(schema.value);
  const facts = factsOf(schema);
  return [facts, ...facts.variants.flatMap((variant) => alternatives(variant, seen))];
}

/** Converts what can be converted, and leaves the rest for validation to refuse. */
export function typedBy(schema: SpecNode | undefined, value: Json): Json {
  if (!schema) return value;
  const all = alternatives(schema);
  const allows = (...types: string[]) => all.some((facts) => types.includes(facts.type ?? ""));
  const list = (items: Json[]) => items.map((item) => typedBy(all.find((facts) => facts.items)?.items, item));
  if (Array.isArray(value)) return list(value);
  if (isObject(value)) {
    if (allows("array") && Object.keys(value).every((key) => /^\d+$/.test(key))) return list(Object.values(value));
    const schemaOf = (key: string) =>
      all.map((facts) => facts.properties.get(key)).find(Boolean) ?? all.find((facts) => facts.additional)?.additional;
    return Object.fromEntries(Object.keys(value).map((key) => [key, typedBy(schemaOf(key), own(value, key)!)]));
  }
  if (typeof value !== "string") return value;
  if (allows("integer", "number") && /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(value)) {
    return numberFromText(value);
  }
  if (allows("boolean") && /^(true|false)$/.test(value)) return value === "true";
  if (allows("string")) return value;
  if (allows("array")) return list([value]);
  return allows("object") ? tryParseJson(value) ?? value : value;
}
