/** Where an API is served, and how callers prove who they are. */
import type { SpecNode } from "./node.ts";

export interface Server {
  /** With each variable at its default. It may be relative, such as `/api/v1`. */
  url: string;
  /** As written, with `{variable}`s. */
  template: string;
  variables: Record<string, string>;
  name?: string;
  description?: string;
}

/** The servers that one object (the description, a path or an operation) declares itself. */
export function serversAt(node: SpecNode): Server[] {
  if (node.file.dialect === "2.0") {
    const host = node.text("host");
    const base = node.text("basePath") ?? "";
    const schemes = node.texts("schemes").toSorted((a, b) => Number(b === "https") - Number(a === "https"));
    const urls = host
      ? (schemes.length > 0 ? schemes : ["https"]).map((scheme) => `${scheme}://${host}${base}`)
      : [base];
    return urls.filter(Boolean).map((url) => ({ url, template: url, variables: {} }));
  }
  return node.field("servers").follow().items().map((written) => {
    const server = written.follow();
    const template = server.text("url") ?? "/";
    const defaults = new Map(server.get("variables").fields().map(([name, it]) => [name, it.text("default") ?? ""]));
    const url = template.replace(/\{([^{}]+)\}/g, (whole, name) => defaults.get(name) ?? whole);
    const variables = Object.fromEntries(defaults);
    return { url, template, variables, name: server.text("name"), description: server.text("description") };
  });
}

export interface SecurityScheme {
  name: string;
  /** `other` is mutual TLS and the HTTP schemes besides Basic and Bearer. OpenID Connect reads as `bearer`. */
  kind: "basic" | "bearer" | "apiKey" | "oauth2" | "other";
  /** For `apiKey`: where the key goes. */
  key?: { in: string; name: string };
  /** For `oauth2`: a flow that needs no browser, if there is one. */
  grant?: { type: "client_credentials" | "password"; tokenUrl: string; scopes: string[] };
}

const GRANTS = [
  { type: "client_credentials", flow: "clientCredentials", swaggerFlow: "application" },
  { type: "password", flow: "password", swaggerFlow: "password" },
] as const;

function grantOf(scheme: SpecNode): SecurityScheme["grant"] {
  for (const { type, flow, swaggerFlow } of GRANTS) {
    const node = scheme.text("flow") === swaggerFlow ? scheme : scheme.get("flows").get(flow);
    const tokenUrl = node.text("tokenUrl");
    if (tokenUrl) return { type, tokenUrl, scopes: node.get("scopes").entries().map(([scope]) => scope) };
  }
}

export function securitySchemesAt(root: SpecNode): SecurityScheme[] {
  const all = root.file.dialect === "2.0"
    ? root.get("securityDefinitions")
    : root.get("components").field("securitySchemes");
  return all.fields().map(([name, written]): SecurityScheme => {
    const node = written.follow();
    const type = node.text("type") === "http" ? node.text("scheme")?.toLowerCase() : node.text("type");
    if (type === "basic" || type === "bearer") return { name, kind: type };
    if (type === "oauth2") return { name, kind: type, grant: grantOf(node) };
    if (type !== "apiKey") return { name, kind: type === "openIdConnect" ? "bearer" : "other" };
    return { name, kind: type, key: { in: node.text("in") ?? "header", name: node.text("name") ?? name } };
  });
}
