/** The YAML tree. Every node is a span of its file, so an error can point at it. */
import type { Span } from "../diagnostic.ts";
import { type Json, type JsonObject, numberFromText } from "../json.ts";

interface Placed extends Span {
  /** Set where an alias or a `<<` merge put the content here. */
  readonly aliased?: boolean;
}

export interface YamlScalar extends Placed {
  readonly kind: "scalar";
  readonly text: string;
  /** Unquoted and not tagged as a string, so it may mean a number, a boolean or null. */
  readonly plain: boolean;
}

export interface YamlList extends Placed {
  readonly kind: "list";
  readonly items: readonly YamlNode[];
}

export interface YamlEntry {
  readonly key: YamlScalar;
  readonly value: YamlNode;
}

export interface YamlMap extends Placed {
  readonly kind: "map";
  readonly entries: readonly YamlEntry[];
}

export type YamlNode = YamlScalar | YamlList | YamlMap;

const WORDS = new Map<string, Json>([
  ...["", "~", "null", "Null", "NULL"].map((word): [string, Json] => [word, null]),
  ...["true", "True", "TRUE"].map((word): [string, Json] => [word, true]),
  ...["false", "False", "FALSE"].map((word): [string, Json] => [word, false]),
]);

/**
 * What unquoted text means, by YAML 1.2: `no`, `on` and dates are strings. So are digits with a leading zero, such as
 * the postcode `01234`, which as a number would lose it.
 */
export function plainValue(text: string): Json {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (text.charCodeAt(0) > 57) return text;
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  if (/^(?:0x[\da-fA-F]+|0o[0-7]+)$/.test(text)) return numberFromText(BigInt(text).toString());
  const match = /^(?:\+|(-))?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d*))?([eE][+-]?\d+)?$/.exec(text);
  if (!match) return text;
  const [, sign = "", whole = "0", fraction, exponent = ""] = match;
  return numberFromText(`${sign}${whole}${fraction ? `.${fraction}` : ""}${exponent}`);
}

export function isNull(node: YamlNode): boolean {
  return node.kind === "scalar" && node.plain && node.text.length <= 4 && WORDS.get(node.text) === null;
}

export function toJson(node: YamlNode): Json {
  if (node.kind === "scalar") return node.plain ? plainValue(node.text) : node.text;
  if (node.kind === "list") return node.items.map(toJson);
  return Object.fromEntries(node.entries.map(({ key, value }) => [key.text, toJson(value)])) as JsonObject;
}

export function entryOf(node: YamlNode | undefined, key: string): YamlEntry | undefined {
  return node?.kind === "map" ? node.entries.find((entry) => entry.key.text === key) : undefined;
}

/** The node at a path of keys and indexes, or the deepest one on the way to it. */
export function nodeAt(node: YamlNode, keys: readonly (string | number)[]): YamlNode {
  for (const key of keys) {
    const next: YamlNode | undefined = node.kind === "list" ? node.items[Number(key)] : entryOf(node, `${key}`)?.value;
    if (!next) break;
    node = next;
  }
  return node;
}
