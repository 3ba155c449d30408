/** Builds the request of one step, and the options that it is sent with. Nothing is sent here. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { millisecondsOf } from "../../../core/duration.ts";
import type { JsonObject } from "../../../core/json.ts";
import { isSensitiveSetting } from "../../../core/sensitive/names.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { Auth } from "../../../environment/format.ts";
import type { Target } from "../../../environment/target.ts";
import type { Context } from "../../../expr/scope.ts";
import { valueText } from "../../../expr/values.ts";
import { FORM_TYPE, type Payload, RequestBuilder } from "../../../request/builder.ts";
import { asHttpUrl } from "../../../request/url.ts";
import { requestFrom } from "../../../transport/built.ts";
import { type HeaderMap, headerValue, mergeHeaders, type Request } from "../../../transport/message.ts";
import { type SendOptions, setHeader } from "../../../transport/message.ts";
import type { Identity } from "../format/identity.ts";
import type { Template } from "../format/template.ts";
import { type BoundNode, methodOf } from "../project/bound.ts";
import { inputOf } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { addressOf } from "./address.ts";
import { templatePayload } from "./body.ts";
import { authOf, type Caller } from "./caller.ts";
import { Renderer, type RenderOptions } from "./render.ts";

export interface RequestContext {
  project: Project;
  target: Target;
  plan: Caller["plan"];
}

export interface RequestValues {
  inputs: JsonObject;
  /** The inputs to send untouched. */
  raw?: readonly string[];
  rawBody?: string;
  /** Refuses any empty value in the path: also a raw one, and one that is only a part of its segment. */
  exactPath?: boolean;
  /** Default: the plan, with no identity. */
  caller?: Caller;
  /** The running step, for a template's expressions. */
  scope?: Context;
}

/** The credential is not in the request: the transport adds it, so that no record holds it. */
export interface PreparedRequest {
  request: Request;
  options: SendOptions;
  auth?: Auth;
  /** Set when the request writes a whole URL. */
  writtenOrigin?: string;
}

/** A field may be left out for an optional input, or one that only another node of the same template has. */
function omissionRule(project: Project, node: BoundNode): NonNullable<RenderOptions["mayOmit"]> {
  return (name, isNull) => {
    const input = inputOf(node, name);
    if (input) return input.optional || !isNull;
    return Object.values(project.graph.nodes).some((other) => other.adapter === node.adapter && inputOf(other, name));
  };
}

function withoutCredentials(headers: HeaderMap | undefined): HeaderMap {
  return Object.fromEntries(Object.entries(headers ?? {}).filter(([name]) => !isSensitiveSetting(name)));
}

export function buildRequest(context: RequestContext, node: BoundNode, values: RequestValues): PreparedRequest {
  const { project, target } = context;
  const { inputs, raw, rawBody, scope, caller = { plan: context.plan } } = values;
  const { template, template: { request: written, protocol = "http" } } = node;
  const route = target.route(node.name);
  const renderer = new Renderer(inputs, { raw, context: scope, mayOmit: omissionRule(project, node) });
  const address = addressOf(node, target, renderer, { origin: caller.origin, isExact: values.exactPath });
  const origin = address.kind === "routed" ? undefined : URL.parse(asHttpUrl(address.path))?.origin;
  // What the environment sets goes only to its own origins, and what the plan sets also to those that it writes.
  const isEnvironments = address.kind === "routed" || target.serves(address.path);
  const isPlans = isEnvironments || address.kind === "written" || origin === caller.origin;

  const builder = new RequestBuilder(written.rpc?.replace(/^\//, "") ?? methodOf(node));
  const inherited = (
    headers: HeaderMap | undefined,
  ) => (caller.as === undefined ? headers : withoutCredentials(headers));
  const ownHeaders = mergeHeaders(isPlans ? inherited(caller.plan.loaded.headers) : undefined);
  for (const [name, { parts }] of Object.entries(written.headers ?? written.metadata ?? {})) {
    const value = renderer.field(parts);
    if (value !== undefined) setHeader(ownHeaders, name, valueText(value).trim());
  }
  if (isEnvironments) builder.setHeaders(inherited(target.environment.headers));
  if (isPlans && typeof caller.as === "object") builder.setHeaders(caller.as.headers);
  builder.setHeaders(ownHeaders);
  const overlayHeaders = isEnvironments ? inherited(target.overlayHeaders) : undefined;
  if (isEnvironments) builder.setHeaders(inherited(route.override?.headers));
  builder.setHeaders(overlayHeaders);

  for (const [name, value] of Object.entries(written.query ?? {})) {
    const filled = renderer.json(value) ?? undefined;
    if (filled !== undefined) builder.addQuery(name, filled);
  }
  const payload: Payload | undefined = rawBody !== undefined
    ? { kind: "content", content: rawBody, defaultType: rawBodyType(template) }
    : templatePayload(template, renderer, builder.headerValue("Content-Type"), project.folder);
  if (payload) builder.setBody(payload);
  renderer.finish(spanOf(template, "request"));

  const baseUrl = caller.as === undefined ? address.baseUrl : address.baseUrl.replace(/(?<=\/\/)[^/]*@/, "");
  const request: Request = {
    protocol: protocol === "grpc" ? protocol : undefined,
    ...requestFrom(builder.finish(baseUrl, address.path)),
  };
  if (address.usualUrl && address.usualUrl !== request.url) request.originalUrl = address.usualUrl;

  let auth = authOf(caller, target, route);
  if (!isEnvironments && !(isPlans && auth === caller.plan.loaded.auth)) {
    if (auth && caller.as !== undefined && address.kind === "written") throw foreignOrigin(caller.as, origin);
    auth = undefined;
  }
  const header = target.credentials.for(auth)?.header ?? "";
  const isWritten = Boolean(headerValue(ownHeaders, header)) && !(auth && target.isFromOverlay(auth));
  return {
    request,
    auth: isWritten || headerValue(overlayHeaders, header) !== undefined ? undefined : auth,
    writtenOrigin: address.kind === "written" ? origin : undefined,
    options: {
      timeoutMs: millisecondsOf(written.timeout) || target.timeoutMs,
      pacer: target.pacer,
      tls: target.tls[protocol],
      redirects: written.redirects,
    },
  };
}

function rawBodyType({ request }: Template): string | undefined {
  if (request.form) return FORM_TYPE;
  return request.json !== undefined || request.graphql ? "application/json" : undefined;
}

/** Sent with no credential, the step might pass for the wrong reason, as one that expects a 401 would. */
function foreignOrigin(as: Identity, origin: string | undefined): Problem {
  const message = `${origin} is not an origin of the environment, so the credential of "${as}" is not sent there`;
  return problem("bad-route", `${message}; write a path, or set the base URL`);
}
