/** The web UI's server: who may ask, and how an answer or a problem becomes a response. */
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import { shortHash } from "../../core/random.ts";
import { VERSION } from "../../core/version.ts";
import { urlHost } from "../../core/text.ts";
import { shell } from "../../report/pages/shell.ts";
import { isLoopback } from "../../core/loopback.ts";
import { bearerOf, isToken, whyForeign } from "../guard.ts";
import { listen } from "../listen.ts";
import { ROUTES, type Site } from "./routes.ts";
import { notFound } from "./shelf.ts";

export interface WebOptions extends Site {
  host: string;
  port: number;
  /** Needed from every caller. One is made up when the host is not loopback. */
  token?: string;
}

export interface WebServer extends AsyncDisposable {
  /** The address of a page, with the token if there is one. */
  address(path: string): string;
}

const STATUSES: Record<string, number> = {
  "foreign-request": 403,
  "not-found": 404,
  "unknown-job": 404,
  "no-runs": 404,
  "name-taken": 409,
  "unfinished": 409,
  "over-limit": 413,
  "broken-archive": 422,
  "file-error": 500,
};
const PATTERNS = Object.entries(ROUTES).map(([pattern, route]) => [new RegExp(`^${pattern}$`), route] as const);
const PAGE = /^\/(?:(?:runs|batches|plans)\/.+|(?:traces|suite)(?:\/.*)?)?$/;

const secretText = (): string => crypto.getRandomValues(new Uint8Array(18)).toHex();
const refusal = (status: number, error: string): Response => Response.json({ error }, { status });

/** Tells whether a server shows an archive folder, without saying where that is. */
export function folderMark(folder: string): string {
  return shortHash(folder);
}

/** Gives the response for a caller that may not go on. */
function guard(request: Request, url: URL, token: string | undefined): Response | undefined {
  const foreign = whyForeign(request, Boolean(token));
  if (foreign) return refusal(403, foreign);
  if (!token) return undefined;
  const cookie = `aat-token-${url.port}`;
  if (isToken(url.searchParams.get("token"), token)) {
    url.searchParams.delete("token");
    const Location = url.pathname.replace(/^\/+/, "/") + url.search;
    const value = `${cookie}=${token}; HttpOnly; SameSite=Lax; Path=/`;
    return new Response(null, { status: 303, headers: { Location, "Set-Cookie": value } });
  }
  const given = bearerOf(request) ??
    new RegExp(`\\b${cookie}=([^;]+)`).exec(request.headers.get("Cookie") ?? "")?.[1];
  return isToken(given, token) ? undefined : refusal(401, "open the address that aat web printed, with its token");
}

async function answer(request: Request, url: URL, site: Site): Promise<Response> {
  const { method } = request;
  if (url.pathname === "/health") {
    return Response.json({
      status: "ok",
      version: VERSION,
      archives: folderMark(site.shelf.only ?? site.shelf.folder),
    });
  }
  if (method === "GET" && PAGE.test(url.pathname)) {
    return new Response(shell(secretText()), {
      headers: { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "frame-ancestors 'none'" },
    });
  }
  if (method !== "GET" && site.readOnly) return refusal(403, "this server shows a file, and changes nothing");
  for (const [pattern, route] of url.pathname.startsWith("/api/") ? PATTERNS : []) {
    const match = pattern.exec(`${method} ${url.pathname.slice("/api".length)}`);
    if (!match) continue;
    const parts = Object.entries(match.groups ?? {}).map(([name, part]) => [name, part && decodeURIComponent(part)]);
    const result = await route({ ...Object.fromEntries(parts), site, request, query: url.searchParams });
    return result instanceof Response ? result : Response.json(result);
  }
  throw notFound("such page");
}

/** A run that ends while it is being read has its files renamed, so a read that fails is tried once more. */
function answerSteadily(request: Request, url: URL, site: Site): Promise<Response> {
  const first = answer(request, url, site);
  return request.method === "GET" ? first.catch(() => answer(request, url, site)) : first;
}

function failure(thrown: unknown): Response {
  if (thrown instanceof Problem) return refusal(STATUSES[thrown.code] ?? 400, thrown.message);
  return refusal(thrown instanceof URIError ? 404 : 500, messageOf(thrown));
}

export function serveWeb(options: WebOptions): WebServer {
  const { host, token = isLoopback(host) ? undefined : secretText() } = options;
  if (token !== undefined && !/^[\w.~-]{8,}$/.test(token)) {
    throw problem("bad-token", "the token must be 8 or more letters, digits, dots or dashes", { kind: "usage" });
  }
  async function handle(request: Request): Promise<Response> {
    const url = URL.parse(request.url);
    if (!url) return refusal(400, "the address cannot be read");
    const response = guard(request, url, token) ?? await answerSteadily(request, url, options).catch(failure);
    const fixed = {
      "X-Content-Type-Options": "nosniff",
      "Referrer-Policy": "same-origin",
      "Cache-Control": "no-store",
      "Cross-Origin-Resource-Policy": "same-origin",
    };
    for (const [name, value] of Object.entries(fixed)) response.headers.set(name, value);
    return response;
  }
  const stop = new AbortController();
  const server = listen(options, handle, { signal: stop.signal });
  const name = /^(?:0\.0\.0\.0|::)$/.test(host) ? "localhost" : urlHost(host);
  return {
    address: (path) => `http://${name}:${server.addr.port}${path}${token ? `?token=${token}` : ""}`,
    [Symbol.asyncDispose]() {
      stop.abort();
      return server.finished;
    },
  };
}
