/** Checks a request's parameters and a response's headers. */
import type { Json } from "../../core/json.ts";
import { REDACTED } from "../../core/secrets.ts";
import { percentDecode } from "../../core/text.ts";
import { formatPointer } from "../../query/pointer.ts";
import { checkContent, checkValue, guarded } from "./check.ts";
import { typedBy } from "./form.ts";
import { bodyKind } from "./media.ts";
import type { Operation } from "./operation.ts";
import type { Parameter } from "./parts.ts";
import { encodedPathValues } from "./paths.ts";
import { factsOf } from "./schema.ts";
import { type Decode, inlineValue, Pairs, valueAmong } from "./styles.ts";
import type { Direction } from "./translator.ts";
import { notChecked, under, type Violation } from "./violation.ts";

/** OpenAPI says to ignore header parameters of these names. */
export const RESERVED_HEADERS = /^(accept|content-type|authorization)$/i;

/** The HTTP client adds these by itself, so a recorded request need not show them. */
const CLIENT_HEADERS = /^(host|content-length|user-agent|accept-encoding|accept-language)$/i;

export interface SentRequest {
  url: string;
  headers: Readonly<Record<string, string>>;
  /** A cookie jar may have added cookies that `headers` does not show. */
  hasCookieJar?: boolean;
}

/**
 * What was sent for a parameter: its text if it has a media type, else its value, whose parts are still all text.
 * It is `exempt` if the test itself does not write it, as with a credential.
 */
type Sent = { text: string } | { value: Json } | { fault: Violation } | "absent" | "exempt";

const asIs: Decode = (text) => text;

function byLowerCase(headers: Readonly<Record<string, string>>): Map<string, string> {
  return new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

function sentInline(parameter: Parameter, encoded: string | undefined, decode: Decode): Sent {
  if (encoded === undefined) return "absent";
  if (parameter.media) return { text: decode(encoded) };
  const value = inlineValue(parameter, encoded, decode);
  if (value !== undefined) return { value };
  return { fault: { path: "", rule: "style", message: `the value is not written in the ${parameter.style} style` } };
}

function sentInHeader(parameter: Parameter, headers: ReadonlyMap<string, string>): Sent {
  const text = headers.get(parameter.name.toLowerCase());
  if (text === REDACTED) return "exempt";
  // A repeated header comes joined with a comma and a space. Only Set-Cookie has commas inside its values.
  const isList = factsOf(parameter.schema).type === "array";
  if (isList && text !== undefined && /^set-cookie$/i.test(parameter.name)) {
    return { value: text.split(/, (?=[^\s;,=]+=)/) };
  }
  return sentInline(parameter, text, isList ? (item) => item.trim() : asIs);
}

function sentAmong(parameter: Parameter, pairs: Pairs, taken: ReadonlySet<string>): Sent {
  const { name, media, explode, allowEmptyValue } = parameter;
  const sent = pairs.encoded(name);
  if (allowEmptyValue && sent.length === 1 && sent[0] === "") return "exempt";
  if (media) return sent.length > 0 ? { text: pairs.decode(sent[0]) } : "absent";
  if (sent.length > 1 && !explode && factsOf(parameter.schema).type === "array") {
    const message = `'${name}' is sent ${sent.length} times, but the spec joins its values into one`;
    return { fault: { path: "", rule: "explode", message } };
  }
  const value = valueAmong(parameter, pairs, taken);
  return value === undefined ? "absent" : { value };
}

async function checkSent(parameter: Parameter, sent: Sent, direction: Direction): Promise<Violation[]> {
  const { name, schema, media } = parameter;
  if (sent === "exempt") return [];
  if (sent === "absent") {
    const what = direction === "response" ? "header" : `${parameter.in} parameter`;
    return parameter.required ? [{ path: "", rule: "required", message: `missing required ${what} '${name}'` }] : [];
  }
  if ("fault" in sent) return [sent.fault];
  if ("value" in sent) return schema.exists ? await checkValue(schema, typedBy(schema, sent.value)) : [];
  return media ? await checkContent(media, { contentType: media.type, text: sent.text }, "plain") : [];
}

async function checkAll(
  parameters: readonly Parameter[],
  read: (parameter: Parameter) => Sent,
  direction: Direction,
): Promise<Violation[]> {
  const found: Violation[][] = [];
  for (const parameter of parameters) {
    const violations = await guarded(() => checkSent(parameter, read(parameter), direction));
    found.push(under(formatPointer([parameter.in, parameter.name]), violations));
  }
  return found.flat();
}

/** Each violation's path is `/<location>/<name>`, such as `/query/limit`. */
export async function checkParameters(operation: Operation, request: SentRequest): Promise<Violation[]> {
  const { parameters } = operation;
  if (parameters.length === 0) return [];
  const { pathname, search } = new URL(request.url, "http://localhost");
  const pathValues = encodedPathValues(operation.path, pathname);
  const query = Pairs.ofForm(search.slice(1));
  const headers = byLowerCase(request.headers);
  const cookieText = headers.get("cookie") ?? "";
  const names = new Set(parameters.map(({ name }) => name));
  const readers: Record<Parameter["in"], (parameter: Parameter) => Sent> = {
    path(parameter) {
      if (!operation.path.includes(`{${parameter.name}}`)) return "exempt";
      if (pathValues) return sentInline(parameter, pathValues.get(parameter.name), percentDecode);
      return { fault: notChecked(`the path ${pathname} does not fit ${operation.path}`) };
    },
    query: (parameter) => sentAmong(parameter, query, names),
    querystring({ media }) {
      if (search === "") return "absent";
      return { text: bodyKind(media?.type ?? "") === "form" ? search.slice(1) : percentDecode(search.slice(1)) };
    },
    header(parameter) {
      const sent = RESERVED_HEADERS.test(parameter.name) ? "exempt" : sentInHeader(parameter, headers);
      return sent === "absent" && CLIENT_HEADERS.test(parameter.name) ? "exempt" : sent;
    },
    cookie(parameter) {
      const cookies = Pairs.parse(cookieText, /;\s*/, parameter.style === "cookie" ? asIs : percentDecode);
      const sent = sentAmong(parameter, cookies, names);
      return sent === "absent" && (request.hasCookieJar || cookieText === REDACTED) ? "exempt" : sent;
    },
  };
  return await checkAll(parameters, (parameter) => readers[parameter.in](parameter), "request");
}

/** Each violation's path is `/header/<name>`. OpenAPI says to ignore a declared `Content-Type`. */
export function checkResponseHeaders(
  declared: readonly Parameter[],
  received: Readonly<Record<string, string>>,
): Promise<Violation[]> {
  const headers = byLowerCase(received);
  const checked = declared.filter(({ name }) => name.toLowerCase() !== "content-type");
  return checkAll(checked, (header) => sentInHeader(header, headers), "response");
}
