/** Chooses what a lifecycle sends: every required value, and the few optional ones that make a test worth running. */
import { isObject, type Json, own } from "../../core/json.ts";
import { conventionalText, NO_HOST, suits, textFits } from "../openapi/example.ts";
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
import { withoutRealHosts } from "./hosts.ts";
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

/** One request of a test. */
export interface OperationCall {
  operation: Operation;
  fields: Field[];
}

const NAMING = /^(name|title|username|login|slug|label|key|code|sku|handle|subject|value|id)$/;
const ADDRESSING = /^(path|filename|file|folder|dir|directory|alias|identifier|topic|tag|domain|namespace|bucket)$/;
const PROSE = /^(description|summary|notes?|comment|body|text|message|fullname|displayname)$/;

const lastWord = (name: string) => wordsOf(name).at(-1) ?? "";

export function isProse(name: string): boolean {
  return PROSE.test(wordsOf(name).join(""));
}

export function isNaming(name: string): boolean {
  return NAMING.test(lastWord(name));
}

/** Whether a field holds the id of something else. */
export function isReference(name: string): boolean {
  return /^(uu?)?ids?$/.test(lastWord(name));
}

/** A switch such as `auto_init`, which gives a new resource the content that operations beneath it need. */
export function isSeeding(name: string, schema: SpecNode): boolean {
  return factsOf(schema).type === "boolean" && /^(init|initiali[sz]e|seed|populate)$/.test(lastWord(name));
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
    const suffix = isEmail ? `@${NO_HOST}` : "";
    const length = Math.min(Math.max(8, (facts.minLength ?? 0) - 3), (facts.maxLength ?? 99) - 3 - suffix.length, 64);
    const fits = (character: string) => textFits(facts, `aat${character.repeat(length)}${suffix}`);
    if (length >= 4 && fits("a") && fits("7")) return { kind: "unique", prefix: "aat", length, suffix };
  }
  const value = example !== undefined && suits(facts, example) ? example : exampleOf(schema, "minimal", name);
  return { kind: "literal", value: facts.enum ? value : withoutRealHosts(value) };
}

/** Path keys, and the other required parameters. A path parameter with no key is left out. */
export function parameterFields(operation: Operation, resources: readonly Resource[]): Field[] {
  const path = [...pathKeys(operation, resources)].map(([name, key]): Field => ({
    in: "path",
    name,
    value: { kind: "key", key },
  }));
  const needed = operation.parameters.filter(({ name, in: place, required, schema, example }) => {
    if (place !== "path") return required && !(place === "header" && RESERVED_HEADERS.test(name));
    const isSuggested = (factsOf(schema).enum ?? factsOf(schema).default ?? example) !== undefined;
    return isSuggested && !isNaming(name) && !path.some((field) => field.name === name);
  });
  return [
    ...path,
    ...needed.map((one) => ({ in: one.in, name: one.name, value: freshValue(one.name, one.schema, one.example) })),
  ];
}

/** The names under which a client may choose what identifies a resource, in the path or the body of its create. */
export function keyFieldsOf({ keys }: Resource): string[] {
  return keys.flatMap(({ origin }) => {
    if (origin.from === "request") return [origin.name];
    return origin.from === "body" ? origin.path.slice(-1) : [];
  });
}

/** Whether a value is made up anew for each run, or belongs to something that the test itself made. */
export function isFresh(value: Value): boolean {
  return value.kind !== "literal" || value.fresh !== undefined;
}

/** The body of a create. `wanted` names optional properties that later steps rely on. */
export function createFields(resource: Resource, resources: readonly Resource[], wanted: ReadonlySet<string>): Field[] {
  const media = preferredMedia(resource.create.body?.content ?? []);
  const { properties, required } = acceptedBy(resource.create);
  if (!media?.schema.exists) return [];
  if (properties.size === 0) {
    const value = withoutRealHosts(media.example ?? exampleOf(media.schema));
    return [{ in: "body", name: "", value: { kind: "literal", value } }];
  }
  const sample = [media.example, factsOf(media.schema).example].find(isObject);
  const keyFields = keyFieldsOf(resource);
  const fields = [...properties].flatMap(([name, schema]): Field[] => {
    const facts = factsOf(schema);
    if (isSeeding(name, schema)) return [{ in: "body", name, value: { kind: "literal", value: true } }];
    const isWorthSending = /^(name|title|password)$/.test(name) ||
      (facts.example !== undefined && suits(facts, facts.example));
    if (!required.has(name) && !wanted.has(name) && (isReference(name) || !isWorthSending || facts.deprecated)) {
      return [];
    }
    const key = required.has(name) ? keyNamed(name, resources) : undefined;
    const value: Value = key && key.resource !== resource
      ? { kind: "key", key }
      : freshValue(name, schema, own(sample, name), keyFields.includes(name));
    return [{ in: "body", name, value }];
  });
  if (fields.some(({ value }) => isFresh(value))) return fields;
  // Some servers answer a repeated create with what exists already, which the test would then delete.
  for (const field of fields) {
    const schema = properties.get(field.name);
    const value = schema && ADDRESSING.test(lastWord(field.name))
      ? freshValue(field.name, schema, undefined, true)
      : field.value;
    if (isFresh(value)) return fields.map((other) => other === field ? { ...field, value } : other);
  }
  return fields;
}

/** The body of an update: `changed` anew, and what else it needs as the create left it. */
export function updateFields(update: Operation, create: OperationCall, changed?: string): Field[] {
  const { properties, required } = acceptedBy(update);
  const entity = returnedBy(create.operation);
  // Servers judge an upload by its extension, so a new name keeps one.
  const isUpload = [...acceptedBy(create.operation).properties.values()].some((one) =>
    factsOf(one).format === "binary"
  );
  return [...properties].flatMap(([name, schema]): Field[] => {
    const wasSent = create.fields.some((field) => field.in === "body" && field.name === name);
    if (name !== changed && !required.has(name) && !(wasSent && update.method === "PUT")) return [];
    const fresh = freshValue(name, schema);
    if (fresh.kind === "unique" && isUpload && isNaming(name)) fresh.suffix = ".txt";
    if (name === changed) return [{ in: "body", name, value: fresh }];
    if (wasSent) return [{ in: "body", name, value: { kind: "sent", name } }];
    const wasReturned = entity?.facts.properties.has(name);
    const value: Value = entity && wasReturned ? { kind: "returned", path: [...entity.path, name] } : fresh;
    return [{ in: "body", name, value }];
  });
}
