/** An environment file from a description's servers and security. */
import type { Operation, Server, Spec } from "../../contract/openapi/mod.ts";
import { claim, wordsOf } from "../../contract/resources/mod.ts";
import type { ProjectDraft } from "../draft/model.ts";
import { Security } from "./auth.ts";

const PLACEHOLDER_ORIGIN = "http://localhost:8080";
const NO_SERVER: Server = { url: "/", template: "/", variables: {} };

/** `${` would start a variable. */
function escapeVariables(text: string): string {
  return text.replaceAll("${", "$%7B");
}

const ORIGIN = /^(https?:)?\/\/[^/]*/i;

/** The scheme and host of a URL, if it has ones that a request could be sent to. */
function originOf(url: string): string | undefined {
  const written = ORIGIN.exec(url)?.[0].replace(/^\/\//, "https://");
  return written && !written.includes("{") ? URL.parse(written)?.origin : undefined;
}

/** The path of a URL, which may be relative, with a slash at its start and none at its end. */
function pathOf(url: string): string {
  return escapeVariables(url.replace(ORIGIN, "").replace(/^\.?\/?/, "/").replace(/\/$/, ""));
}

interface BaseUrl {
  apiBaseUrl: string;
  vars?: Record<string, string>;
}

/** `given` is the URL of `--server`. If it has a path, that replaces the server's too. */
function baseUrlOf(server: Server, given: string | undefined): BaseUrl {
  if (given && new URL(given).pathname !== "/") return { apiBaseUrl: escapeVariables(given) };
  if (given || !originOf(server.url)) {
    const origin = given?.replace(/\/$/, "") ?? PLACEHOLDER_ORIGIN;
    return { apiBaseUrl: `\${origin}${pathOf(server.url)}`, vars: { origin } };
  }
  const vars = new Map<string, string>();
  const apiBaseUrl = escapeVariables(server.template).replace(/\{([^{}]+)\}/g, (whole, name: string) => {
    if (!Object.hasOwn(server.variables, name)) return encodeURIComponent(whole);
    const variable = name.replace(/\W|^(?=\d)/g, "_");
    vars.set(variable, escapeVariables(server.variables[name]));
    return `\${${variable}}`;
  });
  return {
    apiBaseUrl: apiBaseUrl.replace(/^\/\//, "https://"),
    vars: vars.size > 0 ? Object.fromEntries(vars) : undefined,
  };
}

/** A generated suite sends many requests in a row, and a server that asks for a pause has not failed a test. */
const BUSY_RETRIES = 3;

function environmentName({ name, description = "" }: Server): string {
  return wordsOf(name ?? description).find((word) => /^[a-z]+$/.test(word) && word !== "the") ?? "default";
}

/** `nodes` maps node names to operations. With `given`, the URL of `--server`, no request goes to a declared host. */
export function environmentFor(
  spec: Spec,
  nodes: ReadonlyMap<string, Operation>,
  given?: string,
): Pick<ProjectDraft, "environment" | "secrets" | "warnings"> {
  const security = new Security(spec, nodes.values());
  const warnings = new Set<string>();
  const servers = spec.servers.length > 0 ? spec.servers : [NO_SERVER];
  const declaredUrls = new Set(servers.map(({ url }) => url));
  const declaredOrigins = new Set(servers.map(({ url }) => originOf(url)));
  if (!given && !originOf(servers[0].url)) {
    const advice = "give --server URL, or run with --var origin=URL";
    warnings.add(`the spec names no host, so the environment assumes ${PLACEHOLDER_ORIGIN}: ${advice}`);
  }

  function environmentOf(server: Server) {
    const base = baseUrlOf(server, given);
    const origin = /^\$\{origin\}|^\w+:\/\/[^/]*/.exec(base.apiBaseUrl)?.[0] ?? base.apiBaseUrl;
    const placeTokenUrl = (url: string): string => {
      if (!ORIGIN.test(url)) return (url.startsWith("/") ? origin : `${base.apiBaseUrl}/`) + escapeVariables(url);
      if (!given) return escapeVariables(url);
      if (declaredOrigins.has(originOf(url))) return origin + escapeVariables(url.replace(ORIGIN, ""));
      warnings.add(
        `tokens still come from ${url}, which is not the API's host: change tokenUrl if a test server has its own`,
      );
      return escapeVariables(url);
    };
    const ownBaseUrl = (name: string, operation: Operation): string | undefined => {
      const own = operation.servers.map(({ url }) => url);
      if (own.includes(server.url) || own.every((url) => declaredUrls.has(url))) return undefined;
      const [url] = own;
      if (given || !ORIGIN.test(url)) return origin + pathOf(url);
      if (originOf(url)) return originOf(url) + pathOf(url);
      warnings.add(`${name}: its server "${url}" has no host, so it is sent to the environment's: add an override`);
      return origin + pathOf(url);
    };
    const overrides = [...nodes].flatMap(([match, operation]) => {
      const baseUrl = ownBaseUrl(match, operation);
      const auth = security.overrideFor(operation, placeTokenUrl);
      return baseUrl || auth ? [{ match, baseUrl, auth }] : [];
    });
    const auth = security.usual && security.blockFor(security.usual, placeTokenUrl);
    return {
      ...base,
      settings: { busyRetries: BUSY_RETRIES },
      auth,
      overrides: overrides.length > 0 ? overrides : undefined,
    };
  }

  const names = new Set<string>();
  const environments = given
    ? [["default", environmentOf(servers[0])]]
    : servers.map((server) => [claim(names, environmentName(server)), environmentOf(server)]);
  return {
    environment: { environments: Object.fromEntries(environments) },
    secrets: [...security.variables].sort(),
    warnings: [...warnings, ...security.warnings],
  };
}
