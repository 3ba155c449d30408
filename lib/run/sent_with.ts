/** What a record keeps of how a request was sent, so that a copied command line can repeat it. */
import { REDACTED } from "../core/secrets.ts";
import { headerKey, type HeaderMap, type Request, type SendOptions, type SentWith } from "../transport/message.ts";

/** Only a known word is shown: the first word of any other value may be a part of the secret. */
const SCHEME = /^(?:Bearer|Basic|Token|ApiKey|Api-Key|Key|Bot|DPoP|JWT|OAuth|SSWS|Negotiate) (?=\S)/i;

/** Adds `Bearer [REDACTED]` for a value that starts with a scheme. Any other value is hidden whole, as it is already. */
export function withScheme(sentWith: SentWith | undefined, name: string, value: string): SentWith | undefined {
  const scheme = SCHEME.exec(value)?.[0];
  return scheme ? withMasked(sentWith, { [name]: scheme + REDACTED }) : sentWith;
}

function withMasked(sentWith: SentWith | undefined, headers: HeaderMap): SentWith {
  return { ...sentWith, maskedHeaders: { ...sentWith?.maskedHeaders, ...headers } };
}

/** `sid=[REDACTED]; theme=[REDACTED]`. */
function maskedCookies(header: string): string {
  const names = header.split(";").map((pair) => /^\s*([\w.-]+=)(?=[^=])/.exec(pair)?.[1] ?? "");
  return names.map((name) => name + REDACTED).join("; ");
}

/** Nothing for a request that needs no more than it holds. */
export function sentWithOf(
  { url, headers }: Request,
  { cookies: jar, tls, unverified, protoFiles }: SendOptions & Pick<SentWith, "protoFiles">,
): SentWith | undefined {
  let sentWith: SentWith | undefined = protoFiles && { protoFiles };
  for (const name in headers) {
    if (/authorization|key|token/i.test(name)) sentWith = withScheme(sentWith, name, headers[name]);
  }
  const cookieName = headerKey(headers, "Cookie") ?? "Cookie";
  const address = jar || unverified ? URL.parse(url) : null;
  const cookies = (address && jar?.headerFor(address, headers[cookieName])) ?? headers[cookieName];
  if (cookies) sentWith = withMasked(sentWith, { [cookieName]: maskedCookies(cookies) });
  if (!/^(?:https|wss|grpcs):/i.test(url)) return sentWith;
  const used = address && unverified?.(address) ? { ...tls, insecureSkipVerify: true } : tls;
  return Object.values(used ?? {}).some(Boolean) ? { ...sentWith, tls: used } : sentWith;
}

/** The headers that went out, the jar's cookies among them, with no more hidden than the secrets. */
export function shownHeaders({ headers, sentWith }: Request): HeaderMap {
  const masked = Object.entries(sentWith?.maskedHeaders ?? {});
  const isHidden = ([name]: [string, string]): boolean => (headers[name] ?? REDACTED) === REDACTED;
  return { ...headers, ...Object.fromEntries(masked.filter(isHidden)) };
}
