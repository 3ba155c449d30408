/** Checks bodies and plain values against a description. */
import { isOverflow, Problem } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { isSequence, type Payload, readContent } from "./content.ts";
import { bodyKind, essence, matchMedia, preferredMedia } from "./media.ts";
import type { SpecNode } from "./node.ts";
import type { DeclaredResponse, Media, RequestBody } from "./parts.ts";
import { factsOf } from "./schema.ts";
import type { Direction } from "./translator.ts";
import { notChecked, under, type Violation } from "./violation.ts";

/**
 * Every way in which `value` breaks `schema`, then a `NOT_CHECKED` entry for each rule that could not be applied.
 * Throws a `Problem` at a broken `$ref`.
 */
export async function checkValue(schema: SpecNode, value: Json, direction: Direction = "plain"): Promise<Violation[]> {
  const { validate } = await import("./validator.ts");
  return validate(schema, value, direction);
}

function broken(rule: string, message: string): Violation[] {
  return [{ path: "", rule, message }];
}

async function checkItems(schema: SpecNode, items: Json[], direction: Direction): Promise<Violation[]> {
  const { validate } = await import("./validator.ts");
  return items.flatMap((item, index) => under(`/${index}`, validate(schema, item, direction)));
}

/** Checks a body, or a parameter that has `content`, against one declared media type. */
export async function checkContent(media: Media, body: Payload, direction: Direction): Promise<Violation[]> {
  const { schema, itemSchema } = media;
  const facts = factsOf(schema);
  // A file may hold anything, whatever its media type.
  if (facts.type === "string" && facts.format === "binary" && !itemSchema) return [];
  const reading = readContent(body, media);
  if ("malformed" in reading) return broken("content", reading.malformed);
  if ("unreadable" in reading) return [notChecked(reading.unreadable)];
  const { value } = reading;
  if (!Array.isArray(value)) {
    const unread = itemSchema ? [notChecked(`itemSchema needs a sequence, and ${media.type} is none`)] : [];
    return [...await checkValue(schema, value, direction), ...unread];
  }
  // Before 3.2 there was no `itemSchema`, and descriptions give a sequence the schema of one item.
  const describesOneItem = isSequence(body.contentType ?? "") && !itemSchema && facts.type !== "array";
  if (describesOneItem) return await checkItems(schema, value, direction);
  const whole = await checkValue(schema, value, direction);
  return itemSchema ? [...whole, ...await checkItems(itemSchema, value, direction)] : whole;
}

/** Runs a check. If it cannot be finished, the result says so. */
export async function guarded(check: () => Promise<Violation[]>): Promise<Violation[]> {
  try {
    return await check();
  } catch (thrown) {
    if (isOverflow(thrown)) return [notChecked("the value is nested too deeply to validate")];
    if (!(thrown instanceof Problem)) throw thrown;
    return thrown.code === "over-limit" ? broken("limit", thrown.message) : [notChecked(thrown.message)];
  }
}

function undeclaredType(content: Media[], body: Payload): Violation[] {
  const declared = content.map(({ type }) => type).join(", ");
  const actual = essence(body.contentType ?? "");
  return broken("content", `the content type ${actual} is not one that the spec declares (${declared})`);
}

/** Of a stream that has only just opened, the type is all that can be checked. */
export function checkOpenStream({ content }: DeclaredResponse, body: Payload): Violation[] | undefined {
  const isDeclared = content.length === 0 || !body.contentType || matchMedia(content, body.contentType);
  return isDeclared ? undefined : undeclaredType(content, body);
}

async function checkBody(content: Media[], body: Payload, direction: Direction): Promise<Violation[] | undefined> {
  const media = body.contentType ? matchMedia(content, body.contentType) : preferredMedia(content);
  if (!media) return undeclaredType(content, body);
  if (!media.schema.exists && !media.itemSchema) return undefined;
  const labelled = body.contentType ? body : { contentType: media.type, text: body.text };
  return await guarded(() => checkContent(media, labelled, direction));
}

/** `undefined` means that there was nothing to check. */
export async function checkRequestBody(
  declared: RequestBody | undefined,
  body: Payload,
): Promise<Violation[] | undefined> {
  if (!declared?.content.length) return undefined;
  if (body.text === "" && !declared.required) return undefined;
  const isEmptyForm = bodyKind(body.contentType ?? "") === "form";
  if (body.text === "" && !isEmptyForm) return broken("required", "the request body is required");
  return await checkBody(declared.content, body, "request");
}

/** `undefined` means that there was nothing to check. */
export async function checkResponseBody(declared: DeclaredResponse, body: Payload): Promise<Violation[] | undefined> {
  const { content, status } = declared;
  if (content.length === 0) return undefined;
  if (body.text !== "") return await checkBody(content, body, "response");
  const needsText = (media: Media) =>
    media.schema.exists && !isSequence(media.type) && factsOf(media.schema).format !== "binary" &&
    (bodyKind(media.type) === "json" || /^(object|array)$/.test(factsOf(media.schema).type ?? ""));
  const labelled = body.contentType ? matchMedia(content, body.contentType) : undefined;
  if (!(labelled ? [labelled] : content).every(needsText)) return undefined;
  return broken("required", `the body is empty, but the spec gives status ${status} a schema`);
}
