/** Who may talk to one of our HTTP servers: the checks of Host, Origin, token and size that they all share. */
import { isLoopback } from "../core/loopback.ts";
import { utf8 } from "../core/text.ts";

/** Takes the same time wherever the two differ. */
export function isToken(given: string | null | undefined, token: string): boolean {
  const a = utf8(given ?? "");
  const b = utf8(token);
  return b.reduce((differs, byte, at) => differs | (byte ^ (a[at] ?? 0)), a.length ^ b.length) === 0;
}

/**
 * Why a request is refused whatever token it has, if it is. A web page can point a name of its own at 127.0.0.1, so a
 * server with no token answers only to loopback names. A page of another origin is refused either way.
 */
export function whyForeign({ headers, url }: Request, hasToken: boolean): string | undefined {
  const host = headers.get("Host") ?? URL.parse(url)?.host ?? "";
  const origin = headers.get("Origin");
  if (!hasToken && !isLoopback(host.replace(/:\d+$/, ""))) return "this server answers only to localhost";
  return origin !== null && URL.parse(origin)?.host !== host ? "this server answers only to its own pages" : undefined;
}

export function bearerOf({ headers }: Request): string | undefined {
  return /^Bearer +(.+)/i.exec(headers.get("Authorization") ?? "")?.[1];
}

/** The body as text, or nothing as soon as it is over `most` bytes. */
export async function bodyOf(request: Request, most: number): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > most) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}
