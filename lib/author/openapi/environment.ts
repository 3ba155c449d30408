/** An environment file from a description's servers and security. Secrets are read from variables. */
import type { Operation, SecurityScheme, Server, Spec } from "../../contract/openapi/mod.ts";
import { claim, wordsOf } from "../../contract/resources/mod.ts";
import type { Scaffold } from "../draft/model.ts";

const PLACEHOLDER_ORIGIN = "http://localhost:8080";

/** `${` would start a variable. */
function inert(text: string): string {
  return text.replaceAll("${", "$%7B");
}

function baseUrl(server: Server, origin: string | undefined): { apiBaseUrl: string; vars?: Record<string, string> } {
  const absolute = /^(https?:)?\/\/[^/]*/i.exec(server.url)?.[0];
  const path = inert(server.url.slice(absolute?.length).replace(/^\.?\/?/, "/").replace(/\/$/, ""));
  if (origin && new URL(origin).pathname !== "/") return { apiBaseUrl: inert(origin) };
  if (origin || !absolute) {
    return { apiBaseUrl: `\${origin}${path}`, vars: { origin: origin?.replace(/\/$/, "") ?? PLACEHOLDER_ORIGIN } };
  }
  const vars = new Map<string, string>();
  const apiBaseUrl = inert(server.template).replace(/\{([^{}]+)\}/g, (whole, name: string) => {
    if (!Object.hasOwn(server.variables, name)) return encodeURIComponent(whole);
    const variable = name.replace(/\W|^(?=\d)/g, "_");
    vars.set(variable, inert(server.variables[name]));
    return `\${${variable}}`;
  });
  return {
    apiBaseUrl: apiBaseUrl.replace(/^\/\//, "https://"),
    vars: vars.size > 0 ? Object.fromEntries(vars) : undefined,
  };
}

/** The `auth` block for a scheme, with the names of its credentials, if an environment can express it. */
function authFor({ kind, key, grant }: SecurityScheme, base: string): [Record<string, unknown>, string[]] | undefined {
  if (kind === "basic") return [{ type: "basic" }, ["username", "password"]];
  if (key?.in === "header") return [{ type: "apikey", headerName: key.name }, ["key"]];
  if (key?.in === "cookie") return [{ type: "apikey", headerName: "Cookie", valuePrefix: `${key.name}=` }, ["key"]];
  if (!grant) return kind === "bearer" || kind === "oauth2" ? [{ type: "bearer" }, ["token"]] : undefined;
  const origin = /^\$\{origin\}|^\w+:\/\/[^/]*/.exec(base)?.[0] ?? base;
  const tokenUrl = /^https?:/.test(grant.tokenUrl) ? "" : grant.tokenUrl.startsWith("/") ? origin : `${base}/`;
  const extraParams = grant.scopes.length > 0 ? { scope: grant.scopes.join(" ") } : undefined;
  const credentials = [...grant.type === "password" ? ["username", "password"] : [], "clientId", "clientSecret"];
  return [
    { type: "oauth2", tokenUrl: tokenUrl + inert(grant.tokenUrl), grantType: grant.type, extraParams },
    credentials,
  ];
}

/** The most common of some values, the earliest on a tie. */
function commonest<T>(values: readonly T[]): T | undefined {
  return [...Map.groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** `nodes` maps node names to operations. `origin` stands in for the host of the description's servers. */
export function environmentFor(
  spec: Spec,
  nodes: ReadonlyMap<string, Operation>,
  origin?: string,
): Pick<Scaffold, "environment" | "secrets" | "warnings"> {
  const secrets = new Set<string>();
  const warnings = new Set<string>();
  const schemes = new Map(spec.securitySchemes.map((scheme) => [scheme.name, scheme]));
  const schemeOf = (operation: Operation) => {
    const choices = operation.security.flatMap((names) => schemes.get(names[0]) ?? []);
    const usable = choices.find((scheme) => authFor(scheme, ""));
    const together = operation.security.find((names) => names[0] === usable?.name) ?? [];
    const unsent = usable ? together.slice(1) : choices.slice(0, 1).map(({ name }) => name);
    for (const name of unsent) {
      warnings.add(`add the security scheme "${name}" by hand: an environment's auth sends one header`);
    }
    return usable;
  };
  const chosen = new Map([...nodes].map(([name, operation]) => [name, schemeOf(operation)]));
  const usual = commonest([...chosen.values()].filter(Boolean));
  const prefix = wordsOf(spec.title ?? "").find((word) => /^[a-z]\w*$/.test(word) && word !== "the") ?? "api";
  const auth = (scheme: SecurityScheme, base: string) => {
    const [settings, names] = authFor(scheme, base)!;
    const credentials = names.map((name) => {
      const words = wordsOf(`${prefix} ${scheme === usual ? "" : scheme.name} ${name === "key" ? "apiKey" : name}`);
      const variable = [...new Set(words)].join("_").toUpperCase().replace(/\W/g, "_");
      secrets.add(variable);
      return [name, { source: "env", var: variable }];
    });
    return { ...settings, credentials: Object.fromEntries(credentials) };
  };
  const declared = spec.servers.length > 0 ? spec.servers : [{ url: "/", template: "/", variables: {} }];
  if (!origin && !/^(https?:)?\/\//i.test(declared[0].url)) {
    warnings.add(
      `the spec names no host, so the environment assumes ${PLACEHOLDER_ORIGIN}: give --server URL, or run with --var origin=URL`,
    );
  }
  const taken = new Set<string>();
  const environments = declared.slice(0, origin ? 1 : undefined).map((server: Server) => {
    const name = claim(
      taken,
      (!origin && wordsOf(server.description ?? "").find((word) => /^[a-z]+$/.test(word) && word !== "the")) ||
        "default",
    );
    const main = baseUrl(server, origin);
    const overrides = [...nodes].flatMap(([match, operation]) => {
      const [own] = operation.servers;
      const isElsewhere = own && own.url !== declared[0].url && /^https?:/i.test(own.url);
      const scheme = chosen.get(match);
      const other = scheme && scheme !== usual ? auth(scheme, main.apiBaseUrl) : undefined;
      return isElsewhere || other ? [{ match, baseUrl: isElsewhere ? inert(own.url) : undefined, auth: other }] : [];
    });
    return [name, {
      ...main,
      auth: usual && auth(usual, main.apiBaseUrl),
      overrides: overrides.length > 0 ? overrides : undefined,
    }];
  });
  return {
    environment: { environments: Object.fromEntries(environments) },
    secrets: [...secrets].sort(),
    warnings: [...warnings],
  };
}
