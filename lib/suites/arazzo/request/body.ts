/** Builds a request's body from its payload and replacements. */
import { bodyKind, essence, matchMedia, preferredMedia } from "../../../contract/openapi/media.ts";
import type { Operation } from "../../../contract/openapi/operation.ts";
import { Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { isObject, type Json, tryParseJson } from "../../../core/json.ts";
import { asText } from "../../../core/text.ts";
import { isJsonText } from "../../../query/gjson/scan.ts";
import { describedForm, describedParts, describedXml } from "../../../request/described.ts";
import type { Payload } from "../../../request/mod.ts";
import type { RequestBody } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";

export interface BuiltBody {
  contentType: string;
  payload: Payload;
  /** What `$request.body` reads: the structure where there is one, else the text. */
  value: Json;
}

/** Gives a fault in building a request its error code and, if it has none, its place. */
export function refusingAs<T>(code: string, span: Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    throw new Problem(thrown.diagnostics.map((found) => ({ ...found, code, span: found.span ?? span })));
  }
}

const isXmlType = (type: string) => /[/+]xml$/.test(essence(type));

function build(
  body: RequestBody,
  operation: Operation,
  header: string | undefined,
  scope: Scope,
): BuiltBody | undefined {
  const content = operation.body?.content ?? [];
  const declared = preferredMedia(content)?.type;
  const contentType = asText(body.contentType?.(scope)) || header ||
    (declared?.includes("*") === false ? declared : "application/json");
  const kind = isXmlType(contentType) ? "xml" : /^multipart\//i.test(contentType) ? "multipart" : bodyKind(contentType);
  const media = matchMedia(content, contentType);
  const encoding = media?.schema.parent?.get("encoding");

  const readsAsJson = kind === "json" || (body.jsonText && (kind === "form" || kind === "multipart"));
  const position = readsAsJson ? "json" : kind === "xml" || kind === "form" ? kind : "text";
  let value = body.payload ? body.payload(scope, position) : body.replacements.length > 0 ? {} : undefined;
  if (value === undefined) return undefined;
  // Text goes out as it was written unless a replacement has to look inside it.
  let text = typeof value === "string" && (kind !== "json" || body.literal || isJsonText(value)) ? value : undefined;
  if (text !== undefined && readsAsJson) value = tryParseJson(text) ?? text;
  if (kind !== "json" && isObject(value)) text = undefined;
  if (kind === "xml" && isObject(value)) value = text = describedXml(value, media?.schema);

  for (const { target, value: replacement, span } of body.replacements) {
    if (kind === "form" && typeof value === "string") value = Object.fromEntries(new URLSearchParams(value));
    const next = replacement(scope);
    if (next === undefined) continue;
    const replaced = refusingAs("invalid-request-body", span, () => target(kind === "xml").replace(value!, next));
    if (replaced.places === 1) {
      value = replaced.payload;
      text = undefined;
    } else scope.warn(`a replacement is left out: its target selects ${replaced.places} places, not one`, true);
  }
  if (text === undefined && isObject(value) && kind === "form") text = describedForm(value, encoding);
  if (text === undefined && isObject(value) && kind === "multipart") {
    return { contentType, payload: { kind, parts: describedParts(value, media?.schema, encoding) }, value };
  }
  if (text === undefined && (kind === "form" || kind === "multipart")) {
    throw problem("invalid-request-body", `a payload of type ${essence(contentType)} must be a mapping or text`);
  }
  const written = text ?? (kind === "json" ? JSON.stringify(value) : asText(value));
  return { contentType, payload: { kind: "content", content: written }, value };
}

/** `header` is the step's own Content-Type parameter. There is no body when the payload has no value. */
export function buildBody(body: RequestBody, operation: Operation, header: string | undefined, scope: Scope) {
  return refusingAs("invalid-request-body", body.span, () => build(body, operation, header, scope));
}
