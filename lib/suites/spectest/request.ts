/** Builds a step's request. A variable stays text wherever it is put. */
import { locating, problem } from "../../core/diagnostic.ts";
import { type Json, mapStrings, own } from "../../core/json.ts";
import { checkBuilt } from "../../core/limits.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { asText } from "../../core/text.ts";
import { type Position, RequestBuilder, writerAt } from "../../request/mod.ts";
import { requestFrom } from "../../transport/built.ts";
import type { Request } from "../../transport/message.ts";
import type { StepFile } from "./format.ts";
import { DEFAULT, type Targets } from "./targets.ts";

/** A variable's value, or `undefined` to leave its placeholder as written. */
export type Lookup = (name: string) => Json | undefined;

const PLACEHOLDER = /\{\{([\w-]+)\}\}/;
const SOLE_PLACEHOLDER = /^\s*\{\{([\w-]+)\}\}\s*$/;

function fillText(text: string, lookup: Lookup, position: Position = "text"): string {
  const writer = writerAt(position);
  // Splitting at a pattern with a group gives text and names in turn.
  for (const [index, piece] of text.split(PLACEHOLDER).entries()) {
    const value = index % 2 === 0 ? undefined : lookup(piece);
    if (value === undefined) writer.literal(index % 2 === 0 ? piece : `{{${piece}}}`);
    else writer.value(value);
  }
  return writer.finish();
}

/** A string that is only a placeholder takes the variable's own type. */
export function filled(value: Json, lookup: Lookup): Json {
  let characters = 0;
  return mapStrings(value, (text) => {
    const name = SOLE_PLACEHOLDER.exec(text)?.[1];
    const found = name === undefined ? fillText(text, lookup) : lookup(name);
    if (found === undefined) return text;
    characters += asText(found).length;
    checkBuilt(characters);
    return found;
  });
}

/** The two halves of `POST {shop}/orders`. The method defaults to GET. */
export function splitCall(call: string): { method: string; address: string } {
  const text = call.trim();
  const method = /^[A-Za-z]+(?=\s)/.exec(text)?.[0];
  if (method === undefined) return { method: "GET", address: text };
  return { method: method.toUpperCase(), address: text.slice(method.length).trimStart() };
}

/** The alias's own target, else the default one. A lone target also serves calls that name no alias. */
function baseUrlOf(alias: string | undefined, targets: Targets): string {
  const all = Object.values(targets);
  const lone = alias === undefined && all.length === 1 ? all[0] : undefined;
  const baseUrl = own(targets, alias ?? DEFAULT) ?? own(targets, DEFAULT) ?? lone;
  if (baseUrl) return baseUrl;
  throw problem("unsendable", `no target for this call: pass --target ${alias ? `${alias}=` : ""}URL`);
}

export function requestOf(step: StepFile, targets: Targets, lookup: Lookup): Request {
  const { method, address } = splitCall(step.call);
  const builder = new RequestBuilder(method);
  for (const [name, text] of Object.entries(step.headers ?? {})) {
    locating(spanOf(step.headers, name), () => builder.setHeader(name, fillText(text, lookup)));
  }
  const { body = null } = step;
  if (body !== null) {
    locating(spanOf(step, "body"), () => builder.setBody({ kind: "json", value: filled(body, lookup) }));
  }
  return locating(spanOf(step, "call"), () => {
    const alias = /^\{([^{}]+)\}/.exec(address)?.[1];
    const path = fillText(alias ? address.slice(alias.length + 2) : address, lookup, "address");
    const isWholeUrl = alias === undefined && /^https?:\/\//i.test(path);
    return requestFrom(builder.finish(isWholeUrl ? "" : baseUrlOf(alias, targets), path));
  });
}
