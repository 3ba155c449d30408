/** GJSON paths (the syntax of tidwall/gjson 1.18), read straight from JSON text. Only the result is built. */
import { type Json, parseJson } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { globMatches, holds } from "./condition.ts";
import { deeper, MODIFIERS } from "./modifiers.ts";
import { type Key, parsePath, type Segment } from "./path.ts";
import { items, members, nextItem, skipSpace, skipString, skipValue, unquote } from "./scan.ts";

export { isJsonText } from "./scan.ts";

// Throughout, a value is an offset in a text, so that passing through it costs nothing, and `""` is "missing".

function rawAt(text: string, at: number): string {
  return at === 0 && (text[0] === "{" || text[0] === "[") ? text : text.slice(at, skipValue(text, at));
}

function bounded(raw: string): string {
  if (raw.length > limit("BODY_BYTES")) throw overLimit("BODY_BYTES", "the result of the GJSON path");
  return raw;
}

/** What is left when a key or index is absent: modifiers and pipes that follow it directly still run. */
function absent(path: Segment[], next: number): string {
  return next < path.length && (path[next].piped || path[next].kind !== "key") ? walk("", 0, path, next) : "";
}

function inObject(text: string, at: number, key: Key, path: Segment[], next: number): string {
  for (at = nextItem(text, at + 1); at >= 0; at = nextItem(text, skipValue(text, at))) {
    const end = skipString(text, at);
    const name = unquote(text.slice(at, end));
    at = nextItem(text, end);
    if (at < 0) break;
    if (key.glob ? !globMatches(key.glob, name) : name !== key.name) continue;
    const found = walk(text, at, path, next);
    if (found !== "") return found;
  }
  return absent(path, next);
}

function inArray(text: string, start: number, { index, hash, query }: Key, path: Segment[], next: number): string {
  if (index === undefined && !hash && !query) return absent(path, next);
  let pipe = next;
  while (pipe < path.length && !path[pipe].piped) pipe++;
  const each = query?.all || (hash && pipe > next) ? path.slice(next, pipe) : undefined;
  const results: string[] = [];
  let count = 0;
  for (let at = nextItem(text, start + 1); at >= 0; at = nextItem(text, skipValue(text, at)), count++) {
    if (query) {
      const scalar = text[at] !== "{" && text[at] !== "[";
      if ((scalar && query.path.length > 0) || !holds(query, walk(text, at, query.path, 0))) continue;
    }
    if (each) {
      const found = walk(text, at, each, 0);
      if (found !== "") results.push(found);
    } else if (query || count === index) return walk(text, at, path, next);
  }
  if (each) return walk(bounded(`[${results.join(",")}]`), 0, path, pipe);
  return hash ? walk(String(count), 0, path, next) : absent(path, next);
}

function dig(raw: string, path: Segment[], found: string[], depth: number): string[] {
  const here = walk(raw, 0, path, 0);
  if (here !== "") found.push(here);
  const children = raw[0] === "[" ? items(raw) : raw[0] === "{" ? members(raw).map(([, value]) => value) : [];
  for (const child of children) dig(child, path, found, deeper(depth));
  return found;
}

function build(text: string, at: number, segment: Exclude<Segment, Key>): string {
  switch (segment.kind) {
    case "literal":
      return segment.raw;
    case "modifier":
      return MODIFIERS[segment.name](rawAt(text, at), segment.argument);
    case "dig":
      return `[${dig(rawAt(text, at), segment.path, [], 0).join(",")}]`;
    case "multipath": {
      const parts = segment.entries.flatMap(({ name, path }) => {
        const found = walk(text, at, path, 0);
        return found === "" ? [] : segment.object ? `${JSON.stringify(name)}:${found}` : found;
      });
      return segment.object ? `{${parts.join(",")}}` : `[${parts.join(",")}]`;
    }
  }
}

function walk(text: string, at: number, path: Segment[], step: number): string {
  if (step === path.length) return rawAt(text, at);
  const segment = path[step];
  if (segment.kind !== "key") return walk(bounded(build(text, at, segment)), 0, path, step + 1);
  if (text[at] === "{") return inObject(text, at, segment, path, step + 1);
  return text[at] === "[" ? inArray(text, at, segment, path, step + 1) : "";
}

const parsed = new Map<string, Segment[]>();
const PATHS_KEPT = 2000;

/** The JSON text that `path` selects, spelled as in the document, or `undefined` if there is none. */
export function gjsonRaw(text: string, path: string): string | undefined {
  const isJsonLines = path.startsWith("..");
  let segments = parsed.get(path);
  if (!segments) {
    if (parsed.size >= PATHS_KEPT) parsed.clear();
    segments = parsePath(isJsonLines ? path.slice(2) : path);
    parsed.set(path, segments);
  }
  try {
    const document = isJsonLines ? `[${items(`[${text}]`).join(",")}]` : text.slice(skipSpace(text, 0));
    return walk(document, 0, segments, 0) || undefined;
  } catch (thrown) {
    // The engine's own bound on the length of a string can be met before ours is checked.
    throw thrown instanceof RangeError ? overLimit("BODY_BYTES", "the result of the GJSON path") : thrown;
  }
}

/** The value that `path` selects, with its numbers' digits kept, or `undefined` if there is none. */
export function gjson(text: string, path: string): Json | undefined {
  const raw = gjsonRaw(text, path);
  try {
    return raw === undefined ? undefined : parseJson(raw);
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return undefined;
    throw thrown;
  }
}

/** Turns `$`, `$.a` and `a[3]` into GJSON. Escaped brackets and quoted strings stay as they are. */
export function fromDollarPath(path: string): string {
  if (path === "$") return "@this";
  if (path[0] !== "$" && !path.includes("[")) return path;
  return path.replace(/^\$(?:\.|(?=\[\d+\]))/, "").replace(
    /\\.|"(?:[^"\\]|\\.)*"|(^|[.|(])?\[(\d+)\]/gs,
    (whole, before?: string, index?: string, at?: number) => index ? (before ?? (at ? "." : "")) + index : whole,
  );
}

/** The path that names exactly this key of an object. */
export function escapeKey(key: string): string {
  return key.replace(/[\\.|*?#@!()[\]{},"]|^\$$/g, "\\$&");
}
