/** Where a request goes: to its node's base URL, to a whole URL that it writes, or along a link. */
import { problem } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { rewritePath } from "../../../environment/routes.ts";
import type { Target } from "../../../environment/target.ts";
import { solePlaceholder } from "../../../expr/parse.ts";
import { AddressWriter, joinUrl, UrlWriter } from "../../../request/url.ts";
import type { BoundNode } from "../project/bound.ts";
import { type Renderer, TEMPLATE_CONVENTIONS } from "./render.ts";

export interface Address {
  /** Empty when `path` is a whole URL. */
  baseUrl: string;
  path: string;
  /** A link is a URL that came in one piece from a value, perhaps from a response. */
  kind: "routed" | "written" | "link";
  /** Where it would have gone without an override. */
  usualUrl?: string;
}

function startsAsUrl(text: Json | undefined): boolean {
  return typeof text === "string" && /^\s*(?:http|ws)s?:\/\//i.test(text);
}

export function baseUrlOf(node: BoundNode, target: Target): string {
  const { baseUrl } = target.route(node.name);
  const isGrpc = node.template.protocol === "grpc";
  if (baseUrl && /^grpc/i.test(baseUrl) === isGrpc) return baseUrl;
  const why = baseUrl
    ? `${node.name} speaks ${isGrpc ? "gRPC" : "HTTP"}, but its base URL is ${baseUrl}`
    : `no base URL for ${node.name}`;
  const { name } = target.environment;
  const fix = name === ""
    ? "write the whole URL, or pass --base-url or set AAT_BASE_URL"
    : `set apiBaseUrl, or route it with an override in environment "${name}"`;
  throw problem("bad-route", `${why}; ${fix}`, {
    span: node.isInline ? spanOf(node.template.request, "path") : undefined,
  });
}

/** A link that starts with `/` is taken from the origin, not from the base URL's path. */
function linkUrl(link: string, node: BoundNode, target: Target, origin: string | undefined): string {
  if (startsAsUrl(link)) return link.trim();
  const base = target.route(node.name).baseUrl ?? origin ?? baseUrlOf(node, target);
  return URL.parse(link, base)?.href ?? link;
}

/** With `isExact`, any empty value in the path is refused: also a raw one, and one that is only a part of its segment. */
export function addressOf(
  node: BoundNode,
  target: Target,
  renderer: Renderer,
  { origin, isExact }: { origin?: string; isExact?: boolean },
): Address {
  const { path: written, rpc = "" } = node.template.request;
  if (!written) return { baseUrl: baseUrlOf(node, target), path: rpc, kind: "routed" };
  const [first] = written.parts;
  const isBlock = typeof first === "object" && (first.kind === "conditional" || first.kind === "iteration");
  const start = typeof first === "object" ? (isBlock ? undefined : renderer.placeholder(first)) : first;
  const isLink = solePlaceholder(written.parts) && typeof start === "string" &&
    (startsAsUrl(start) || start[0] === "/");
  if (isLink) return { baseUrl: "", path: linkUrl(start, node, target, origin), kind: "link" };
  const writer = startsAsUrl(start) ? new AddressWriter(TEMPLATE_CONVENTIONS) : new UrlWriter(TEMPLATE_CONVENTIONS);
  const path = renderer.render(written.parts, writer).trim();
  if (isExact && writer.hasEmptyValue) {
    throw problem("unsendable", `an empty value in the path ${path} would call a different path`);
  }
  if (startsAsUrl(start)) {
    return { baseUrl: "", path, kind: typeof first === "string" || node.isInline ? "written" : "link" };
  }
  const { override } = target.route(node.name);
  const { apiBaseUrl } = target.environment;
  return {
    baseUrl: baseUrlOf(node, target),
    path: rewritePath(path, override?.pathRewrite),
    kind: "routed",
    usualUrl: override && apiBaseUrl ? joinUrl(apiBaseUrl, path) : undefined,
  };
}
