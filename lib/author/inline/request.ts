/** Writes a request, as some other tool holds it, in the form of a step's `request`. */
import { isNumber, isObject, type Json, tryParseJson } from "../../core/json.ts";
import { formEncode, percentDecode } from "../../core/text.ts";
import type { Spot } from "./credentials.ts";
import { literalOf, merged, type Pieces, planText } from "./text.ts";

export interface Pair {
  name: string;
  value: string;
}

export interface Part extends Partial<Pair> {
  name: string;
  file?: string;
  filename?: string;
  contentType?: string;
}

export type PlainBody =
  | { kind: "text"; text: string }
  | { kind: "json"; value: Json }
  | { kind: "form"; fields: Pair[] }
  | { kind: "multipart"; parts: Part[] }
  | { kind: "file"; path: string }
  | { kind: "graphql"; query: string; variables?: Json; allowErrors?: true };

export interface PlainRequest {
  method: string;
  /** From the base URL, with the query, as it goes on the wire. */
  path: string;
  /** Goes before the path, for a request that is not to the base URL. */
  start?: Pieces;
  /** Goes after the path and its query. */
  end?: Pieces;
  headers: Pair[];
  body?: PlainBody;
  redirects?: boolean;
  timeout?: string;
}

/** Gives what a plan writes for one value. In a path or a query, the value is still percent-encoded. */
export type Fill = (spot: Spot, value: string) => Pieces;

/** The HTTP client sets these itself. */
const CLIENTS_OWN = /^(?::.*|host|content-length|connection|transfer-encoding|accept-encoding|keep-alive|te|expect)$/i;

/** `a=1&b=2`, keeping its spelling. */
function pairsText(text: string, place: Spot["place"], fill: Fill): Pieces {
  return text.split("&").flatMap((pair, index) => {
    const [name, value] = pair.split(/=(.*)/s);
    const filled = value === undefined ? [] : ["=", ...fill({ place, name }, value)];
    return [index > 0 ? "&" : "", ...fill({ place: "text", name: "" }, name), ...filled];
  });
}

/** A segment goes by the name of the one before it, as the `7` of `/pets/7` goes by `pets`. */
function pathText(path: string, fill: Fill): Pieces {
  const [route, query] = path.split(/\?(.*)/s);
  const segments = route.split("/");
  const filled = segments.flatMap((segment, index) =>
    index === 0 ? [segment] : ["/", ...fill({ place: "path", name: segments[index - 1] }, segment)]
  );
  return query === undefined ? filled : [...filled, "?", ...pairsText(query, "query", fill)];
}

/** A JSON member that holds text, an XML element that holds text, or a pair of a form. */
const NAMED_VALUE =
  /"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)(?=")|<(?:\w+:)?([\w.-]+)>([^<]+)|(?:^|&)([\w.%-]+)=([^&\n]*)/g;

/** A body of any type, in which the named values are found so that credentials can be told. */
function bodyText(text: string, fill: Fill): Pieces {
  const parts: Pieces[] = [];
  let read = 0;
  for (const match of text.matchAll(NAMED_VALUE)) {
    const [name, value] = match.slice(1).filter((group) => group !== undefined);
    const end = match.index + match[0].length;
    parts.push(
      fill({ place: "text", name: "" }, text.slice(read, end - value.length)),
      fill({ place: "field", name }, value),
    );
    read = end;
  }
  return [...parts.flat(), ...fill({ place: "text", name: "" }, text.slice(read))];
}

/** A value keeps its type, whatever the type of the expression that takes its place. */
function jsonValue(value: Json, name: string, fill: Fill): Json {
  if (Array.isArray(value)) return value.map((item) => jsonValue(item, name, fill));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, jsonValue(inner, key, fill)]));
  }
  if (typeof value !== "string" && !isNumber(value)) return value;
  const text = merged(fill({ place: "field", name, isNumber: isNumber(value) }, String(value)));
  return isNumber(value) && literalOf(text) !== undefined ? value : planText(text);
}

/** A name that is given several times has a list. */
function grouped<T extends { name: string }>(items: readonly T[], valueOf: (item: T) => unknown): object {
  const groups = [...Map.groupBy(items, ({ name }) => name)];
  return Object.fromEntries(groups.map(([name, all]) => [name, all.length > 1 ? all.map(valueOf) : valueOf(all[0])]));
}

function formKeys(fields: readonly Pair[], fill: Fill): object {
  const filled = ({ name, value }: Pair): Pieces => fill({ place: "field", name }, value);
  if (!fields.some(({ name }) => name === "" || name.includes("{{"))) {
    return { form: grouped(fields, (field) => planText(filled(field))) };
  }
  // A key of `form` can hold no placeholder, but a body can.
  const encoded = (text: Pieces): Pieces => text.map((part) => (typeof part === "string" ? formEncode(part) : part));
  const pairs = fields.map((
    field,
  ) => [...encoded(fill({ place: "text", name: "" }, field.name)), "=", ...encoded(filled(field))]);
  return { body: pairs.map(planText).join("&") };
}

function bodyKeys(body: PlainBody, fill: Fill): object {
  switch (body.kind) {
    case "text":
      return { body: planText(bodyText(body.text, fill)) };
    case "json":
      return { json: jsonValue(body.value, "", fill) };
    case "form":
      return formKeys(body.fields, fill);
    case "file":
      return { file: planText([body.path]) };
    case "graphql":
      return {
        graphql: {
          query: body.query,
          variables: body.variables && jsonValue(body.variables, "", fill),
          allowErrors: body.allowErrors,
        },
      };
    case "multipart":
      return {
        multipart: grouped(body.parts, ({ name, value: written, file, filename, contentType }) => {
          const value = written === undefined ? undefined : planText(fill({ place: "field", name }, written));
          return file || filename || contentType
            ? { value, file: file && planText([file]), filename, contentType }
            : value;
        }),
      };
  }
}

function headerText({ name, value }: Pair, fill: Fill): Pieces {
  if (!/^cookie$/i.test(name)) return fill({ place: "header", name }, value);
  return value.split(/; */).filter(Boolean).flatMap((cookie, index) => {
    const [key, content] = cookie.split(/=(.*)/s);
    const filled = content === undefined
      ? fill({ place: "header", name }, key)
      : [`${key}=`, ...fill({ place: "cookie", name: key }, content)];
    return [index > 0 ? "; " : "", ...filled];
  });
}

/** The type that the body's key sends unasked. */
const IMPLIED_TYPES: Record<string, RegExp> = {
  json: /^application\/json$/i,
  graphql: /^application\/json$/i,
  form: /^application\/x-www-form-urlencoded$/i,
  multipart: /^multipart\/form-data/i,
};

/** `METHOD path` where that says it all, and else a mapping. `ready` are headers that need no filling. */
export function inlineRequest(request: PlainRequest, fill: Fill, ready: Record<string, Pieces> = {}): string | object {
  const { method, start = [], end = [], redirects, timeout } = request;
  const path = planText([...start, ...pathText(request.path, fill), ...end]);
  const body = request.body ? bodyKeys(request.body, fill) : {};
  const implied = IMPLIED_TYPES[Object.keys(body)[0]];
  const isImplied = ({ name, value }: Pair): boolean => /^content-type$/i.test(name) && implied?.test(value.trim());
  const sent = request.headers.filter((header) => !CLIENTS_OWN.test(header.name) && !isImplied(header));
  const headers = new Map<string, { name: string; value: string }>();
  for (const [key, all] of Map.groupBy(sent, ({ name }) => name.toLowerCase())) {
    const values = all.map((header) => planText(headerText(header, fill)));
    headers.set(key, { name: all[0].name, value: values.join(key === "cookie" ? "; " : ", ") });
  }
  for (const [name, text] of Object.entries(ready)) headers.set(name.toLowerCase(), { name, value: planText(text) });
  if (headers.size === 0 && !request.body && redirects === undefined && !timeout) return `${method} ${path}`;
  const written = headers.size > 0
    ? Object.fromEntries(headers.values().map(({ name, value }) => [name, value]))
    : undefined;
  return { method, path, headers: written, ...body, redirects, timeout };
}

/** What keeps the HTTP client from sending a request as it is, if anything does. */
export function whyUnsendable({ method, body }: PlainRequest): string | undefined {
  if (body && ["GET", "HEAD"].includes(method)) return `a ${method} request cannot be sent with a body`;
  return undefined;
}

/** JSON and forms are taken apart, so that a plan shows their fields. Any other text stays as it is. */
export function bodyFromText(text: string, contentType: string): PlainBody {
  const value = /json/i.test(contentType) ? tryParseJson(text) : undefined;
  // A key cannot hold braces, and `json` has no way to say a body of null.
  if (value !== undefined && value !== null && !/\{\{[^"]*"\s*:/.test(text)) return { kind: "json", value };
  const isForm = /x-www-form-urlencoded/i.test(contentType) && /^[^\s=&{]+=[^&]*(?:&[^\s=&]+=[^&]*)*$/.test(text);
  if (!isForm) return { kind: "text", text };
  return { kind: "form", fields: [...new URLSearchParams(text)].map(([name, value]) => ({ name, value })) };
}

/** Undoes the escaping that a value has at its spot. */
export function decoderFor({ place }: Spot): (written: string) => string {
  if (place === "query") return (written) => percentDecode(written.replaceAll("+", " "));
  return place === "path" ? percentDecode : String;
}
