/** What a schema says once its `$ref`s and `allOf`s are merged: for tools that build or list values. */
import { isObject, type Json, type JsonNumber, toDouble } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { oncePer } from "../../core/memo.ts";
import type { SpecFile, SpecNode } from "./node.ts";

export interface SchemaFacts {
  /** The last key of the `$ref` that named it, such as `Pet`. */
  name?: string;
  /** The first declared type other than `null`, else the type that the other keywords imply. */
  type?: string;
  /** Every declared type other than `null`, else just `type`. */
  types: string[];
  nullable: boolean;
  format?: string;
  description?: string;
  /** A `const` reads as an `enum` of one. */
  enum?: Json[];
  default?: Json;
  example?: Json;
  minimum?: JsonNumber;
  maximum?: JsonNumber;
  /** Whether `minimum` itself is refused. */
  exclusiveMinimum: boolean;
  exclusiveMaximum: boolean;
  multipleOf?: JsonNumber;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  readOnly: boolean;
  writeOnly: boolean;
  deprecated: boolean;
  items?: SpecNode;
  properties: Map<string, SpecNode>;
  required: Set<string>;
  /** The schema of undeclared properties, where one is given: its value may be `true` or `false`. */
  additional?: SpecNode;
  /** The branches of `oneOf` or `anyOf`. */
  variants: SpecNode[];
  /** The schema that carries the `discriminator`. */
  discriminated?: SpecNode;
}

/** The schema and all that it takes in through `$ref` and `allOf`, the outermost first. */
export function partsOf(schema: SpecNode, seen = new Set<unknown>(), depth = 0): SpecNode[] {
  if (!isObject(schema.value) || seen.has(schema.value)) return [];
  if (depth > limit("NESTING")) throw overLimit("NESTING", "a chain of $ref and allOf", schema.span);
  seen.add(schema.value);
  const referent = schema.referent();
  const inner = [...referent ? [referent] : [], ...schema.get("allOf").items()];
  // `anyOf: [X, {type: "null"}]` is how 3.1 spells a nullable X.
  const real = branchesOf(schema).filter((branch) => branch.raw("type") !== "null");
  if (real.length === 1) inner.push(real[0]);
  return [schema, ...inner.flatMap((part) => partsOf(part, seen, depth + 1))];
}

function branchesOf(schema: SpecNode): SpecNode[] {
  return [...schema.get("oneOf").items(), ...schema.get("anyOf").items()];
}

function typesOf(schema: SpecNode): string[] {
  const type = schema.raw("type");
  return typeof type === "string" ? [type] : schema.texts("type");
}

/** Whether a schema uses the flag that Swagger and OpenAPI 3.0 have in place of the type `null`. */
export function flagsNullable(schema: SpecNode): boolean {
  return schema.file.dialect !== "3.1" && (schema.flag("nullable") || schema.flag("x-nullable"));
}

const isSilentOnNull = oncePer((file: SpecFile) =>
  file.dialect === "2.0" && !/nullable["']?\s*:/.test(file.source.text)
);

/**
 * Swagger 2.0 has no null. A file that never uses the `x-nullable` extension cannot say where a server sends one, so
 * there a property that is null counts as left out.
 */
export function readsNullAsAbsent({ file }: SpecNode): boolean {
  return isSilentOnNull(file);
}

/** The properties that one schema itself requires. Many descriptions say so in the property, as draft 3 did. */
export function requiredBy(schema: SpecNode): string[] {
  const flagged = schema.get("properties").fields().filter(([, property]) => property.flag("required"));
  return [...new Set([...schema.texts("required"), ...flagged.map(([name]) => name)])];
}

const known = new WeakMap<object, SchemaFacts>();

export function factsOf(schema: SpecNode): SchemaFacts {
  if (!isObject(schema.value)) return merge([]);
  const facts = known.get(schema.value) ?? merge(partsOf(schema));
  known.set(schema.value, facts);
  return facts;
}

/** The facts of a schema, then those of each `oneOf` and `anyOf` branch under it. */
export function alternativesOf(schema: SpecNode, seen = new Set<unknown>()): SchemaFacts[] {
  if (seen.has(schema.value)) return [];
  seen.add(schema.value);
  const facts = factsOf(schema);
  return [facts, ...facts.variants.flatMap((variant) => alternativesOf(variant, seen))];
}

function merge(parts: SpecNode[]): SchemaFacts {
  const holder = (key: string) => parts.find((part) => part.raw(key) !== undefined);
  const count = (key: string, tightest: (...values: number[]) => number) => {
    const values = parts.flatMap((part) => part.number(key) ?? []).map(toDouble);
    return values.length > 0 ? tightest(...values) : undefined;
  };
  const bound = (key: string, exclusive: string) => {
    const open = holder(exclusive)?.number(exclusive);
    return [open ?? holder(key)?.number(key), open !== undefined || holder(key)?.flag(exclusive) === true] as const;
  };
  const properties = new Map<string, SpecNode>();
  for (const part of parts.toReversed()) {
    for (const [name, property] of part.get("properties").fields()) {
      // A part that only annotates an inherited property does not hide its type.
      const annotates = ["type", "$ref", "allOf", "oneOf", "anyOf", "enum"].every((key) => !property.get(key).exists);
      if (!annotates || !properties.has(name)) properties.set(name, property);
    }
  }
  const types = parts.flatMap(typesOf);
  const branches = parts.map(branchesOf);
  const real = branches.map((list) => list.filter((branch) => branch.raw("type") !== "null"));
  const constant = holder("const")?.raw("const");
  const members = constant !== undefined ? [constant] : holder("enum")?.get("enum").follow().value;
  const examples = holder("examples")?.raw("examples");
  const [minimum, exclusiveMinimum] = bound("minimum", "exclusiveMinimum");
  const [maximum, exclusiveMaximum] = bound("maximum", "exclusiveMaximum");
  const declared = types.find((type) => type !== "null");
  const typeOfMembers = Array.isArray(members) && typeof members[0] === "string" ? "string" : undefined;
  const implied = properties.size > 0 ? "object" : holder("items") ? "array" : typeOfMembers;
  const type = declared === "file" ? "string" : declared ?? implied;
  return {
    name: holder("$ref")?.text("$ref")?.split("/").pop(),
    type,
    types: type ? [...new Set([type, ...types.filter((one) => one !== "null")])] : [],
    nullable: parts.some(flagsNullable) || types.includes("null") || branches.flat().length > real.flat().length,
    format: declared === "file" || holder("contentMediaType") ? "binary" : holder("format")?.text("format"),
    description: holder("description")?.text("description"),
    enum: Array.isArray(members) ? members : undefined,
    default: holder("default")?.raw("default"),
    example: holder("example")?.raw("example") ?? (Array.isArray(examples) ? examples[0] : undefined),
    minimum,
    maximum,
    exclusiveMinimum,
    exclusiveMaximum,
    multipleOf: holder("multipleOf")?.number("multipleOf"),
    minLength: count("minLength", Math.max),
    maxLength: count("maxLength", Math.min),
    pattern: holder("pattern")?.text("pattern"),
    minItems: count("minItems", Math.max),
    maxItems: count("maxItems", Math.min),
    minProperties: count("minProperties", Math.max),
    readOnly: parts.some((part) => part.flag("readOnly")),
    writeOnly: parts.some((part) => part.flag("writeOnly")),
    deprecated: parts.some((part) => part.flag("deprecated")),
    items: holder("items")?.get("items"),
    properties,
    required: new Set(parts.flatMap(requiredBy)),
    additional: holder("additionalProperties")?.get("additionalProperties"),
    variants: real.find((list) => list.length > 1) ?? [],
    discriminated: holder("discriminator"),
  };
}

/** Every schema that a property may have, looking into each `oneOf` and `anyOf` branch as well. */
export function propertyIn(schema: SpecNode, name: string): SpecNode[] {
  return alternativesOf(schema).flatMap(({ properties }) => properties.get(name) ?? []);
}

/** The name of every property, looking into each `oneOf` and `anyOf` branch as well. */
export function propertyNames(schema: SpecNode): string[] {
  return alternativesOf(schema).flatMap(({ properties }) => [...properties.keys()]);
}

/** Where the file that holds `node` keeps its named schemas: `components.schemas`, or Swagger's `definitions`. */
export function namedSchemas(node: SpecNode): SpecNode {
  const root = node.file.resolve("#", node);
  return root.file.dialect === "2.0" ? root.get("definitions") : root.get("components").field("schemas");
}
