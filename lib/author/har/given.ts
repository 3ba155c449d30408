/** Finds the values that a response gave, each with the expression that reads it. */
import { isNumber, isObject, type Json, tryParseJson } from "../../core/json.ts";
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

function inJson(root: Json, isWanted: IsWanted): Given[] {
  const found: Given[] = [];
  const keys: (string | number)[] = [];
  function visit(value: Json): void {
    if (Array.isArray(value) || isObject(value)) {
      for (const [key, inner] of keys.length < DEEPEST ? Object.entries(value) : []) {
        keys.push(Array.isArray(value) ? Number(key) : key);
        visit(inner);
        keys.pop();
      }
    } else if ((typeof value === "string" || isNumber(value)) && isWanted(String(value))) {
      const names = keys.filter((key) => typeof key === "string");
      const expression = keys.reduce<string>(member, "body");
      const facts = { isNumber: isNumber(value), holder: names.at(-2), isListed: names.length < keys.length };
      found.push({ value: String(value), name: names.at(-1) ?? "id", expression, ...facts });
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
    const lead = /[^\d\n<>]{0,40}>?$/.exec(text.slice(Math.max(0, index - 41), index))?.[0].trimStart() ?? "";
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

/** Only the values that `isWanted` are kept, so that a large response costs little. */
export function givenBy({ headers, mediaType, text = "" }: Exchange, isWanted: IsWanted): Given[] {
  const json = /json/.test(mediaType) ? tryParseJson(text) : undefined;
  return [...json === undefined ? inPage(text, isWanted) : inJson(json, isWanted), ...inHeaders(headers, isWanted)];
}
