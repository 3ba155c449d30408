/**
 * Shapes for JSON that programs exchange: the arguments of a protocol's request, and what a command prints.
 * Unlike the YAML that people write, it has one spelling for each value.
 */
import { type Diagnostic, error, hasErrors, Problem } from "../diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../json.ts";
import { toJson, type YamlNode, type YamlScalar } from "../yaml/node.ts";
import { type Dictionary, mapOf } from "./collections.ts";
import { type Field, optional, record, required } from "./record.ts";
import { scalar } from "./scalars.ts";
import { mismatch, type Shape } from "./shape.ts";

/** The `$schema` of every JSON Schema that shapes give. */
export const DIALECT = "https://json-schema.org/draft/2020-12/schema";

/** A JSON string. Unlike `text`, it takes no number or boolean in its place. */
export const string: Shape<string> = scalar("a string", { type: "string" }, (value) => {
  return typeof value === "string" ? value : undefined;
});

/** An object with any keys and values. */
export const anyObject: Shape<JsonObject> = {
  label: "an object",
  schema: () => ({ type: "object" }),
  decode(node, problems, key) {
    const value = toJson(node);
    return isObject(value) ? value : mismatch(node, problems, key, "an object");
  },
};

/** One of some fixed values. */
export function exactly<const T extends string | number | boolean | null>(...values: T[]): Shape<T> {
  const label = values.map((value) => JSON.stringify(value)).join(" or ");
  return {
    label,
    schema: () => ({ enum: values }),
    decode(node, problems, key) {
      const index = values.findIndex((value) => value === toJson(node));
      return index < 0 ? mismatch(node, problems, key, label) : values[index];
    },
  };
}

/** The first of these forms that fits. */
export function anyOf<T>(...forms: Shape<T>[]): Shape<T> {
  const label = forms.map((form) => form.label).join(", or ");
  return {
    label,
    parts: forms,
    schema: () => ({ anyOf: forms.map((form) => form.schema()) }),
    decode(node, problems, key) {
      for (const form of forms) {
        const found: Diagnostic[] = [];
        const value = form.decode(node, found, key);
        if (!hasErrors(found)) return value;
      }
      problems.push(error("wrong-type", `${key} must be ${label}`, node));
      return undefined as never;
    },
  };
}

export function orNull<T>(shape: Shape<T>): Shape<T | null> {
  return anyOf<T | null>(shape, { ...exactly(null), schema: () => ({ type: "null" }) });
}

/** In YAML an empty mapping may be written as nothing at all. In JSON it may not. */
export function neverNull<T>(shape: Shape<T>): Shape<T> {
  return { ...shape, schema: () => ({ ...shape.schema(), type: "object" }) };
}

/** An object whose keys are not fixed. */
export function objectOf<T>(value: Shape<T>): Shape<Dictionary<T>> {
  return neverNull(mapOf(value));
}

/** A key that ends in `?` is optional. Several keys of one shape may stand together, between spaces. */
export type Keys = Record<string, Shape<unknown>>;

/** A `record` written briefly, for output, whose keys need no line of docs each. */
export function object(keys: Keys): Shape<unknown> {
  return neverNull(record("an object", fieldsOf(keys)));
}

/** The same for what another program wrote, which may have more keys. */
export function openObject(keys: Keys): Shape<unknown> {
  return neverNull(record("an object", fieldsOf(keys), { ignored: /^/ }));
}

function fieldsOf(keys: Keys): Record<string, Field<unknown, boolean>> {
  const fields = Object.entries(keys).flatMap(([names, shape]) =>
    names.split(" ").map((name): [string, Field<unknown, boolean>] =>
      name.endsWith("?") ? [name.slice(0, -1), optional(shape, "")] : [name, required(shape, "")]
    )
  );
  return Object.fromEntries(fields);
}

const NOWHERE = { source: { path: "<json>", text: "" }, start: 0, end: 0 };

function scalarNode(text: string, plain: boolean): YamlScalar {
  return { ...NOWHERE, kind: "scalar", text, plain };
}

function nodeOf(value: Json): YamlNode {
  if (Array.isArray(value)) return { ...NOWHERE, kind: "list", items: value.map(nodeOf) };
  if (!isObject(value)) return scalarNode(String(value), typeof value !== "string");
  const entries = Object.entries(value).map(([key, member]) => ({
    key: scalarNode(key, false),
    value: nodeOf(member),
  }));
  return { ...NOWHERE, kind: "map", entries };
}

/** Decodes a value that came from no file, so its problems have no place. Throws them all together. */
export function decodeJson<T>(shape: Shape<T>, value: Json): T {
  const problems: Diagnostic[] = [];
  const decoded = shape.decode(nodeOf(value), problems, shape.label);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return decoded;
  throw new Problem(errors.map((found) => ({ ...found, span: undefined })), "usage");
}
