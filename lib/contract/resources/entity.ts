/** The object that an operation takes or returns, and the shape of its path. */
import { factsOf, type Operation, preferredMedia, type SchemaFacts, type SpecNode } from "../openapi/mod.ts";
import { folded, singular } from "./words.ts";

export interface Entity {
  /** The way to it in the response body: empty, or an envelope's key such as `data`. */
  path: string[];
  /** Equal for two operations that return the same named schema. */
  identity: unknown;
  facts: SchemaFacts;
}

/** The format that some frameworks put at the end of every path: `/pets.json`, `/pets/{id}.json`. */
const FORMAT_SUFFIX = /\.(json|xml)$/;

/** A path without its parameters' names or a format suffix, such as `/pets/{}`. */
export function pathShape(path: string): string {
  return path.replace(FORMAT_SUFFIX, "").replace(/\{[^{}]*\}/g, "{}").replace(/\/$/, "");
}

/** The shape of a path without the parameters at its end: `/pets` for `/pets/{id}`. */
export function collectionOf(path: string): string {
  return pathShape(path).replace(/(\/[^/]*\{\}[^/]*)+$/, "");
}

/** The fixed segments of a path. */
export function literals(path: string): string[] {
  return pathShape(path).split("/").filter((segment) => segment !== "" && !segment.includes("{"));
}

/** What a path is about: its last fixed segment, in the singular. */
export function nounOf(path: string): string {
  return singular(literals(path).at(-1) ?? "item");
}

export function returnedBy(operation: Operation): Entity | undefined {
  const schema = preferredMedia(operation.success?.content ?? [])?.schema;
  if (!schema) return undefined;
  const facts = factsOf(schema);
  if (facts.properties.size === 0) return undefined;
  const envelopeNames = ["data", "result", folded(nounOf(operation.path))];
  const envelope = [...facts.properties].find(([key, inner]) =>
    envelopeNames.includes(folded(key)) && factsOf(inner).properties.size > 0
  );
  if (!envelope || facts.properties.has("id")) return { path: [], identity: schema.follow().value, facts };
  const [key, inner] = envelope;
  return { path: [key], identity: inner.follow().value, facts: factsOf(inner) };
}

/** The properties of an operation's request body that a client may send. */
export function acceptedBy(operation: Operation): { properties: Map<string, SpecNode>; required: Set<string> } {
  const schema = preferredMedia(operation.body?.content ?? [])?.schema;
  if (!schema) return { properties: new Map(), required: new Set() };
  const own = factsOf(schema);
  // Of several alternatives the first is used, so that what is sent fits at least one.
  const all = own.variants.length > 0 ? [own, factsOf(own.variants[0])] : [own];
  const properties = all.flatMap((facts) => [...facts.properties]).filter(([, it]) => !factsOf(it).readOnly);
  const required = new Set(all.flatMap((facts) => [...facts.required]));
  const undescribed = [...required].filter((name) => all.every((facts) => !facts.properties.has(name)));
  const asText = undescribed.map((name) => [name, schema.holding({ type: "string" })] as const);
  return { properties: new Map([...properties, ...asText]), required };
}

export function isScalar(facts: SchemaFacts): boolean {
  return ["string", "integer", "number"].includes(facts.type ?? "");
}
