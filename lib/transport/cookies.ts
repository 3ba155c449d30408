/** A cookie jar for one run, after RFC 6265: domain, path, expiry and `Secure`. There is no public suffix list. */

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

function splitPair(text: string): [string, string] {
  const at = text.indexOf("=");
  return at < 0 ? [text.trim(), ""] : [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

function inDomain(host: string, domain: string): boolean {
  return host === domain || (host.endsWith(`.${domain}`) && domain.includes(".") && !/^[\d.]+$/.test(host));
}

function inPath(path: string, prefix: string): boolean {
  return path === prefix || path.startsWith(prefix.endsWith("/") ? prefix : `${prefix}/`);
}

/** Browsers count loopback as secure, so that `Secure` cookies work in local development. */
function isSecure(url: URL): boolean {
  return url.protocol === "https:" || /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
}

function parse(line: string, url: URL): Cookie | undefined {
  const [first, ...rest] = line.split(";");
  const [name, value] = splitPair(first);
  const attributes = new Map(rest.map(splitPair).map(([key, text]) => [key.toLowerCase(), text]));
  const domain = attributes.get("domain")?.replace(/^\./, "").toLowerCase();
  if (!name || !first.includes("=") || (domain && !inDomain(url.hostname, domain))) return undefined;
  const [path = "", maxAge = ""] = [attributes.get("path"), attributes.get("max-age")];
  const expires = /^-?\d+$/.test(maxAge)
    ? Date.now() + Number(maxAge) * 1000
    : Date.parse(attributes.get("expires") ?? "");
  return {
    name,
    value,
    domain: domain || url.hostname,
    hostOnly: !domain,
    path: path.startsWith("/") ? path : url.pathname.replace(/\/[^/]*$/, "") || "/",
    secure: attributes.has("secure"),
    expires: Number.isNaN(expires) ? Infinity : expires,
  };
}

export class CookieJar {
  #cookies = new Map<string, Cookie>();

  /** Takes the `Set-Cookie` lines of a response from `url`. */
  store(url: URL, lines: readonly string[]): void {
    for (const line of lines) {
      const cookie = parse(line, url);
      if (cookie) this.#cookies.set(`${cookie.domain};${cookie.path};${cookie.name}`, cookie);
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
