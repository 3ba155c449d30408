/** Builds a request's body from its payload and replacements. */
import { bodyKind, essence, matchMedia, preferredMedia } from "../../../contract/openapi/media.ts";
import type { SpecNode } from "../../../contract/openapi/node.ts";
import type { Operation } from "../../../contract/openapi/operation.ts";
import type { Media } from "../../../contract/openapi/parts.ts";
import { factsOf } from "../../../contract/openapi/schema.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, mapStrings, own, tryParseJson } from "../../../core/json.ts";
import { asText } from "../../../core/text.ts";
import { isJsonText } from "../../../query/gjson/scan.ts";
import { describedForm, describedParts, describedXml } from "../../../request/described.ts";
import type { Payload, Position } from "../../../request/mod.ts";
import { isMultipartType } from "../../../request/multipart.ts";
import type { RequestBody } from "../document/model.ts";
import type { Originals } from "../expression/originals.ts";
import { type Gaps, refusingAs } from "./gaps.ts";

export interface BuiltBody {
  contentType: string;
  payload: Payload;
  /** What `$request.body` reads: the structure where there is one, else the text. */
  value: Json;
}

type Format = "json" | "form" | "multipart" | "xml" | "other";

/** A body on its way. While `text` is set, that is what goes out, exactly as it was written. */
interface Draft {
  value: Json;
  text?: string;
}

const INVALID_BODY = "invalid-request-body";

function formatOf(contentType: string): Format {
  if (/[/+]xml$/.test(essence(contentType))) return "xml";
  return isMultipartType(contentType) ? "multipart" : bodyKind(contentType);
}

/** The path of the first property that the payload writes and the schema requires, but that got no value. */
function lostProperty(written: Json | undefined, value: Json | undefined, schema: SpecNode, format: Format): string[] {
  if (Array.isArray(written) && Array.isArray(value)) {
    const { items } = factsOf(schema);
    const lost = items && written.map((item, index) => lostProperty(item, value[index], items, format));
    return lost?.find((path) => path.length > 0) ?? [];
  }
  if (!isObject(written) || !isObject(value)) return [];
  const { properties, required } = factsOf(schema);
  for (const [name, item] of Object.entries(written)) {
    const given = own(value, name);
    // Only JSON can carry a null; the other formats drop it.
    const isLost = given === undefined || (given === null && item !== null && format !== "json");
    if (isLost && required.has(name)) return [name];
    const property = properties.get(name);
    const deeper = property ? lostProperty(item, given, property, format) : [];
    if (deeper.length > 0) return [name, ...deeper];
  }
  return [];
}

function draftOf(value: Json, body: RequestBody, format: Format, position: Position, media?: Media): Draft {
  if (format === "xml" && isObject(value)) {
    const text = describedXml(value, media?.schema);
    return { value: text, text };
  }
  // Text that an expression gives becomes a JSON string, unless it is JSON already.
  if (typeof value !== "string" || (format === "json" && !body.isText && !isJsonText(value))) return { value };
  const structure = position === "json" ? tryParseJson(value) ?? value : value;
  return format !== "json" && isObject(structure) ? { value: structure } : { value: structure, text: value };
}

function withReplacements(draft: Draft, body: RequestBody, format: Format, gaps: Gaps): Draft {
  for (const { target, value: replacement, span } of body.replacements) {
    const { value, absences, surprises } = gaps.read(replacement);
    // Leaving it out would send the payload's placeholder in place of the value that was meant.
    if (value === undefined && surprises.length > 0) gaps.refuse("a replacement has no value", absences, span);
    if (value === undefined) continue;
    const isFormText = format === "form" && typeof draft.value === "string";
    const before = isFormText ? formFields(asText(draft.value)) : draft.value;
    const { payload, places } = refusingAs(INVALID_BODY, span, () => target(format === "xml").replace(before, value));
    if (places === 1) draft = { value: payload };
    else if (gaps.scope.isDryRun) gaps.scope.noteAbsent(`a replacement's target selects ${places} places`);
    else throw problem(INVALID_BODY, `a replacement's target selects ${places} places, not one`, { span });
  }
  return draft;
}

/** A name that comes several times gives a list. */
function formFields(text: string): Json {
  const pairsByName = Map.groupBy(new URLSearchParams(text), ([name]) => name);
  return Object.fromEntries([...pairsByName].map(([name, pairs]) => {
    return [name, pairs.length === 1 ? pairs[0][1] : pairs.map(([, value]) => value)];
  }));
}

function payloadOf({ value, text }: Draft, format: Format, media: Media | undefined, originals: Originals): Payload {
  const bytes = format === "form" || format === "multipart" ? undefined : originals.bytesOf(value);
  if (bytes && (format !== "json" || originals.isBinary(value))) return { kind: "content", content: bytes };
  if (originals.hasBinaries && format !== "multipart") {
    mapStrings(value, (item) => {
      if (!originals.isBinary(item)) return item;
      throw problem(
        INVALID_BODY,
        "a binary value can be sent only as the whole payload, or as a part of a multipart one",
      );
    });
  }
  if (text !== undefined) return { kind: "content", content: text };
  if (format === "json") return { kind: "json", value };
  if (format === "xml" || format === "other") return { kind: "content", content: asText(value) };
  if (!isObject(value)) throw problem(INVALID_BODY, `a ${format} payload must be a mapping or text`);
  const encoding = media?.encoding;
  if (format === "form") return { kind: "form", text: describedForm(value, encoding) };
  return {
    kind: "multipart",
    parts: describedParts(value, media?.schema, encoding, (item) => originals.bytesOf(item)),
  };
}

function build(body: RequestBody, operation: Operation, headerType: string | undefined, gaps: Gaps) {
  const content = operation.body?.content ?? [];
  const declaredType = preferredMedia(content)?.type;
  const contentType = asText(body.contentType?.(gaps.scope)) || headerType ||
    (declaredType === undefined || declaredType.includes("*") ? "application/json" : declaredType);
  const format = formatOf(contentType);
  const media = matchMedia(content, contentType);
  const readsAsJson = format === "json" || (body.isJsonText && (format === "form" || format === "multipart"));
  const position = readsAsJson ? "json" : format === "xml" || format === "form" ? format : "text";

  if (!body.payload && body.replacements.length === 0) return undefined;
  const read = gaps.read(body.payload ?? (() => ({})), position);
  if (read.value === undefined) {
    const isNeeded = operation.body?.required || read.surprises.length > 0;
    if (isNeeded) gaps.refuse("the payload has no value", read.absences);
    return undefined;
  }
  const draft = withReplacements(draftOf(read.value, body, format, position, media), body, format, gaps);
  const mayHaveLost = media?.schema.exists && (read.absences.length > 0 || format !== "json");
  const lost = mayHaveLost
    ? lostProperty(body.written, format === "xml" ? read.value : draft.value, media.schema, format)
    : [];
  if (lost.length > 0) gaps.refuse(`the required property "${lost.join(".")}" has no value`, read.absences);
  gaps.allow("a part of the payload", read);
  return { contentType, payload: payloadOf(draft, format, media, gaps.scope.originals), value: draft.value };
}

/** `headerType` is the Content-Type header so far. There is no body when an optional payload has no value. */
export function buildBody(
  body: RequestBody,
  operation: Operation,
  headerType: string | undefined,
  gaps: Gaps,
): BuiltBody | undefined {
  return refusingAs(INVALID_BODY, body.span, () => build(body, operation, headerType, gaps));
}
