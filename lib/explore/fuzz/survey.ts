/** Finds where a template puts each input, by rendering it with a mark in every one. */
import { Problem } from "../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { buildRequest, type RequestContext } from "../../suites/graph/engine.ts";
import { type BoundNode, elementType, type Input, textsOf } from "../../suites/graph/project/mod.ts";
import { headerValue, type Request } from "../../transport/message.ts";
import type { Spot } from "./case.ts";

/** Digits, so that it is valid both inside and outside JSON quotes. */
export function markOf(node: BoundNode, name: string): string {
  return `7310946${String(node.inputs.findIndex((input) => input.name === name)).padStart(4, "0")}8527`;
}

/** A stand-in for an input's value that any template can render. */
export function markedValue(node: BoundNode, { name, type }: Input): Json {
  const texts = textsOf(node.template).map(({ text }) => text.text).join("\n");
  const mark = markOf(node, name);
  if (!elementType(type) && !texts.includes(`{{#${name}}}`)) return mark;
  const keys = [...texts.matchAll(/\{\{\s*\.([^{}\s]+)/g)].map((match) => [match[1], mark]);
  return [keys.length > 0 ? Object.fromEntries(keys) : mark];
}

export function joinPath(keys: readonly string[]): string {
  return keys.map((key) => key.replace(/[\\.]/g, "\\$&")).join(".");
}

export function splitPath(path: string): string[] {
  return (path.match(/(?:\\.|[^.])+/gs) ?? []).map((key) => key.replace(/\\(.)/gs, "$1"));
}

export function isForm({ headers }: Request): boolean {
  return /x-www-form-urlencoded/i.test(headerValue(headers, "Content-Type") ?? "");
}

export type Entry = Spot & { value: Json; inList: boolean };

function jsonEntries(value: Json, keys: string[], inList: boolean): Entry[] {
  const children = Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
  return children.flatMap(([key, child]) => [
    { where: "body" as const, path: joinPath([...keys, key]), value: child, inList: inList || Array.isArray(value) },
    ...jsonEntries(child, [...keys, key], inList || Array.isArray(value)),
  ]);
}

/** Every query parameter, header and body field of a request, each container before what it holds. */
export function entriesOf(request: Request): Entry[] {
  const pairs = (where: Spot["where"], all: Iterable<[string, string]>): Entry[] =>
    [...all].map(([path, value]) => ({ where, path, value, inList: false }));
  const { url, headers, body } = request;
  return [
    ...isForm(request) ? pairs("body", new URLSearchParams(body?.text)) : jsonEntries(body?.json ?? null, [], false),
    ...pairs("query", new URLSearchParams(url.split(/\?(.*)/s)[1])),
    ...pairs("header", Object.entries(headers)),
  ];
}

/** The places whose whole value is an input's mark; for a list, the innermost lists that hold it. */
export function spotsOf(entries: readonly Entry[], mark: string, isList: boolean): Entry[] {
  const lists = entries.filter(({ value }) => isList && Array.isArray(value) && JSON.stringify(value).includes(mark));
  if (lists.length === 0) {
    return entries.filter(({ value }) => !Array.isArray(value) && !isObject(value) && String(value) === mark);
  }
  return lists.filter((list) => !lists.some((other) => other.path.startsWith(`${list.path}.`)));
}

/** For an inline path that takes its origin from an earlier step. Nothing is sent to it. */
const SOME_ORIGIN = "http://localhost";

/** The request with marks in the given inputs, or nothing if the template cannot render that. */
export function markedRequest(context: RequestContext, node: BoundNode, inputs: readonly Input[]): Request | undefined {
  const marks: JsonObject = Object.fromEntries(inputs.map((input) => [input.name, markedValue(node, input)]));
  try {
    return buildRequest(context, node, { inputs: marks, caller: { plan: context.plan, origin: SOME_ORIGIN } }).request;
  } catch (thrown) {
    if (thrown instanceof Problem) return undefined;
    throw thrown;
  }
}
