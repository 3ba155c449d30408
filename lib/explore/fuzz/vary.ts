/** Builds the request of a case: the step's own, with some inputs changed and some places patched. */
import { problem } from "../../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, mapStrings, own } from "../../core/json.ts";
import { formEncode } from "../../core/text.ts";
import { inputUses } from "../../expr/template.ts";
import { valueText } from "../../expr/values.ts";
import {
  buildRequest,
  type PreparedRequest,
  type RequestContext,
  type RequestValues,
} from "../../suites/graph/engine.ts";
import type { BoundNode, Input } from "../../suites/graph/project/mod.ts";
import { Body } from "../../transport/body.ts";
import { mergeHeaders, type Request, setHeader } from "../../transport/message.ts";
import type { Change, Spot } from "./case.ts";
import { entriesOf, isForm, markedValue, markOf, splitPath, spotsOf } from "./survey.ts";

function unsendable(message: string): never {
  throw problem("unsendable", message);
}

function patchedJson(document: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json | undefined {
  if (key === undefined) return value;
  if (Array.isArray(document)) {
    return document.map((item, index) => (String(index) === key ? patchedJson(item, rest, value) : item)).filter((
      item,
    ) => item !== undefined);
  }
  const object = isObject(document) ? document : {};
  const entries = Object.entries({ ...object, [key]: patchedJson(own(object, key), rest, value) });
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined)) as JsonObject;
}

function patchedPairs(text: string, name: string, value: Json | undefined): string {
  const kept = text.split("&").filter((pair) => pair !== "" && !new URLSearchParams(pair).has(name));
  return [...kept, ...value === undefined ? [] : [`${formEncode(name)}=${formEncode(valueText(value))}`]].join("&");
}

/** Sets a place of a request, or with no value removes it. */
function patched(request: Request, { where, path }: Spot, value: Json | undefined): Request {
  if (where === "header") {
    const headers = mergeHeaders(request.headers);
    setHeader(headers, path, value === undefined ? undefined : valueText(value));
    return { ...request, headers };
  }
  if (where === "query") {
    const [address, query = ""] = request.url.split(/\?(.*)/s);
    return { ...request, url: `${address}?${patchedPairs(query, path, value)}`.replace(/\?$/, "") };
  }
  if (isForm(request)) return { ...request, body: new Body(patchedPairs(request.body?.text ?? "", path, value)) };
  if (request.body && !request.body.isJson) unsendable(`the body is not JSON, so "${path}" cannot be changed`);
  return { ...request, body: new Body(JSON.stringify(patchedJson(request.body?.json, splitPath(path), value))) };
}

export function changedInputs(inputs: JsonObject, changes: readonly Change[]): JsonObject {
  const changed = { ...inputs };
  for (const change of changes) {
    if (!("input" in change)) continue;
    if (change.value === undefined) delete changed[change.input];
    else changed[change.input] = change.value;
  }
  return changed;
}

/** Some servers decode `%2F` before they route, and would then follow the dots. */
function refuseTraversal(node: BoundNode, changes: readonly Change[]): void {
  const { path } = node.template.request;
  const route = path?.text.split(/(?<!\{\{)\?/)[0] ?? "";
  for (const change of changes) {
    const isInPath = "input" in change &&
      inputUses(path?.parts ?? []).some(({ name }) => name === change.input && route.includes(name));
    if (isInPath && /(?:^|[/\\])\.\.?(?:[/\\]|$)/.test(valueText(change.value ?? ""))) {
      unsendable("the value could lead to a different path");
    }
  }
}

/** An input that a case changes. */
interface Varied {
  input: Input;
  value?: Json;
}

/** Gives each place that an input's mark has reached the case's own value, or removes it. */
function withoutMark(marked: Request, node: BoundNode, { input, value }: Varied): Request {
  const mark = markOf(node, input.name);
  let request = marked;
  for (const spot of spotsOf(entriesOf(request), mark, Array.isArray(markedValue(node, input))).reverse()) {
    // A template that quotes a number sends numbers as text, and the case keeps to that.
    const asText = typeof spot.value === "string" && (isNumber(value) || typeof value === "boolean");
    request = patched(request, spot, asText ? valueText(value) : value);
  }
  const { body } = request;
  if (body?.json !== undefined && body.text.includes(mark)) {
    const filled = mapStrings(body.json, (text) => text.replaceAll(mark, () => valueText(value ?? "")));
    request = { ...request, body: new Body(JSON.stringify(filled)) };
  }
  if (JSON.stringify([request.url, request.headers, request.body?.text]).includes(mark)) {
    unsendable(`the template cannot leave "${input.name}" out`);
  }
  return request;
}

/**
 * A template cannot leave a required field out, or put text where it writes a bare number. So it is rendered with marks
 * in those inputs, and the places that they reach are then removed or given the case's own value.
 */
export function variedRequest(
  context: RequestContext,
  node: BoundNode,
  base: RequestValues,
  changes: readonly Change[],
): PreparedRequest {
  refuseTraversal(node, changes);
  const varied = changes.filter((change) => "input" in change)
    .flatMap(({ input: name, value }): Varied[] =>
      node.inputs.filter((input) => input.name === name).map((input) => ({ input, value }))
    )
    .filter(({ input, value }) => value !== undefined || !input.optional || !canOmit(context, node, base, input.name));
  const renderWithMarks = (some: readonly Varied[]): PreparedRequest => {
    const marks = some.map(({ input }) => ({ input: input.name, value: markedValue(node, input) }));
    const inputs = changedInputs(base.inputs, [...changes, ...marks]);
    return buildRequest(context, node, { ...base, inputs, exactPath: true });
  };

  const removed = varied.filter(({ value }) => value === undefined || value === null);
  const built = renderWithMarks(removed);
  let { request } = built;
  const scalars = varied.filter(({ value }) => !Array.isArray(value) && !isObject(value));
  // Only a body that is written as text needs marks for these. Under `json`, a value keeps its own type.
  const { body, message } = node.template.request;
  const mayBeJson = (body ?? message) && !isForm(request);
  const marked = mayBeJson && scalars.length > 0 ? renderWithMarks(scalars).request.body : undefined;
  if (marked?.isJson) request = { ...request, body: marked };
  for (const one of marked?.isJson ? scalars : removed) request = withoutMark(request, node, one);
  for (const change of changes) if ("where" in change) request = patched(request, change, change.value);
  return { ...built, request };
}

/** Whether the template itself can do without an input. */
function canOmit(context: RequestContext, node: BoundNode, base: RequestValues, input: string): boolean {
  try {
    return Boolean(buildRequest(context, node, { ...base, inputs: changedInputs(base.inputs, [{ input }]) }));
  } catch {
    return false;
  }
}
