/** The `@` modifiers. Each maps raw JSON to raw JSON, where `""` is a missing value. */
import { isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { compareCodePoints } from "../order.ts";
import { isJsonText, items, members, unquote } from "./scan.ts";

const array = (elements: string[]) => `[${elements.join(",")}]`;
const object = (pairs: [string, string][]) => `{${pairs.map((pair) => pair.join(":")).join(",")}}`;

function options(argument: string): JsonObject {
  const value = tryParseJson(argument);
  return isObject(value) ? value : {};
}

/** One level further into a document, refusing to pass the nesting limit. */
export function deeper(depth: number): number {
  if (depth >= limit("NESTING")) throw overLimit("NESTING", "the JSON document");
  return depth + 1;
}

function flatten(raw: string, deep: boolean, depth = 0): string {
  const inside = (item: string) => (deep ? flatten(item, true, deeper(depth)) : item).slice(1, -1).trim();
  return array(items(raw).map((item) => item[0] === "[" ? inside(item) : item).filter((item) => item !== ""));
}

function join(raw: string, preserve: boolean): string {
  const pairs = items(raw).filter((item) => item[0] === "{").flatMap(members);
  return object(preserve ? pairs : [...new Map(pairs.map((pair) => [unquote(pair[0]), pair])).values()]);
}

function group(raw: string): string {
  const rows: [string, string][][] = [];
  for (const [key, column] of members(raw)) {
    if (column[0] === "[") items(column).forEach((item, row) => (rows[row] ??= []).push([key, item]));
  }
  return array(rows.map(object));
}

/** An array on one line, unless there is an object in it. */
function oneLine(raw: string, depth: number): string | undefined {
  if (raw[0] !== "[") return raw[0] === "{" ? undefined : raw;
  const parts = items(raw).map((item) => oneLine(item, deeper(depth)));
  return parts.includes(undefined) ? undefined : `[${parts.join(", ")}]`;
}

function pretty(whole: string, { indent = "  ", prefix = "", width = 80, sortKeys }: JsonObject): string {
  const blank = (text: unknown) => String(text).replace(/[^ \t\r\n]/g, "");
  const draw = (raw: string, margin: string, column: number, depth: number): string => {
    if (raw[0] !== "[" && raw[0] !== "{") return raw;
    const line = oneLine(raw, depth);
    if (line !== undefined && line.length <= Number(String(width)) - column) return line;
    const inner = margin + blank(indent);
    const pairs = raw[0] === "{" ? members(raw) : items(raw).map((item) => ["", item]);
    if (sortKeys === true) pairs.sort(([a], [b]) => compareCodePoints(unquote(a), unquote(b)));
    const lines = pairs.map(([key, value]) => {
      const head = key === "" ? inner : `${inner}${key}: `;
      return head + draw(value, inner, head.length + 1, deeper(depth));
    });
    return raw[0] + (lines.length > 0 ? `\n${lines.join(",\n")}\n${margin}` : "") + (raw[0] === "[" ? "]" : "}");
  };
  const drawn = draw(whole, blank(prefix), blank(prefix).length, 0);
  return /^[[{]/.test(drawn) ? `${drawn}\n` : drawn;
}

const unicodeEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
/** A scalar counts as a list of one, and a missing value as an empty list. */
const listed = (raw: string) => raw[0] === "[" ? items(raw) : raw === "" ? [] : [raw];

export const MODIFIERS: Record<string, (raw: string, argument: string) => string> = {
  this: (raw) => raw,
  valid: (raw) => isJsonText(raw) ? raw : "",
  ugly: (raw) => raw.replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|[ \t\r\n]+/gs, "$1"),
  pretty: (raw, argument) => pretty(raw, options(argument)),
  reverse: (raw) =>
    raw[0] === "[" ? array(items(raw).reverse()) : raw[0] === "{" ? object(members(raw).reverse()) : raw,
  flatten: (raw, argument) => raw[0] === "[" ? flatten(raw, options(argument).deep === true) : raw,
  join: (raw, argument) => raw[0] === "[" ? join(raw, options(argument).preserve === true) : raw,
  keys: (raw) => array(raw[0] === "{" ? members(raw).map(([key]) => key) : listed(raw).map(() => "null")),
  values: (raw) => array(raw[0] === "{" ? members(raw).map(([, value]) => value) : listed(raw)),
  tostr: (raw) => JSON.stringify(raw).replace(/[<>&\u2028\u2029]/g, unicodeEscape),
  fromstr: (raw) => raw[0] === '"' ? unquote(raw).trim() : raw === "null" ? "" : raw,
  group: (raw) => raw[0] === "{" ? group(raw) : "",
};
