/** Checks requests, responses and plain values against a description. */
import { Problem } from "../../core/diagnostic.ts";
import { type Json, tryParseJson } from "../../core/json.ts";
import { nestFields, typedBy } from "./form.ts";
import { bodyKind, essence, matchMedia, preferredMedia } from "./media.ts";
import type { SpecNode } from "./node.ts";
import type { Media, Operation } from "./operation.ts";
import type { Direction } from "./translator.ts";
import type { Violation } from "./violation.ts";

/** The result for one body, in the archive's shape. A skipped body never counts as a violation. */
export interface BodyCheck {
  valid: boolean;
  /** The body itself has the path `/`. */
  errors: Violation[];
  compilationWarnings?: string[];
  skipped?: boolean;
  skipReason?: string;
}

export interface Payload {
  contentType?: string;
  /** Empty when there is no body. */
  text: string;
  /** The parsed body, from a caller that has parsed it already. */
  json?: Json;
}

/**
 * Every way in which `value` breaks `schema`. The reason for each rule that could not be judged goes to `unchecked`.
 * Throws a `Problem` at a broken `$ref`.
 */
export async function checkValue(
  schema: SpecNode,
  value: Json,
  direction: Direction = "plain",
  unchecked: string[] = [],
): Promise<Violation[]> {
  const found = (await import("./validator.ts")).validate(schema, value, direction);
  unchecked.push(...found.unchecked);
  return found.violations;
}

function skipped(skipReason: string): BodyCheck {
  return { valid: false, errors: [], skipped: true, skipReason };
}

function invalid(rule: string, message: string): BodyCheck {
  return { valid: false, errors: [{ path: "/", rule, message }] };
}

/** What breaks no rule is valid only if every rule could be judged. */
export function verdictOf(errors: Violation[], unchecked: string[]): BodyCheck {
  if (unchecked.length === 0) return { valid: errors.length === 0, errors };
  return { ...errors.length > 0 ? { valid: false, errors } : skipped(unchecked[0]), compilationWarnings: unchecked };
}

async function checkBody(content: Media[], body: Payload, direction: Direction): Promise<BodyCheck | undefined> {
  const media = body.contentType ? matchMedia(content, body.contentType) : preferredMedia(content);
  const actual = essence(body.contentType || media!.type);
  if (!media) {
    const declared = content.map(({ type }) => type).join(", ");
    return invalid("content", `the content type ${actual} is not one that the spec declares (${declared})`);
  }
  if (!media.schema.exists) return undefined;
  const kind = actual === "*/*" && tryParseJson(body.text) !== undefined ? "json" : bodyKind(actual);
  if (kind !== "json" && kind !== "form") return skipped(`a body of type ${actual} is not validated`);
  try {
    const value = kind === "form"
      ? typedBy(media.schema, nestFields(new URLSearchParams(body.text)))
      : body.json ?? tryParseJson(body.text);
    if (value === undefined) return invalid("content", "the body is not valid JSON");
    const unchecked: string[] = [];
    const violations = await checkValue(media.schema, value, direction, unchecked);
    return verdictOf(violations.map((one) => ({ ...one, path: one.path || "/" })), unchecked);
  } catch (thrown) {
    if (thrown instanceof RangeError) return skipped("the body is nested too deeply to validate");
    if (!(thrown instanceof Problem)) throw thrown;
    // Passing it over would let a body through by being hard to check.
    return thrown.code === "over-limit" ? invalid("limit", thrown.message) : skipped(thrown.message);
  }
}

/** Checks a request's body. `undefined` means that there was nothing to check. */
export async function checkRequest(operation: Operation, body: Payload): Promise<BodyCheck | undefined> {
  const declared = operation.body;
  if (!declared?.content.length) return undefined;
  const isEmptyForm = bodyKind(body.contentType ?? "") === "form";
  if (body.text === "" && !declared.required) return undefined;
  if (body.text === "" && !isEmptyForm) return invalid("required", "the request body is required");
  return await checkBody(declared.content, body, "request");
}

/** Checks a response's body against what its status declares. `undefined` means that there was nothing to check. */
export async function checkResponse(
  operation: Operation,
  status: number,
  body: Payload,
): Promise<BodyCheck | undefined> {
  const declared = operation.responseFor(status);
  if (!declared) {
    if (operation.responses.length === 0) return undefined;
    const known = operation.responses.map((response) => response.status).join(", ");
    return invalid("status", `status ${status} is not documented for ${operation.route} (${known})`);
  }
  if (declared.content.length === 0 || operation.method === "HEAD" || [204, 205, 304].includes(status)) {
    return undefined;
  }
  if (body.text !== "") return await checkBody(declared.content, body, "response");
  const expectsJson = declared.content.every((media) => media.schema.exists && bodyKind(media.type) === "json");
  return expectsJson
    ? invalid("required", `the body is empty, but the spec gives status ${status} a schema`)
    : undefined;
}
