/** Builds a step's request. A variable stays text wherever it is put. */
import { type Problem, problem } from "../../core/diagnostic.ts";
import { type Json, mapStrings, own } from "../../core/json.ts";
import { checkBuilt } from "../../core/limits.ts";
import { spanOf } from "../../core/shape/mod.ts";
import { asText, percentEncode } from "../../core/text.ts";
import { Body } from "../../transport/body.ts";
import { headerKey, type Request } from "../../transport/message.ts";
import type { StepFile } from "./format.ts";
import { DEFAULT, type Targets } from "./targets.ts";

/** A variable's value, or `undefined` to leave its placeholder as written. */
export type Lookup = (name: string) => Json | undefined;

const PLACEHOLDER = /\{\{([\w-]+)\}\}/g;

function fill(text: string, lookup: Lookup, write: (value: string, at: number) => string = (value) => value): string {
  return text.replace(PLACEHOLDER, (whole, name, at) => {
    const value = lookup(name);
    return value === undefined ? whole : write(asText(value), at);
  });
}

/** A string that is only a placeholder takes the variable's own type. */
export function filled(value: Json, lookup: Lookup): Json {
  let characters = 0;
  return mapStrings(value, (text) => {
    const sole = /^\s*\{\{([\w-]+)\}\}\s*$/.exec(text)?.[1];
    const found = sole === undefined ? fill(text, lookup) : lookup(sole);
    if (found === undefined) return text;
    checkBuilt(characters += asText(found).length);
    return found;
  });
}

export function splitCall(call: string): { method: string; address: string } {
  const [, method = "GET", address] = /^(?:([A-Za-z]+)\s+)?(.*)$/s.exec(call.trim())!;
  return { method: method.toUpperCase(), address };
}

function urlOf(step: StepFile, targets: Targets, lookup: Lookup): string {
  const refusal = (message: string): Problem => problem("unsendable", message, { span: spanOf(step, "call") });
  const [, alias, rest] = /^(?:\{([^{}]+)\})?(.*)$/s.exec(splitCall(step.call).address)!;
  const address = fill(rest, lookup, (value, at) => {
    // With nothing before it, a variable is the address itself, such as a saved Location.
    if (at === 0) return value;
    if (!/^https?:\/\/[^/?#]*$/i.test(rest.slice(0, at))) return percentEncode(value);
    if (/^[\w.:[\]-]+$/.test(value)) return value;
    throw refusal("a variable in the host may hold only a name and a port");
  });
  const dots = (text: string): number => text.split("?")[0].split("/").filter((part) => /^\.\.?$/.test(part)).length;
  if (dots(address) > dots(rest)) throw refusal('a variable cannot put "." or ".." into a path');
  if (!alias && /^https?:\/\//i.test(address)) return address;
  const all = Object.values(targets);
  const base = own(targets, alias ?? DEFAULT) ?? own(targets, DEFAULT) ?? (!alias && all.length === 1 && all[0]);
  if (!base) throw refusal(`no target for this call: pass --target ${alias ? `${alias}=` : ""}URL`);
  return base + (/^(?:[/?]|$)/.test(address) ? "" : "/") + address;
}

export function requestOf(step: StepFile, targets: Targets, lookup: Lookup): Request {
  const url = urlOf(step, targets, lookup);
  const headers = Object.fromEntries(
    Object.entries(step.headers ?? {}).map(([name, text]) => [name, fill(text, lookup)]),
  );
  const body = (step.body ?? null) === null ? undefined : new Body(JSON.stringify(filled(step.body!, lookup)));
  if (body && !headerKey(headers, "Content-Type")) headers["Content-Type"] = "application/json";
  return { method: splitCall(step.call).method, url, headers, body };
}
