/** A cookie jar for one run, after RFC 6265: domain, path, expiry and `Secure`. There is no public suffix list. */
import { parseHttpDate } from "./date.ts";

interface Cookie {
  name: string;
  value: string;
  domain: string;
  /** Set without a `Domain`, so it is not sent to subdomains. */
  hostOnly: boolean;
  path: string;
  secure: boolean;
  expires: number;
}

function splitPair(text: string): [name: string, value: string] {
  const trimmed = (part: string): string => part.replace(/^[ \t]+|[ \t]+$/g, "");
  const at = text.indexOf("=");
  return at < 0 ? [trimmed(text), ""] : [trimmed(text.slice(0, at)), trimmed(text.slice(at + 1))];
}

function inDomain(host: string, domain: string): boolean {
  return host === domain || (host.endsWith(`.${domain}`) && domain.includes(".") && !/^[\d.]+$/.test(host));
}

function inPath(path: string, prefix: string): boolean {
  return path === prefix || path.startsWith(prefix.endsWith("/") ? prefix : `${prefix}/`);
}

/** Browsers count loopback as secure, so that `Secure` cookies work in local development. */
function isSecure(url: URL): boolean {
  return url.protocol === "https:" || /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
}

function parse(line: string, url: URL): Cookie | undefined {
  const [first, ...rest] = line.split(";");
  const [name, value] = splitPair(first);
  if (!name || !first.includes("=")) return undefined;
  const attributes = rest.map(splitPair);
  /** The last value of an attribute that can be read. One that cannot is ignored. */
  function last<T>(wanted: string, read: (text: string) => T | undefined): T | undefined {
    const values = attributes.filter(([key]) => key.toLowerCase() === wanted).map(([, text]) => read(text));
    return values.findLast((one) => one !== undefined);
  }
  const domain = last("domain", (text) => text.replace(/^\./, "").toLowerCase() || undefined);
  if (domain && !inDomain(url.hostname, domain)) return undefined;
  const path = last("path", (text) => text);
  const maxAge = last("max-age", (text) => (/^-?\d+$/.test(text) ? Number(text) : undefined));
  return {
    name,
    value,
    domain: domain ?? url.hostname,
    hostOnly: !domain,
    path: path?.startsWith("/") ? path : url.pathname.replace(/\/[^/]*$/, "") || "/",
    secure: last("secure", () => true) ?? false,
    expires: maxAge === undefined ? last("expires", parseHttpDate) ?? Infinity : Date.now() + maxAge * 1000,
  };
}

export class CookieJar {
  #cookies = new Map<string, Cookie>();

  /** Takes the `Set-Cookie` lines of a response from `url`. */
  store(url: URL, lines: readonly string[]): void {
    for (const line of lines) {
      const cookie = parse(line, url);
      if (!cookie) continue;
      const key = `${cookie.domain};${cookie.path};${cookie.name}`;
      if (cookie.expires > Date.now()) this.#cookies.set(key, cookie);
      else this.#cookies.delete(key);
    }
  }

  /** The one `Cookie` header for `url`, if the jar has anything for it. Cookies in `written` win by name. */
  headerFor(url: URL, written?: string): string | undefined {
    const taken = written?.split(";").map((pair) => splitPair(pair)[0]) ?? [];
    const pairs = [...this.#cookies.values()]
      .filter((cookie) =>
        cookie.expires > Date.now() && !taken.includes(cookie.name) && inPath(url.pathname, cookie.path) &&
        (cookie.hostOnly ? url.hostname === cookie.domain : inDomain(url.hostname, cookie.domain)) &&
        (!cookie.secure || isSecure(url))
      )
      .sort((a, b) => b.path.length - a.path.length)
      .map((cookie) => `${cookie.name}=${cookie.value}`);
    return pairs.length === 0 ? undefined : [...(written ? [written] : []), ...pairs].join("; ");
  }
}
