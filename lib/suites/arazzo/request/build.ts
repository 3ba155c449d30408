/** Builds a step's HTTP request. */
import type { Operation } from "../../../contract/openapi/operation.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { asText, percentEncode } from "../../../core/text.ts";
import { describedForm } from "../../../request/described.ts";
import { RequestBuilder } from "../../../request/mod.ts";
import { inlineText } from "../../../request/styles.ts";
import { requestFrom } from "../../../transport/built.ts";
import type { HeaderMap } from "../../../transport/message.ts";
import type { Parameter, Step } from "../document/model.ts";
import type { Scope } from "../expression/scope.ts";
import { buildBody, refusingAs } from "./body.ts";

const invalid = (message: string) => problem("invalid-parameter-value", message);

/** A whole query string: a form as it is written, or any other media type encoded as one value. */
function queryString({ name, value }: Parameter, operation: Operation, scope: Scope): string {
  const declared = operation.node.get("parameters").items().map((node) => node.follow())
    .find((node) => node.text("in") === "querystring");
  const type = declared?.get("content").entries()[0]?.[0] ?? "application/x-www-form-urlencoded";
  const isForm = type.includes("urlencoded");
  const given = value(scope, isForm ? "form" : type.includes("json") ? "json" : "text") ?? "";
  if (!isForm) return percentEncode(asText(given));
  if (isObject(given)) return describedForm(given);
  if (typeof given !== "string") throw invalid(`the querystring parameter "${name}" must be text or a mapping`);
  return given.replace(/^\?/, "").replace(/[^\x21-\x7e]+|#/g, percentEncode);
}

/** `headers` go on every request, under the step's own. A dry run leaves a path parameter that has no value as it is. */
export function buildRequest(step: Step, scope: Scope, headers: HeaderMap | undefined, dryRun: boolean) {
  const { operation, server, keyNames } = step.operation!.endpoint!;
  const builder = new RequestBuilder(operation.method);
  builder.setHeaders(headers);
  const request = { path: dictionary() as JsonObject, keys: [] as string[] };
  const segments = new Map<string, string>();

  function place(parameter: Parameter): void {
    const { name, in: location } = parameter;
    if (location === "querystring") return builder.addEncodedQuery(queryString(parameter, operation, scope));
    const given = location && parameter.value(scope);
    if (given === undefined || given === null) return;
    const same = (other: string) => location === "header" ? other.toLowerCase() === name.toLowerCase() : other === name;
    if (keyNames.some(same)) request.keys.push(asText(given));
    const declared = operation.parameters.find((each) => each.in === location && same(each.name));
    const style = declared ?? { style: "", explode: location === "query" || location === "cookie" };
    const value: Json = !declared?.mediaType ? given : asText(given);
    if (location === "query") builder.addQuery(name, value, style);
    else if (location === "cookie") builder.addCookie(name, value, style);
    else if (location === "header") {
      builder.setHeader(name, inlineText(name, value, style, String));
    } else if (location === "path") {
      const text = inlineText(name, value, style, percentEncode);
      if (/^\.{0,2}$/.test(text)) {
        throw invalid(`the path parameter "${name}" cannot be "${text}": it would change the path`);
      }
      segments.set(name, text);
      request.path[name] = given;
    }
  }
  for (const parameter of step.parameters.toSorted((a, b) => Number(a.in === "cookie") - Number(b.in === "cookie"))) {
    refusingAs("invalid-parameter-value", parameter.span, () => place(parameter));
  }

  // Some descriptions tell operations on one path apart with a fragment, which is never sent.
  const path = operation.path.replace(/#.*/, "").replace(/\{([^{}]+)\}/g, (placeholder, name) => {
    if (segments.has(name) || dryRun) return segments.get(name) ?? placeholder;
    const span = step.parameters.find((parameter) => parameter.in === "path" && parameter.name === name)?.span;
    throw problem("unresolved-request-value", `the path parameter "${name}" has no value`, { span });
  });
  const ownType = builder.headerValue("Content-Type");
  const body = step.body && buildBody(step.body, operation, ownType, scope);
  if (body && !ownType) builder.setHeader("Content-Type", body.contentType);
  if (body) builder.setBody(body.payload);
  return { ...request, request: requestFrom(builder.finish(server, path)), value: body?.value };
}
