/**
 * A request written in a step. It is split into a template and the step's `values`, one for each thing that varies, so
 * that from here on it is a node like any other: wired, fuzzed, journalled and shown by its inputs.
 */
import { collecting, type Diagnostic, error, hasErrors, throwErrors } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { decode, type Dictionary, dictionary, originOf, type Shape, withOrigin } from "../../../core/shape/mod.ts";
import { isNull, toJson, type YamlEntry, type YamlNode, type YamlScalar } from "../../../core/yaml/node.ts";
import { parseYaml } from "../../../core/yaml/parse.ts";
import { parsedAt } from "../../../expr/mistake.ts";
import { findPlaceholders, parsePlaceholder, type Placeholder } from "../../../expr/parse.ts";
import { checkRequestKeys, requestRecord, type Template } from "./template.ts";
import type { ValueSource } from "./value.ts";

/** A request as a template writes it, in plain JSON. */
export type InlineRequest = JsonObject;

const REQUEST_LINE = /^\s*([A-Za-z]+)\s+(\S.*)$/s;

/** `METHOD path` as a mapping. */
function requestLine(line: YamlScalar, problems: Diagnostic[]): YamlNode {
  const [, method, path] = REQUEST_LINE.exec(line.text) ?? [];
  if (!method) problems.push(error("invalid-value", "a request is written METHOD path, as in GET /pets", line));
  const entry = (key: string, text: string): YamlEntry => ({ key: { ...line, text: key }, value: { ...line, text } });
  const entries = [entry("method", method ?? "GET"), entry("path", path ?? "/")];
  return { kind: "map", source: line.source, start: line.start, end: line.end, entries };
}

/** It only notes where the request is written. {@link splitRequest} reads and checks it. */
export const inlineRequest: Shape<InlineRequest> = {
  label: "METHOD path, or request",
  parts: [requestRecord],
  schema: () => ({ anyOf: [{ type: "string" }, requestRecord.schema()] }),
  decode: (node, problems) => withOrigin({}, node.kind === "scalar" ? requestLine(node, problems) : node),
};

/** The keys whose texts hold placeholders, and for each whether its values are fields that go by their names. */
const HOLDS_FIELDS = new Map(Object.entries({
  path: false,
  body: false,
  file: false,
  message: false,
  multipart: false,
  headers: false,
  metadata: false,
  form: true,
  query: true,
  json: true,
  variables: true,
}));

/** A tag that only a template has: a block, or the element of an iteration. */
const TEMPLATE_TAG = /^(?:[?#/]|\s*[.@])/;

class Splitter {
  readonly values: Dictionary<ValueSource>;
  #written: ReadonlySet<string>;

  constructor(written: Dictionary<ValueSource> | undefined, readonly problems: Diagnostic[]) {
    this.values = dictionary(written);
    this.#written = new Set(Object.keys(this.values));
  }

  request(node: YamlNode): YamlNode {
    if (node.kind !== "map") return node;
    const entries = node.entries.map(({ key, value }) => {
      const holdsFields = HOLDS_FIELDS.get(key.text);
      if (holdsFields !== undefined) return { key, value: this.#part(value, key.text, holdsFields, 0) };
      return { key, value: key.text === "graphql" ? this.request(value) : value };
    });
    return { ...node, entries };
  }

  #part(node: YamlNode, name: string, holdsFields: boolean, depth: number): YamlNode {
    if (node.kind === "list") {
      return { ...node, items: node.items.map((item) => this.#part(item, name, holdsFields, depth + 2)) };
    }
    if (node.kind === "map") {
      const entries = node.entries.map(({ key, value }) => {
        if (key.text.includes("{{")) this.problems.push(error("invalid-value", "a key cannot hold a placeholder", key));
        return { key, value: this.#part(value, key.text, holdsFields, depth + 1) };
      });
      return { ...node, entries };
    }
    const hasPlaceholder = node.text.includes("{{");
    // A field at the top is an input even if it is constant, so that a mutation or the fuzzer can vary it by name.
    const isField = holdsFields && depth === 1 && !isNull(node) && node.text !== "";
    if (!hasPlaceholder && !isField) return node;
    const text = hasPlaceholder
      ? parsedAt(node.text, node, () => this.#text(node, name, holdsFields), this.problems)
      : this.#input(name, toJson(node), node);
    return { ...node, text: text ?? "", plain: false };
  }

  /** The text with each placeholder replaced by an input's. */
  #text(node: YamlScalar, name: string, isField: boolean): string {
    const placeholders = findPlaceholders(node.text);
    const inner = ({ inner }: Placeholder): string => node.text.slice(inner.start, inner.end);
    const isKept = (one: Placeholder): boolean => TEMPLATE_TAG.test(inner(one)) || this.#written.has(inner(one).trim());
    for (const one of placeholders) if (!isKept(one)) parsePlaceholder(node.text, one.inner);
    if (isField && !placeholders.some(isKept)) return this.#input(name, node.text, node);
    let text = "";
    let read = 0;
    for (const placeholder of placeholders.filter((one) => !isKept(one))) {
      const lastWord = inner(placeholder).match(/[A-Za-z_]\w*/g)?.at(-1) ?? name;
      text += node.text.slice(read, placeholder.start);
      text += this.#input(lastWord, node.text.slice(placeholder.start, placeholder.end), node);
      read = placeholder.end;
    }
    return text + node.text.slice(read);
  }

  /** Adds an input, and gives its placeholder. */
  #input(wanted: string, value: Json, node: YamlNode): string {
    const stem = wanted.replace(/[^\w-]/g, "_");
    // An input named as the placeholder that feeds it would seem to read itself.
    const isTaken = (name: string): boolean => name in this.values || RESERVED_NAMES.includes(name);
    let name = stem;
    for (let count = 2; isTaken(name); count++) name = `${stem}_${count}`;
    this.values[name] = withOrigin({ value }, node);
    return `{{${name}}}`;
  }
}

/** In a placeholder an input would hide these names. */
const RESERVED_NAMES = ["", "env", "vars", "row", "item", "params", "steps", "inputs", "outputs", "environment"];

/** A request in which the only placeholders are inputs, and the values that feed them. */
export interface SplitRequest {
  request: InlineRequest;
  values: Dictionary<ValueSource>;
}

/** `values` are those that the step writes itself. */
export function splitRequest(
  written: InlineRequest,
  values: Dictionary<ValueSource> | undefined,
  problems: Diagnostic[],
): SplitRequest {
  const splitter = new Splitter(values, problems);
  const original = originOf(written);
  const node = original && splitter.request(original);
  const json = node ? toJson(node) : null;
  const request = withOrigin(isObject(json) ? json : {}, node);
  if (!hasErrors(problems)) collecting(problems, () => inlineTemplate(request));
  return { request, values: splitter.values };
}

const templates = new WeakMap<InlineRequest, Template>();

/** A request that comes from a journal has no file, and is read from its JSON. */
export function inlineTemplate(request: InlineRequest): Template {
  const known = templates.get(request);
  if (known) return known;
  const node = originOf(request) ?? parseYaml({ path: "<journal>", text: JSON.stringify(request) });
  const decoded = decode(requestRecord, node);
  const protocol = decoded.rpc ? "grpc" : "http";
  if (decoded.graphql) decoded.method ??= "POST";
  const problems: Diagnostic[] = [];
  checkRequestKeys(decoded, protocol, problems);
  throwErrors(problems);
  const template = withOrigin<Template>({ adapter: "", protocol, request: decoded }, node);
  templates.set(request, template);
  return template;
}
