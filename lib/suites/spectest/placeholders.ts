/** Fills in `{{name}}`. A variable stays text wherever it is put, and nothing is sent with a placeholder left in it. */
import { problem } from "../../core/diagnostic.ts";
import { isObject, type Json, mapStrings } from "../../core/json.ts";
import { checkBuilt } from "../../core/limits.ts";
import { asText } from "../../core/text.ts";
import { type Position, writerAt } from "../../request/mod.ts";

export interface Lookup {
  has(name: string): boolean;
  /** Throws if there is no such variable. */
  get(name: string): Json;
}

export const PLACEHOLDER = /\{\{([\w-]+)\}\}/g;
const SOLE_PLACEHOLDER = /^\s*\{\{([\w-]+)\}\}\s*$/;
/** Also `{{ name }}` and `{{name.id}}`. */
const ALMOST_PLACEHOLDER = /\{\{\s*([\w-]+)[^{}]*\}\}/g;

/** A body may hold another language's templates, so there only those count that name one of our variables. */
function refuseUnfilled(literal: string, lookup: Lookup, isInBody: boolean): void {
  for (const [written, name] of literal.matchAll(ALMOST_PLACEHOLDER)) {
    if (isInBody && !lookup.has(name)) continue;
    throw problem("bad-placeholder", `${written} would be sent as written`, {
      advice: "a placeholder is {{name}}, with no spaces or dots, and is not filled in a key",
    });
  }
}

function fill(text: string, lookup: Lookup, position: Position, isInBody: boolean): string {
  const writer = writerAt(position);
  // Splitting at a pattern with a group gives text and names in turn.
  for (const [index, piece] of text.split(PLACEHOLDER).entries()) {
    if (index % 2 === 0) {
      refuseUnfilled(piece, lookup, isInBody);
      writer.literal(piece);
      continue;
    }
    const value = lookup.get(piece);
    if (value === null) throw problem("null-variable", `{{${piece}}} is null, which cannot be written as text`);
    writer.value(value);
  }
  return writer.finish();
}

export function filledAddress(text: string, lookup: Lookup): string {
  return fill(text, lookup, "address", false);
}

export function filledHeader(text: string, lookup: Lookup): string {
  return fill(text, lookup, "text", false);
}

function checkKeys(value: Json, lookup: Lookup): void {
  if (Array.isArray(value)) value.forEach((item) => checkKeys(item, lookup));
  if (!isObject(value)) return;
  for (const [key, inner] of Object.entries(value)) {
    refuseUnfilled(key, lookup, true);
    checkKeys(inner, lookup);
  }
}

/** A string that is only a placeholder takes the variable's own type. */
export function filledValue(value: Json, lookup: Lookup): Json {
  checkKeys(value, lookup);
  let characters = 0;
  return mapStrings(value, (text) => {
    const name = SOLE_PLACEHOLDER.exec(text)?.[1];
    const filled = name === undefined ? fill(text, lookup, "text", true) : lookup.get(name);
    characters += asText(filled).length;
    checkBuilt(characters);
    return filled;
  });
}
