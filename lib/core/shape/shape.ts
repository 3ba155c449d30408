/** A shape declares a part of a file format once, and gives its type, strict decoding, JSON Schema and docs. */
import { type Diagnostic, error, type Span } from "../diagnostic.ts";
import type { JsonObject } from "../json.ts";
import { entryOf, isNull, type YamlNode } from "../yaml/node.ts";

export interface Shape<T> {
  /** What it takes, for messages and docs: `a list`. */
  readonly label: string;
  /** Adds what is wrong to `problems`. After an error the result is not to be used. */
  decode(node: YamlNode, problems: Diagnostic[], key: string): T;
  schema(): JsonObject;
  /** The shapes inside this one, which docs walk to find every table. */
  readonly parts?: readonly Shape<unknown>[];
}

export type Infer<S> = S extends Shape<infer T> ? T : never;

/** Decoded objects and lists carry their node under this key. Spreading keeps it, and JSON leaves it out. */
const ORIGIN = Symbol("origin");

export function withOrigin<T extends object>(value: T, node: YamlNode | undefined): T {
  (value as { [ORIGIN]?: YamlNode })[ORIGIN] = node;
  return value;
}

/** The node that a decoded object or list was read from. */
export function originOf(value: object | undefined): YamlNode | undefined {
  return (value as { [ORIGIN]?: YamlNode } | undefined)?.[ORIGIN];
}

/** Where a decoded object, or the value under one of its keys, was written. */
export function spanOf(value: object | undefined, key?: string | number): Span | undefined {
  const node = originOf(value);
  if (!node || key === undefined) return node;
  if (node.kind === "list") return node.items[Number(key)] ?? node;
  const entry = entryOf(node, String(key));
  if (!entry) return node;
  return entry.value.kind === "scalar" && !isNull(entry.value) ? entry.value : entry.key;
}

/** Where a key of a decoded object was written. */
export function keySpanOf(value: object | undefined, key: string): Span | undefined {
  return entryOf(originOf(value), key)?.key ?? originOf(value);
}

/** Reports that `node` is not what `key` takes. The result stands in for the value, which is never used. */
export function mismatch(node: YamlNode, problems: Diagnostic[], key: string, label: string): never {
  const found = foundInstead(node);
  problems.push(error("wrong-type", `${key} must be ${label}${found ? `, not ${found}` : ""}`, node));
  return undefined as never;
}

/** What a node is. A plain scalar needs no words, since the message points at it. */
function foundInstead(node: YamlNode): string | undefined {
  if (node.kind !== "scalar") return node.kind === "map" ? "a mapping" : "a list";
  if (isNull(node)) return "empty";
  return node.plain ? undefined : "quoted text";
}
