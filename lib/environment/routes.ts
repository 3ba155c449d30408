/** Which override applies to a node, and the URL that results. */
import { boundedTest } from "../core/deadline.ts";
import { type Diagnostic, error, type Span } from "../core/diagnostic.ts";
import { spanOf } from "../core/shape/mod.ts";
import { joinUrl } from "../request/mod.ts";
import type { Override } from "./format.ts";

function isGlob(match: string): boolean {
  return /[*?[]/.test(match);
}

export function matchesNode(match: string, node: string): boolean {
  if (!isGlob(match)) return match === node;
  const source = match.replace(/\[[!^]?[\w-]+\]|\*+|[^\w]/g, (token) => {
    if (token.length > 2 && token[0] === "[") return token.replace("!", "^");
    return token[0] === "*" ? ".*" : token === "?" ? "." : `\\u${token.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
  let glob;
  try {
    glob = new RegExp(`^${source}$`);
  } catch {
    return false;
  }
  // A few stars cannot backtrack for long, and the watchdog would cost more than the match.
  return source.split(".*").length > 4 ? boundedTest(glob, node) : glob.test(node);
}

/** The overrides that match, weakest first: globs before exact names, and earlier before later. */
export function overridesFor(overrides: readonly Override[], node: string): Override[] {
  const matching = overrides.filter(({ match }) => matchesNode(match, node));
  return [...matching.filter(({ match }) => isGlob(match)), ...matching.filter(({ match }) => !isGlob(match))];
}

/** An entry with only `values` or `expectFailure` changes no route. */
export function isRoute({ baseUrl, auth, headers, pathRewrite }: Override): boolean {
  return Boolean(baseUrl || auth || headers || pathRewrite);
}

/** The path as an override's `pathRewrite` changes it. */
export function rewritePath(path: string, rewrite: Override["pathRewrite"]): string {
  if (!rewrite) return path;
  const { strip = "", prefix = "" } = rewrite;
  const rest = path.startsWith(strip) ? path.slice(strip.length) : path;
  return joinUrl(prefix, rest);
}

/** What is wrong with a base URL, if anything. */
export function checkBaseUrl(url: string | undefined, span: Span | undefined, rewrite?: object): Diagnostic[] {
  if (!url) return [];
  const parsed = URL.parse(url);
  const shown = url.replace(/:[^:/@]*@/, ":…@");
  const complain = (
    why: string,
    at: Span | undefined = span,
  ): Diagnostic[] => [error("bad-url", `the base URL "${shown}" ${why}`, at)];
  if (!parsed?.host || !/^(?:http|grpc)s?:$/.test(parsed.protocol)) {
    return complain("must start with http://, https://, grpc:// or grpcs://, then a host");
  }
  if (!parsed.protocol.startsWith("grpc")) return [];
  if (parsed.protocol === "grpc:" && !parsed.port) return complain("needs a port");
  if (parsed.pathname.length > 1) return complain("cannot have a path: the method names what is called");
  return rewrite ? complain("is for gRPC, which takes no pathRewrite", spanOf(rewrite)) : [];
}
