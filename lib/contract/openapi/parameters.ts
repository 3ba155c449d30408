/** Checks a request's path, query, header and cookie values. */
import { type Json, own, tryParseJson } from "../../core/json.ts";
import { percentDecode } from "../../core/text.ts";
import { checkValue } from "./check.ts";
import { nestFields, typedBy } from "./form.ts";
import { formatPointer } from "../../query/pointer.ts";
import type { Operation, Parameter } from "./operation.ts";
import { factsOf } from "./schema.ts";
import type { Violation } from "./violation.ts";

const SEPARATORS = new Map([["spaceDelimited", " "], ["pipeDelimited", "|"], ["tabDelimited", "\t"]]);

/** OpenAPI says to ignore header parameters of these names. */
export const RESERVED_HEADERS = /^(accept|content-type|authorization)$/i;

/** The names in a path template, in order. */
export function pathNames(path: string): string[] {
  return [...path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1]);
}

/** The values of a template's parameters in a real path, which may start with a server's base path. */
export function matchPath(template: string, pathname: string): Map<string, string> | undefined {
  const literals = template.split(/[?#]/)[0].replace(/\/$/, "").split(/\{[^{}]+\}/);
  const pattern = literals.map((text) => text.replace(/[^\w/]/g, "\\$&")).join("([^/]*)");
  const match = new RegExp(`${pattern}/?$`).exec(pathname);
  return match
    ? new Map(pathNames(template).map((name, index) => [name, percentDecode(match[index + 1] ?? "")]))
    : undefined;
}

function valueOf(parameter: Parameter, sent: Json): Json {
  if (typeof sent !== "string") return typedBy(parameter.schema, sent);
  if (parameter.mediaType) return tryParseJson(sent) ?? sent;
  const isJoined = factsOf(parameter.schema).type === "array" && !(parameter.explode && parameter.style !== "simple");
  return typedBy(parameter.schema, isJoined ? sent.split(SEPARATORS.get(parameter.style) ?? ",") : sent);
}

/** Each violation's path is `/<location>/<name>`, such as `/query/limit`. `unchecked` is as for `checkValue`. */
export async function checkParameters(
  operation: Operation,
  request: { url: string; headers: Iterable<readonly [string, string]> },
  unchecked: string[] = [],
): Promise<Violation[]> {
  const url = new URL(request.url, "http://localhost");
  const headers = new Map([...request.headers].map(([name, value]) => [name.toLowerCase(), value]));
  const cookies = (headers.get("cookie") ?? "").split(/;\s*/).map((pair) => pair.split(/=(.*)/s) as [string, string]);
  const path = matchPath(operation.path, url.pathname);
  const query = nestFields(url.searchParams);
  const readers = {
    path: (name: string) => path?.get(name),
    query: (name: string) => own(query, name.replace(/\[\]$/, "")) ?? url.searchParams.get(name) ?? undefined,
    header: (name: string) => headers.get(name.toLowerCase()),
    cookie: (name: string) => new Map(cookies).get(name),
  };
  const found: Violation[] = [];
  for (const parameter of operation.parameters) {
    const { name, style } = parameter;
    const isSpread = factsOf(parameter.schema).type === "object" && style !== "deepObject" && !parameter.mediaType;
    const isUnread = parameter.in === "header" ? RESERVED_HEADERS.test(name) : parameter.in === "path" && !path;
    if (isSpread || isUnread || style === "matrix" || style === "label") continue;
    const place = formatPointer([parameter.in, name]);
    const sent = readers[parameter.in](name);
    if (sent === undefined && parameter.required) {
      found.push({ path: place, rule: "required", message: `missing required ${parameter.in} parameter '${name}'` });
    }
    const violations = sent === undefined
      ? []
      : await checkValue(parameter.schema, valueOf(parameter, sent), "plain", unchecked);
    found.push(...violations.map((violation) => ({ ...violation, path: place + violation.path })));
  }
  return found;
}
