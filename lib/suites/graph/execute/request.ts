/** Builds the request of one step, and the options that it is sent with. Nothing is sent here. */
import { problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { FORM_TYPE, joinUrl, type Payload, RequestBuilder, UrlWriter } from "../../../request/mod.ts";
import { headerKey, type Request, type SendOptions } from "../../../transport/message.ts";
import { requestFrom } from "../../../transport/built.ts";
import type { PlanFile } from "../format/plan.ts";
import { Renderer, TEMPLATE_CONVENTIONS } from "../language/render.ts";
import { valueText } from "../language/values.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { rewritePath } from "../../../environment/routes.ts";
import type { Target } from "../../../environment/target.ts";
import { templatePayload } from "./body.ts";

export interface RequestContext {
  project: Project;
  target: Target;
  plan: { loaded: Pick<PlanFile, "auth" | "headers"> };
}

export interface RequestValues {
  inputs: JsonObject;
  /** The inputs to send untouched. */
  raw?: readonly string[];
  rawBody?: string;
  /** Refuses any empty value in the path: also a raw one, and one that is only a part of its segment. */
  exactPath?: boolean;
}

export interface BuiltRequest {
  request: Request;
  options: SendOptions;
}

function baseUrlFor({ target }: RequestContext, node: GraphNode, isGrpc: boolean): string {
  const { baseUrl } = target.route(node.name);
  if (baseUrl && /^grpc/i.test(baseUrl) === isGrpc) return baseUrl;
  const why = baseUrl
    ? `${node.name} speaks ${isGrpc ? "gRPC" : "HTTP"}, but its base URL is ${baseUrl}`
    : `no base URL for ${node.name}`;
  throw problem(
    "bad-route",
    `${why}; set apiBaseUrl, or route it with an override in environment "${target.environment.name}"`,
  );
}

/** The credential is not in the request: the transport adds it from the options. */
export function buildRequest(
  context: RequestContext,
  node: GraphNode,
  values: RequestValues,
): BuiltRequest {
  const { project, target, plan: { loaded } } = context;
  const template = project.templates.get(node.adapter)!;
  const route = target.route(node.name);
  const { request: written, protocol = "http" } = template;
  const renderer = new Renderer(values.inputs, values.raw);
  const builder = new RequestBuilder(written.method?.toUpperCase() ?? written.rpc!.replace(/^\//, ""));
  builder.setHeaders(target.environment.headers);
  builder.setHeaders(loaded.headers);
  for (const [name, { pattern }] of Object.entries(written.headers ?? written.metadata ?? {})) {
    const value = renderer.field(pattern);
    if (value !== undefined) builder.setHeader(name, valueText(value).trim());
  }
  builder.setHeaders(route.override?.headers);
  builder.setHeaders(target.overlayHeaders);

  const pathWriter = new UrlWriter(TEMPLATE_CONVENTIONS);
  const path = written.path ? renderer.render(written.path.pattern, pathWriter).trim() : written.rpc!;
  if (values.exactPath && pathWriter.hasEmptyValue) {
    throw problem("unsendable", `an empty value in the path ${path} would call a different path`);
  }
  const payload: Payload | undefined = values.rawBody
    ? { kind: "content", content: values.rawBody, defaultType: written.form && FORM_TYPE }
    : templatePayload(template, renderer, builder.headerValue("Content-Type"), project.folder);
  if (payload) builder.setBody(payload);
  renderer.finish(spanOf(template, "request"));

  const { apiBaseUrl } = target.environment;
  const baseUrl = baseUrlFor(context, node, protocol === "grpc");
  const request: Request = {
    protocol: protocol === "grpc" ? protocol : undefined,
    ...requestFrom(builder.finish(baseUrl, rewritePath(path, route.override?.pathRewrite))),
  };
  if (route.override && apiBaseUrl && protocol === "http" && joinUrl(apiBaseUrl, path) !== request.url) {
    request.originalUrl = joinUrl(apiBaseUrl, path);
  }
  const own = target.credentials.for(target.authFor(route, loaded.auth));
  const credential = own && headerKey(target.overlayHeaders, own.header) === undefined ? own : undefined;
  return {
    request,
    options: { credential, timeoutMs: target.timeoutMs, pacer: target.pacer, tls: target.tls[protocol] },
  };
}
