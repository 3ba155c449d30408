/** Finds the values that a response gave, each with the expression that reads it. */
import { isNumber, isObject, type Json, tryParseJson } from "../../core/json.ts";
import { mapValues } from "../../core/shape/mod.ts";
import type { Pair } from "../inline/request.ts";
import { literalExpression, member } from "../inline/text.ts";
import type { Exchange } from "./recording.ts";

export interface Given {
  value: string;
  /** What the response calls it. */
  name: string;
  expression: string;
  isNumber?: boolean;
  /** The last key above it, as `owner` is for `owner.id`. */
  holder?: string;
  /** It is in a list, whose order may differ next time. */
  isListed?: boolean;
}

/** A run of the characters that ids and tokens are made of. */
const PAGE_TOKEN = /[\w+/.:~-]+=*/g;

/** Long enough, and mixed enough, not to turn up by chance. */
export function isDistinctive(value: string): boolean {
  return value.length >= 6 &&
    (/\d/.test(value) || (value.length >= 12 && /[a-z][A-Z]/.test(value)) || value.length >= 24);
}

const DEEPEST = 32;
const PLAIN_HEADERS =
  /^(?:date|expires|last-modified|server|vary|content-.*|cache-control|access-control-.*|x-frame-options)$/;

type IsWanted = (value: string) => boolean;

/** A list may hold one value thousands of times. */
const MOST_PLACES = 4;

function inJson(root: Json, isWanted: IsWanted): Given[] {
  const found: Given[] = [];
  const counts = new Map<string, number>();
  const keys: (string | number)[] = [];
  function note(value: string, isNumber: boolean): void {
    const names = keys.filter((key) => typeof key === "string");
    const name = names.at(-1) ?? "id";
    const count = counts.get(`${name} ${value}`) ?? 0;
    if (count === MOST_PLACES) return;
    counts.set(`${name} ${value}`, count + 1);
    const expression = keys.reduce<string>(member, "body");
    found.push({ value, name, expression, isNumber, holder: names.at(-2), isListed: names.length < keys.length });
  }
  function enter(key: string | number, value: Json): void {
    keys.push(key);
    if (keys.length <= DEEPEST) visit(value);
    keys.pop();
  }
  function visit(value: Json): void {
    if (Array.isArray(value)) value.forEach((item, index) => enter(index, item));
    else if (isObject(value)) { for (const key in value) enter(key, value[key]); }
    else if (value !== null && typeof value !== "boolean" && isWanted(String(value))) {
      note(String(value), isNumber(value));
    }
  }
  visit(root);
  return found;
}

/** A URL gives its segments and its query's values too. */
function inAddress(url: string, expression: string, isWanted: IsWanted): Given[] {
  const [route, query = ""] = url.split("#")[0].split("?");
  const segments = route.split("/");
  const found: Given[] = [];
  for (const [index, value] of segments.entries()) {
    const after = "/[^/?#]*".repeat(segments.length - index - 1);
    const pattern = JSON.stringify(`([^/?#]+)${after}(?:[?#]|$)`);
    const isId = /^\d+$/.test(value) || isDistinctive(value);
    if (isId && isWanted(value)) {
      found.push({ value, name: "id", holder: segments[index - 1], expression: `capture(${expression}, ${pattern})` });
    }
  }
  for (const [name, value] of new URLSearchParams(query)) {
    const pattern = JSON.stringify(`[?&]${name.replace(/\W/g, "\\$&")}=([^&#]*)`);
    if (isWanted(value)) found.push({ value, name, expression: `capture(${expression}, ${pattern})` });
  }
  return found;
}

function inHeaders(headers: readonly Pair[], isWanted: IsWanted): Given[] {
  return headers.flatMap(({ name: written, value }): Given[] => {
    const name = written.toLowerCase();
    const expression = member("headers", name);
    if (name === "location") return inAddress(value, expression, isWanted);
    if (name !== "set-cookie") return isWanted(value) && !PLAIN_HEADERS.test(name) ? [{ value, name, expression }] : [];
    return cookiesIn(value).filter((cookie) => isWanted(cookie.value)).map((cookie) => ({
      ...cookie,
      expression: member("cookies", cookie.name),
    }));
  });
}

/** Firefox joins several `Set-Cookie` headers with line breaks. */
export function cookiesIn(header: string): Pair[] {
  return header.split("\n").map((line) => {
    const [name, value = ""] = line.split(";")[0].trim().split(/=(.*)/s);
    return { name, value };
  });
}

/** A page gives a value after some fixed text, such as `name="_csrf" value="`. */
function inPage(text: string, isWanted: IsWanted): Given[] {
  const found = new Map<string, Given>();
  for (const { 0: token, index } of text.matchAll(PAGE_TOKEN)) {
    // An `=` at the end is base64's padding, or else belongs to an attribute.
    const value = isWanted(token) ? token : token.replace(/=+$/, "");
    if (found.has(value) || !isWanted(value)) continue;
    // Digits may differ next time, and so may what is on another line or in another tag.
    const before = text.slice(Math.max(0, index - 60), index);
    const lead =
      (/name=["'][^"'\d]+["'] +value=["']$/.exec(before) ?? /(?<![A-Za-z])[^\d\n<>]{0,40}>?$/.exec(before))?.[0]
        .trimStart() ?? "";
    const name = (lead.match(/[A-Za-z_][\w-]*/g) ?? []).findLast((word) =>
      !/^(?:value|content|type|hidden)$/.test(word)
    );
    const isField = /name=["'][^"']+["'] +value=["']$/.test(lead);
    if (!name || !(isField || isDistinctive(value)) || text.indexOf(lead) + lead.length !== index) continue;
    const pattern = `${lead.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(${PAGE_TOKEN.source})`;
    found.set(value, { value, name, expression: `capture(text, ${literalExpression(pattern)})` });
  }
  return [...found.values()];
}

/** All that a plan needs of a response. */
export interface Reading {
  given: Given[];
  /** A JSON body without its lists' items and its inner objects. */
  outline?: Json;
}

/** Only the values that `isWanted` are kept, so that a large response costs little. */
export function readResponse({ headers, mediaType, text = "" }: Exchange, isWanted: IsWanted): Reading {
  const json = /json/.test(mediaType) ? tryParseJson(text) : undefined;
  const given = [
    ...json === undefined ? inPage(text, isWanted) : inJson(json, isWanted),
    ...inHeaders(headers, isWanted),
  ];
  const flat = (value: Json): Json => (Array.isArray(value) || isObject(value) ? [] : value);
  return { given, outline: isObject(json) ? mapValues(json, flat) : json && flat(json) };
}
