/** Tells which of a call's values is the id that a field asks for. */
import { factsOf } from "../../../contract/openapi/mod.ts";
import { folded, keyNames, nounOf } from "../../../contract/resources/mod.ts";
import { isNumber } from "../../../core/json.ts";
import type { Endpoint, Field } from "../api/endpoint.ts";
import { collectionAt } from "../api/layout.ts";
import type { Seen } from "../api/sample.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The names under which a thing may be known, the likeliest first. */
export const HANDLES = [
  "id",
  "uid",
  "uuid",
  "name",
  "slug",
  "login",
  "username",
  "key",
  "number",
  "title",
  "path",
  "sha",
];

/** The shape of the collection that a path parameter picks from: `/pets` for the `{id}` of `/pets/{id}/toys`. */
export function collectionFor(endpoint: Endpoint, field: Field): string {
  return collectionAt(`${endpoint.pathBefore(field)}{${field.name}}`);
}

/** From 0, for a value that the field cannot take, to 1. */
export function typeFit({ schema, in: place, keys }: Field, { value }: Seen): number {
  const { type, format, enum: members } = factsOf(schema);
  if (members) return 0;
  if (format === "uuid") return Number(UUID.test(String(value)));
  if (type === "integer" || type === "number") {
    return Number(isNumber(value) || (place === "path" && /^\d+$/.test(String(value))));
  }
  if (type !== "string") return Number(type === undefined);
  return typeof value === "string" ? 1 : keys.length === 0 ? 0.6 : 0;
}

/** How well a value of the thing itself serves as its id in this field, from 0 to 1. */
export function keyFit(field: Field, noun: string, seen: Seen): number {
  const name = folded(field.name);
  if (seen.holder !== undefined) {
    return seen.holder === name && HANDLES.includes(seen.name) ? typeFit(field, seen) : 0;
  }
  const own = keyNames(field.name, noun, field.description);
  const names = [...new Set([...own, ...HANDLES.flatMap((handle) => [handle, noun + handle]), ""])];
  const rank = names.indexOf(seen.name);
  const isSpelledOut = name.length > 2 && seen.name.endsWith(name) && !name.endsWith("id");
  const fit = rank >= 0 ? 1 - rank / (names.length * 1.5) : isSpelledOut ? 0.85 : 0;
  // A server may tidy what it was sent, so what it returns is the surer source.
  return fit * typeFit(field, seen) * (seen.spot.in === "input" ? 0.97 : 1);
}

/** The value of a create that fills one of its remover's path parameters. */
export function keyAmongSeen(remover: Endpoint, field: Field, seen: readonly Seen[]): Seen | undefined {
  const noun = folded(nounOf(collectionFor(remover, field)));
  const scored = seen.map((one) => ({ one, fit: keyFit(field, noun, one) })).filter(({ fit }) => fit > 0);
  return scored.sort((a, b) => b.fit - a.fit).at(0)?.one;
}
