/** Reads a GJSON path into segments. The syntax has no errors: whatever is nothing else is a key. */
import { limit, overLimit } from "../../core/limits.ts";
import { type Condition, type Glob, globOf } from "./condition.ts";
import { MODIFIERS } from "./modifiers.ts";
import { skipString, unquote } from "./scan.ts";

export interface Key {
  kind: "key";
  /** What it names in an object. In an array it is an index, `#` or a query instead. */
  name: string;
  glob?: Glob;
  index?: number;
  hash?: boolean;
  query?: Condition & { path: Segment[]; all: boolean };
}

type Part =
  | Key
  | { kind: "modifier"; name: string; argument: string }
  | { kind: "dig"; path: Segment[] }
  | { kind: "literal"; raw: string }
  | { kind: "multipath"; object: boolean; entries: { name: string; path: Segment[] }[] };

/** `piped` segments follow a `|`, so they see a `#` mapping's whole result rather than each element. */
export type Segment = Part & { piped: boolean };

/** The first offset from `at` that holds one of `stops` outside brackets, strings and escapes. */
function find(text: string, at: number, stops: string): number {
  for (let depth = 0; at < text.length; at++) {
    const character = text[at];
    if (depth === 0 && stops.includes(character)) return at;
    if (character === "\\") at++;
    else if (character === '"') at = skipString(text, at) - 1;
    else if ("([{".includes(character)) {
      if (++depth > limit("NESTING")) throw overLimit("NESTING", "the GJSON path");
    } else if (")]}".includes(character) && depth > 0) depth--;
  }
  return text.length;
}

function readQuery(text: string, all: boolean, depth: number): Key["query"] {
  const split = find(text, 0, "!=<>%");
  const [operator = ""] = /^(?:==|!=|!%|<=|>=|[=<>%])/.exec(text.slice(split)) ?? [];
  const value = text.slice(split + operator.length).trim();
  return {
    path: split === 0 || text.slice(0, split).trim() === "" ? [] : parsePath(text.slice(0, split).trim(), depth + 1),
    operator: operator === "==" ? "=" : operator,
    value: /^".*"$/s.test(value) ? unquote(value) : value,
    all,
  };
}

function readKey(path: string, start: number, depth: number): [Key, number] {
  let end = start;
  let query: Key["query"];
  if (path[start] === "#" && (path[start + 1] === "(" || path[start + 1] === "[")) {
    end = find(path, start + 2, ")]");
    if (end < path.length) query = readQuery(path.slice(start + 2, end), path[end + 1] === "#", depth);
  }
  while (end < path.length && path[end] !== "." && path[end] !== "|") end += path[end] === "\\" ? 2 : 1;
  const text = path.slice(start, end);
  const glob = !query && /[*?]/.test(text.replace(/\\./gs, "")) ? globOf(text) : undefined;
  const index = /^\d+$/.test(text) ? Number(text) : undefined;
  return [{ kind: "key", name: text.replace(/\\(.?)/gs, "$1"), glob, index, hash: text === "#", query }, end];
}

function readEntry(text: string, depth: number): { name: string; path: Segment[] } {
  const colon = find(text, 0, ":@");
  if (text[colon] === ":") {
    const name = text.slice(0, colon);
    return { name: name[0] === '"' ? unquote(name) : name, path: parsePath(text.slice(colon + 1), depth + 1) };
  }
  const [last] = text.split(/(?<!\\)[.|]/).slice(-1);
  return { name: /[[\]{}()#|!]/.test(last) ? "_" : last, path: parsePath(text, depth + 1) };
}

function readMultipath(path: string, start: number, depth: number): [Part, number] | undefined {
  const close = find(path, start + 1, "]}");
  if (close === path.length) return undefined;
  const inside = path.slice(start + 1, close);
  const entries: { name: string; path: Segment[] }[] = [];
  for (let at = 0; at < inside.length;) {
    const end = find(inside, at, ",");
    entries.push(readEntry(inside.slice(at, end), depth));
    at = end + 1;
  }
  return [{ kind: "multipath", object: path[start] === "{", entries }, close + 1];
}

function readModifier(path: string, start: number, depth: number): [Part, number] | undefined {
  const [name] = path.slice(start + 1).split(/[.|:]/, 1);
  if (name !== "dig" && !Object.hasOwn(MODIFIERS, name)) return undefined;
  const after = start + 1 + name.length;
  const end = path[after] === ":" ? find(path, after + 1, /[[{"]/.test(path[after + 1] ?? "") ? ".|" : "|") : after;
  const argument = path.slice(after + 1, end);
  return [
    name === "dig" ? { kind: "dig", path: parsePath(argument, depth + 1) } : { kind: "modifier", name, argument },
    end,
  ];
}

function readLiteral(path: string, start: number): [Part, number] | undefined {
  const rest = path.slice(start + 1);
  const raw = /^[[{"]/.test(rest)
    ? rest.slice(0, find(rest, 0, ".|"))
    : /^(?:-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)(?=$|[.|])/.exec(rest)?.[0];
  return raw === undefined ? undefined : [{ kind: "literal", raw }, start + 1 + raw.length];
}

const READERS: Record<string, typeof readModifier | undefined> = {
  "@": readModifier,
  "!": readLiteral,
  "[": readMultipath,
  "{": readMultipath,
};

export function parsePath(path: string, depth = 0): Segment[] {
  const segments: Segment[] = [];
  for (let at = 0; at <= path.length;) {
    if (depth + segments.length > limit("NESTING")) throw overLimit("NESTING", "the GJSON path");
    const piped = path[at - 1] === "|";
    const before = segments.at(-1);
    // After a plain key and a dot, `!` starts a key like any other character.
    const plain = path[at] === "!" && !piped && before?.kind === "key" && !before.hash && !before.query;
    const inner = depth + segments.length;
    const [part, end] = (plain ? undefined : READERS[path[at]]?.(path, at, inner)) ?? readKey(path, at, inner);
    segments.push({ ...part, piped });
    at = end + 1;
  }
  return segments;
}
