/** What an HTTP template sends if every block is rendered: which query and body keys, and which input goes under each. */
import { isObject, type Json } from "../../../core/json.ts";
import { textsWithPlaceholders } from "../../../expr/parse.ts";
import { inputUses, parseTemplate } from "../../../expr/template.ts";
import type { TextParts } from "../../../expr/tree.ts";
import { type Template, textsOf } from "../format/template.ts";
import { inputsIn, placementsIn } from "./placement.ts";

export interface Sent {
  /** Without its query. */
  path: string;
  /** Top-level keys, without brackets. */
  keys: { query: Set<string>; body: Set<string> };
  /** `key` is absent where it cannot be told. */
  uses: { input: string; place: "query" | "body"; key?: string }[];
  /** Every input that the template mentions anywhere. */
  inputs: Set<string>;
  /** The body's keys cannot be told: it is XML, say, or one input holds all of it. */
  isBodyOpaque: boolean;
}

/** The text with conditionals opened up, and each iteration reduced to its body and a mention of its list. */
function unrolled(parts: TextParts): string {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    if (part.kind === "conditional") return unrolled(part.parts);
    if (part.kind === "iteration") return `${unrolled(part.parts)}{{${part.name}}}`;
    return `{{${inputUses([part]).at(0)?.name ?? "."}}}`;
  }).join("");
}

function inputsInValue(value: Json): string[] {
  return textsWithPlaceholders(value).flatMap((text) => inputUses(parseTemplate(text).parts).map(({ name }) => name));
}

export function sentBy(template: Template): Sent {
  const { path, body, json, file, graphql, form = [], multipart = {}, headers = {} } = template.request;
  const [route, query = ""] = unrolled(path?.parts ?? []).split(/\?(.*)/s);
  const inputs = new Set(textsOf(template).flatMap(({ text }) => inputUses(text.parts).map(({ name }) => name)));
  const sent: Sent = {
    path: route,
    keys: { query: new Set(), body: new Set() },
    uses: [],
    inputs,
    isBodyOpaque: false,
  };
  const add = (place: "query" | "body", written: string | undefined, used: string[]) => {
    const key = written?.includes("{{") ? undefined : written?.replace(/\[.*/s, "");
    if (key) sent.keys[place].add(key);
    else if (place === "body" && used.length > 0) sent.isBodyOpaque = true;
    sent.uses.push(...used.map((input) => ({ input, place, key })));
  };
  const addPairs = (place: "query" | "body", text: string) => {
    for (const [key, value] of new URLSearchParams(text.trim().replaceAll("?", "&"))) {
      add(place, key, inputsIn(key + value));
    }
  };
  addPairs("query", query);
  for (const [key, value] of Object.entries(template.request.query ?? {})) add("query", key, inputsInValue(value));
  if (isObject(json)) {
    for (const [key, value] of Object.entries(json)) add("body", key, inputsInValue(value));
  } else if (json !== undefined || file || graphql) sent.isBodyOpaque = true;
  for (const { key, text } of form) add("body", key, inputsIn(text));
  for (const [key, parts] of Object.entries(multipart)) {
    add("body", key, parts.flatMap(({ value, file }) => value ?? file ?? []).flatMap(({ text }) => inputsIn(text)));
  }
  const text = unrolled(body?.parts ?? []).trim();
  const type = Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1].text;
  if (/^\{(?!\{\w)/.test(text)) {
    for (const { path: [key], input } of placementsIn(text)) {
      add("body", typeof key === "string" ? key : undefined, input ? [input] : []);
    }
  } else if (type ? /urlencoded/i.test(type) : /^[^\s<"]+=/.test(text)) addPairs("body", text);
  else sent.isBodyOpaque ||= text !== "";
  return sent;
}
