/** HTTP clients for what the default one cannot do: our reading of proxies, more trust, a set Host, no pooling. */
import { messageOf, problem } from "../core/diagnostic.ts";
import type { TlsSettings } from "./message.ts";
import { certificatesOf } from "./trust.ts";

export interface ClientNeeds {
  /** Set for https, even if it is empty. */
  tls?: TlsSettings;
  /** The URL of a proxy, or `false` to keep away from the one that the environment sets. */
  proxy?: string | false;
  /** The request has a `Host` header of its own. */
  allowHost?: boolean;
  /** The connection is neither taken from a pool nor put in one. */
  ownConnection?: boolean;
}

/** Deno reads `NO_PROXY` in its own way as a client is made, and has no option for it. So it is told all or nothing. */
function withNoProxy<T>(value: string, make: () => T): T {
  const before = Deno.env.get("NO_PROXY");
  Deno.env.set("NO_PROXY", value);
  try {
    return make();
  } finally {
    if (before === undefined) Deno.env.delete("NO_PROXY");
    else Deno.env.set("NO_PROXY", before);
  }
}

const EVERY_HOST = "*,0.0.0.0/0,::/0";
const NO_HOST = "none.invalid";

export function createClient({ tls, proxy, allowHost, ownConnection }: ClientNeeds): Deno.HttpClient {
  const { authorities, cert, key } = tls ? certificatesOf(tls) : { authorities: [] };
  const options = {
    allowHost,
    caCerts: authorities,
    ...cert && { cert, key },
    ...proxy && { proxy: { url: proxy } },
    ...ownConnection && { poolMaxIdlePerHost: 0 },
  };
  try {
    return withNoProxy(proxy ? NO_HOST : EVERY_HOST, () => Deno.createHttpClient(options));
  } catch (cause) {
    throw problem("unsendable", `cannot use the tls files or the proxy: ${messageOf(cause)}`, { cause });
  }
}

const clients = new Map<string, Deno.HttpClient>();

/** A shared client, or nothing where the default one will do. */
export function clientFor(needs: ClientNeeds): Deno.HttpClient | undefined {
  if (!needs.tls && needs.proxy === undefined && !needs.allowHost && !needs.ownConnection) return undefined;
  const id = JSON.stringify(needs);
  const client = clients.get(id) ?? createClient(needs);
  clients.set(id, client);
  return client;
}
