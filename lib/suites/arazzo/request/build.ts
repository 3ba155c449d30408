/** Builds a step's HTTP request. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { asText, percentEncode } from "../../../core/text.ts";
import { type HeaderMap, headerValue, mergeHeaders, setHeader } from "../../../transport/message.ts";
import { checkHeaders } from "../../../transport/sendable.ts";
import type { Parameter, Step } from "../document/model.ts";
import { POSITIONS } from "../expression/embed.ts";
import type { Scope } from "../expression/scope.ts";
import { buildBody, type BuiltBody, refusingAs } from "./body.ts";
import { formText } from "./formats.ts";
import { cookieEncode, inlineText, keepReserved, pairsOf } from "./styles.ts";

export interface BuiltRequest {
  method: string;
  url: string;
  headers: HeaderMap;
  path: JsonObject;
  body?: BuiltBody;
  /** The values given to parameters that the description declares as API keys. */
  keys: string[];
}

const invalid = (message: string) => problem("invalid-parameter-value", message);

/** A whole query string: a form as it is written, or any other media type encoded as one value. */
function queryString({ name, value }: Parameter, operation: Operation, scope: Scope): string {
  const declared = operation.node.get("parameters").items().map((node) => node.follow())
    .find((node) => node.text("in") === "querystring");
  const type = declared?.get("content").entries()[0]?.[0] ?? "application/x-www-form-urlencoded";
  const isForm = type.includes("urlencoded");
  const given = value(scope, isForm ? POSITIONS.form : type.includes("json") ? POSITIONS.json : POSITIONS.text) ?? "";
  if (!isForm) return percentEncode(asText(given));
  if (isObject(given)) return formText(given);
  if (typeof given !== "string") throw invalid(`the querystring parameter "${name}" must be text or a mapping`);
  return given.replace(/^\?/, "").replace(/[^\x21-\x7e]+|#/g, percentEncode);
}

/** `headers` go on every request, under the step's own. A dry run leaves a path parameter that has no value as it is. */
export function buildRequest(step: Step, scope: Scope, headers: HeaderMap | undefined, dryRun: boolean) {
  const { operation, server, keyNames } = step.operation!.endpoint!;
  const request: BuiltRequest = {
    method: operation.method,
    url: "",
    headers: mergeHeaders(headers),
    path: dictionary(),
    keys: [],
  };
  const query = [] as string[];
  const cookies = [] as string[];
  const segments = new Map<string, string>();

  function place(parameter: Parameter): void {
    const { name, in: location } = parameter;
    if (location === "querystring") return void query.push(queryString(parameter, operation, scope));
    const given = location && parameter.value(scope);
    if (given === undefined || given === null) return;
    const same = (other: string) => location === "header" ? other.toLowerCase() === name.toLowerCase() : other === name;
    if (keyNames.some(same)) request.keys.push(asText(given));
    const declared = operation.parameters.find((each) => each.in === location && same(each.name));
    const style = declared ?? { style: "", explode: location === "query" || location === "cookie" };
    const value: Json = !declared?.mediaType ? given : asText(given);
    if (location === "query") {
      query.push(...pairsOf(name, value, style, declared?.allowReserved ? keepReserved : percentEncode));
    } else if (location === "cookie") cookies.push(...pairsOf(name, value, style, cookieEncode));
    else if (location === "header") {
      const text = inlineText(name, value, style, String);
      checkHeaders({ [name]: text });
      setHeader(request.headers, name, text);
    } else if (location === "path") {
      const text = inlineText(name, value, style, percentEncode);
      if (/^\.{0,2}$/.test(text)) {
        throw invalid(`the path parameter "${name}" cannot be "${text}": it would change the path`);
      }
      segments.set(name, text);
      request.path[name] = given;
    }
  }
  for (const parameter of step.parameters) {
    refusingAs("invalid-parameter-value", parameter.span, () => place(parameter));
  }

  // Some descriptions tell operations on one path apart with a fragment, which is never sent.
  const path = operation.path.replace(/#.*/, "").replace(/\{([^{}]+)\}/g, (placeholder, name) => {
    if (segments.has(name) || dryRun) return segments.get(name) ?? placeholder;
    const span = step.parameters.find((parameter) => parameter.in === "path" && parameter.name === name)?.span;
    throw problem("unresolved-request-value", `the path parameter "${name}" has no value`, { span });
  });
  const search = query.filter(Boolean).join("&");
  request.url = server + path + (search && (path.includes("?") ? "&" : "?") + search);
  if (cookies.length > 0) {
    setHeader(request.headers, "Cookie", [headerValue(request.headers, "Cookie") ?? [], cookies].flat().join("; "));
  }
  const ownType = headerValue(request.headers, "Content-Type");
  request.body = step.body && buildBody(step.body, operation, ownType, scope);
  if (request.body) {
    const { contentType } = request.body;
    setHeader(
      request.headers,
      "Content-Type",
      contentType.includes("boundary=") ? contentType : ownType ?? contentType,
    );
  }
  return request;
}
