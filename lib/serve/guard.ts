/** Who may talk to one of our HTTP servers: the checks of Host, Origin and token that they all share. */
import { utf8 } from "../core/text.ts";

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** Takes the same time wherever the two differ. */
export function isToken(given: string, token: string): boolean {
  const [a, b] = [utf8(given), utf8(token)];
  return b.reduce((differs, byte, at) => differs | (byte ^ (a[at] ?? 0)), a.length ^ b.length) === 0;
}

/**
 * Why a request is refused, if it is. With no token the server must be on loopback, and the Host must say so too: a
 * web page can point a name of its own at 127.0.0.1. A page of another origin is refused either way.
 */
export function refusalOf(request: Request, token: string | undefined): { status: number; reason: string } | undefined {
  const [host, origin] = [request.headers.get("host") ?? URL.parse(request.url)?.host, request.headers.get("origin")];
  if (!token && !isLoopback(URL.parse(`http://${host}`)?.hostname ?? "")) {
    return { status: 403, reason: "the Host header must name this machine's loopback address" };
  }
  if (origin !== null && URL.parse(origin)?.host !== host) {
    return { status: 403, reason: "requests from other origins are refused" };
  }
  if (token && !isToken(/^Bearer +(.*)/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "", token)) {
    return { status: 401, reason: "send the token as Authorization: Bearer TOKEN" };
  }
  return undefined;
}
