/** Which redirects are followed, and what the next request may carry. */
import { limit, overLimit } from "../core/limits.ts";
import type { Secrets } from "../core/secrets.ts";
import { findSecretFields } from "../core/sensitive/fields.ts";
import { toByteString } from "../core/text.ts";
import { transportProblem } from "./failure.ts";
import { headerValue, mergeHeaders, type Request, type Response, type SendContext } from "./message.ts";
import { statusMatches, type StatusPattern } from "./status.ts";

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Any header may hold a credential, whatever it is called, so only these go on to another origin. */
const PUBLIC_HEADER =
  /^(?:accept(?:-charset|-encoding|-language)?|content-(?:type|encoding|language)|user-agent|range|cache-control)$/i;

/**
 * The `redirects` option for a step: what the step says itself, or else `false` if it names a redirect's status among
 * those that it expects, since it has to see the redirect to check that.
 */
export function redirectsFor(written: boolean | undefined, expected: readonly StatusPattern[]): boolean | undefined {
  const namesRedirect = expected.some((pattern) => REDIRECT_STATUSES.some((status) => statusMatches(pattern, status)));
  return written ?? (namesRedirect ? false : undefined);
}

/** A browser answers these with a GET, so the write is never made where the server points. A 303 says that it was made. */
function dropsWrite(method: string, status: number): boolean {
  return method.toUpperCase() === "POST" && (status === 301 || status === 302);
}

export function becomesGet(method: string, status: number): boolean {
  return dropsWrite(method, status) || (status === 303 && !/^(?:GET|HEAD)$/i.test(method));
}

export function isFollowed(method: string, status: number, redirects: boolean | undefined): boolean {
  return REDIRECT_STATUSES.includes(status) && (redirects ?? !dropsWrite(method, status));
}

/** Why a step fails whose write got a redirect that would have made it a GET. */
export function droppedWrite({ method }: Request, { status, headers }: Response): string | undefined {
  if (!dropsWrite(method, status)) return undefined;
  const target = headerValue(headers, "Location") ?? "nowhere";
  return `the ${method} was redirected (${status}) to ${target}, where it would arrive as a GET; ` +
    `if that is meant, expect the status ${status}`;
}

/**
 * Whether the response answers the request itself, and not some page that it was sent on to, such as a login form.
 * A redirect that keeps the method, the query and the last path segment only moves the request.
 */
export function isOwnAnswer({ method }: Request, { redirects = [] }: Response): boolean {
  const subjectOf = (address: string): string | undefined => {
    const url = URL.parse(address);
    return url ? url.pathname.split("/").findLast(Boolean) + url.search : undefined;
  };
  return redirects.every(({ status, from, to }) => !becomesGet(method, status) && subjectOf(from) === subjectOf(to));
}

/** Where a `Location` leads. `count` is how many redirects have been followed so far. */
export function redirectTarget(location: string, from: URL, count: number, context: SendContext): URL {
  // The header comes as one character for each byte, and the server must get those same bytes back.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const to = URL.parse(escaped, from);
  if (!to || !/^https?:$/.test(to.protocol)) {
    throw transportProblem("bad-response", `${from.host} redirected to "${escaped}", which is not an http(s) URL`);
  }
  if (context.refuseDowngrade && from.protocol === "https:" && to.protocol === "http:") {
    throw transportProblem("redirect-downgrade", `refused a redirect from https to ${to.origin}`);
  }
  if (count < (context.maxRedirects ?? limit("REDIRECTS"))) return to;
  const what = `the redirect to ${to.origin}${to.pathname}`;
  const message = context.maxRedirects === undefined
    ? overLimit("REDIRECTS", what).message
    : `${what} is over the limit of ${context.maxRedirects} redirects`;
  throw transportProblem("too-many-redirects", message);
}

function isUpgrade(from: URL, to: URL): boolean {
  return from.protocol === "http:" && to.protocol === "https:" && from.host === to.host;
}

/** The request that follows a redirect. No credential goes to another origin, in a header or in the body. */
export function redirected(request: Request, status: number, to: URL, secrets: Secrets): Request {
  const from = new URL(request.url);
  const next = { ...request, url: to.href, headers: mergeHeaders(request.headers) };
  if (becomesGet(request.method, status)) {
    next.method = "GET";
    next.body = undefined;
    for (const name in next.headers) if (/^content-/i.test(name)) delete next.headers[name];
  }
  if (to.origin === from.origin) return next;
  const holdsSecret = (text: string): boolean => secrets.occurIn(text) || findSecretFields(text).length > 0;
  for (const name in next.headers) {
    if (!PUBLIC_HEADER.test(name) || holdsSecret(next.headers[name])) delete next.headers[name];
  }
  if (next.body && !isUpgrade(from, to) && holdsSecret(toByteString(next.body.bytes))) {
    const message = `refused the redirect (${status}) to ${to.origin}: it would send a credential in the body there`;
    throw transportProblem("redirect-refused", message);
  }
  return next;
}
