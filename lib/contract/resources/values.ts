/** Chooses what a lifecycle sends: every required value, and the few optional ones that make a test worth running. */
import { isObject, type Json, own } from "../../core/json.ts";
import { conventionalText, suits, textFits } from "../openapi/example.ts";
import {
  exampleOf,
  factsOf,
  type Operation,
  type Parameter,
  preferredMedia,
  RESERVED_HEADERS,
  type SpecNode,
} from "../openapi/mod.ts";
import { acceptedBy, returnedBy } from "./entity.ts";
import type { Key, Resource } from "./infer.ts";
import { keyNamed, pathKeys } from "./wiring.ts";
import { wordsOf } from "./words.ts";

export type Value =
  /** With `fresh`, the value names something new: a language that can should make one up for each run. */
  | { kind: "literal"; value: Json; fresh?: "uuid" | "integer" }
  /** Text that must differ from run to run: `prefix`, `length` random letters and digits, `suffix`. */
  | { kind: "unique"; prefix: string; length: number; suffix: string }
  /** A key of this resource, or of one that it depends on. */
  | { kind: "key"; key: Key }
  /** What the create sent as this body property. */
  | { kind: "sent"; name: string }
  /** What the create's response holds here. */
  | { kind: "returned"; path: string[] };

export interface Field {
  in: Parameter["in"] | "body";
  /** Empty for a body that is not an object, and so is sent whole. */
  name: string;
  value: Value;
}

const NAMING = /^(name|title|username|login|slug|label|key|code|sku|handle|subject|value|id)$/;
const PROSE = /^(description|summary|notes?|comment|body|text|message|fullname|displayname)$/;

const lastWord = (name: string) => wordsOf(name).at(-1) ?? "";

export function isProse(name: string): boolean {
  return PROSE.test(wordsOf(name).join(""));
}

export function isNaming(name: string): boolean {
  return NAMING.test(lastWord(name));
}

/** Unique text where the schema allows it, since names tend to clash; else the schema's example. */
export function freshValue(name: string, schema: SpecNode, example?: Json, isKey = false): Value {
  const facts = factsOf(schema);
  const isCounter = facts.type === "integer" && !facts.enum && facts.maximum === undefined;
  if ((isKey || name === "id") && (isCounter || facts.format === "uuid")) {
    return {
      kind: "literal",
      value: isCounter ? 2_000_000_001 : exampleOf(schema.holding({ format: "uuid" })),
      fresh: isCounter ? "integer" : "uuid",
    };
  }
  const isEmail = conventionalText(facts, name)?.includes("@");
  const isFree = (isKey || isNaming(name) || isProse(name)) && conventionalText(facts, name) === undefined;
  if ((facts.type ?? "string") === "string" && !facts.enum && facts.format !== "binary" && (isEmail || isFree)) {
    const suffix = isEmail ? "@example.com" : "";
    const length = Math.min(Math.max(8, (facts.minLength ?? 0) - 3), (facts.maxLength ?? 99) - 3 - suffix.length, 64);
    const fits = (character: string) => textFits(facts, `aat${character.repeat(length)}${suffix}`);
    if (length >= 4 && fits("a") && fits("7")) return { kind: "unique", prefix: "aat", length, suffix };
  }
  return {
    kind: "literal",
    value: example !== undefined && suits(facts, example) ? example : exampleOf(schema, "minimal", name),
  };
}

/** Path keys, and the other required parameters. A path parameter with no key is left out. */
export function parameterFields(operation: Operation, resources: readonly Resource[]): Field[] {
  const path = [...pathKeys(operation, resources)].map(([name, key]): Field => ({
    in: "path",
    name,
    value: { kind: "key", key },
  }));
  const needed = operation.parameters.filter(({ name, in: place, required, schema, example }) =>
    place === "path"
      ? !path.some((field) => field.name === name) &&
        (factsOf(schema).enum ?? factsOf(schema).default ?? example) !== undefined &&
        !isNaming(name)
      : required && !(place === "header" && RESERVED_HEADERS.test(name))
  );
  return [
    ...path,
    ...needed.map((one) => ({ in: one.in, name: one.name, value: freshValue(one.name, one.schema, one.example) })),
  ];
}

/** The body of a create. `wanted` names optional properties that later steps rely on. */
export function createFields(resource: Resource, resources: readonly Resource[], wanted: ReadonlySet<string>): Field[] {
  const media = preferredMedia(resource.create.body?.content ?? []);
  const { properties, required } = acceptedBy(resource.create);
  if (!media?.schema.exists) return [];
  if (properties.size === 0) {
    return [{ in: "body", name: "", value: { kind: "literal", value: media.example ?? exampleOf(media.schema) } }];
  }
  const sample = [media.example, factsOf(media.schema).example].find(isObject);
  return [...properties].flatMap(([name, schema]): Field[] => {
    const facts = factsOf(schema);
    const isReference = /^ids?$/.test(lastWord(name));
    const isTelling = /^(name|title|password)$/.test(name) ||
      (facts.example !== undefined && suits(facts, facts.example));
    if (!required.has(name) && !wanted.has(name) && (isReference || !isTelling || facts.deprecated)) return [];
    const key = required.has(name) ? keyNamed(name, resources) : undefined;
    const value: Value = key && key.resource !== resource
      ? { kind: "key", key }
      : freshValue(name, schema, own(sample, name));
    return [{ in: "body", name, value }];
  });
}

/** The body of an update: `changed` anew, and what else it needs as the create left it. */
export function updateFields(resource: Resource, created: readonly Field[], changed: string): Field[] {
  const { properties, required } = acceptedBy(resource.update!);
  const entity = returnedBy(resource.create);
  // Servers judge an upload by its extension, so a new name keeps one.
  const isUpload = [...acceptedBy(resource.create).properties.values()].some((one) => factsOf(one).format === "binary");
  return [...properties].flatMap(([name, schema]): Field[] => {
    const wasSent = created.some((field) => field.in === "body" && field.name === name);
    if (name !== changed && !required.has(name) && !(wasSent && resource.update!.method === "PUT")) return [];
    const fresh = freshValue(name, schema);
    if (fresh.kind === "unique" && isUpload && isNaming(name)) fresh.suffix = ".txt";
    const kept: Value | undefined = wasSent
      ? { kind: "sent", name }
      : entity?.facts.properties.has(name)
      ? { kind: "returned", path: [...entity.path, name] }
      : undefined;
    return [{ in: "body", name, value: name !== changed && kept ? kept : fresh }];
  });
}
