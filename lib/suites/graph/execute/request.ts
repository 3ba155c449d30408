/** Builds the request of one step, and the options that it is sent with. Nothing is sent here. */
import { problem } from "../../../core/diagnostic.ts";
import type { JsonObject } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { Body } from "../../../transport/body.ts";
import {
  headerKey,
  headerValue,
  mergeHeaders,
  type Request,
  type SendOptions,
  setHeader,
} from "../../../transport/message.ts";
import type { PlanFile } from "../format/plan.ts";
import { Renderer } from "../language/render.ts";
import { valueText } from "../language/values.ts";
import { UrlWriter } from "../language/writers.ts";
import type { GraphNode } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { joinUrl } from "../../../environment/routes.ts";
import type { Target } from "../../../environment/target.ts";
import { buildBody } from "./body.ts";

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
  /** Refuses an empty value in the path, which would call the collection instead of one of its members. */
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
  let headers = mergeHeaders(target.environment.headers, loaded.headers);
  const fields = written.headers ?? written.metadata;
  for (const name in fields) {
    const value = renderer.field(fields[name].pattern);
    if (value !== undefined) setHeader(headers, name, valueText(value).trim());
  }
  if (route.override?.headers || target.overlays.length > 0) {
    headers = mergeHeaders(headers, route.override?.headers, target.overlayHeaders);
  }
  const writer = new UrlWriter();
  const path = written.path ? renderer.render(written.path.pattern, writer).trim() : written.rpc!;
  if (values.exactPath && writer.hasEmptySegment) {
    throw problem("unsendable", `an empty value in the path ${path} would call a different path`);
  }
  const contentType = headerValue(headers, "Content-Type");
  const built = values.rawBody
    ? {
      body: new Body(values.rawBody),
      contentType: contentType ?? (written.form && "application/x-www-form-urlencoded"),
    }
    : buildBody(template, renderer, contentType, project.folder);
  if (built.contentType) setHeader(headers, "Content-Type", built.contentType);
  renderer.finish(spanOf(template, "request"));

  const { apiBaseUrl } = target.environment;
  const url = joinUrl(baseUrlFor(context, node, protocol === "grpc"), path, route.override?.pathRewrite);
  const method = written.method?.toUpperCase() ?? written.rpc!.replace(/^\//, "");
  const request: Request = {
    protocol: protocol === "grpc" ? protocol : undefined,
    method,
    url,
    headers,
    body: built.body,
  };
  if (route.override && apiBaseUrl && protocol === "http" && joinUrl(apiBaseUrl, path) !== url) {
    request.originalUrl = joinUrl(apiBaseUrl, path);
  }
  const own = target.credentials.for(target.authFor(route, loaded.auth));
  const credential = own && headerKey(target.overlayHeaders, own.header) === undefined ? own : undefined;
  return {
    request,
    options: { credential, timeoutMs: target.timeoutMs, pacer: target.pacer, tls: target.tls[protocol] },
  };
}
