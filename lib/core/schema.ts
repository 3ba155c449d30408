/** A short way to write the JSON Schemas of what we print. Files that we read get theirs from their shapes. */
import type { JsonObject } from "./json.ts";

export const text: JsonObject = { type: "string" };
export const count: JsonObject = { type: "integer" };
export const number: JsonObject = { type: "number" };
export const flag: JsonObject = { type: "boolean" };
export const anything: JsonObject = {};

export const list = (items: JsonObject): JsonObject => ({ type: "array", items });
export const map = (additionalProperties: JsonObject): JsonObject => ({ type: "object", additionalProperties });
export const word = (...words: (string | number)[]): JsonObject => ({ enum: words });
export const anyOf = (...forms: JsonObject[]): JsonObject => ({ anyOf: forms });
export const orNull = (form: JsonObject): JsonObject => anyOf(form, { type: "null" });

export type Fields = Record<string, JsonObject>;

/** A key that ends in `?` is optional. Several keys of one type may stand together, between spaces. */
export function object(fields: Fields): JsonObject {
  const entries = Object.entries(fields).flatMap(([keys, schema]) =>
    keys.split(" ").map((key) => [key, schema] as const)
  );
  return {
    type: "object",
    properties: Object.fromEntries(entries.map(([key, schema]) => [key.replace(/\?$/, ""), schema])),
    required: entries.map(([key]) => key).filter((key) => !key.endsWith("?")),
    additionalProperties: false,
  };
}

export function optional(keys: string, schema: JsonObject): Fields {
  return Object.fromEntries(keys.split(" ").map((key) => [`${key}?`, schema]));
}
