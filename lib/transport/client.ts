/** HTTP clients for what the default one cannot do: private trust, client certificates, a set Host, no pooling. */
import { messageOf, problem } from "../core/diagnostic.ts";
import { readSource } from "../core/files.ts";
import { displayPath } from "../core/path.ts";
import type { TlsSettings } from "./message.ts";

const clients = new Map<string, Deno.HttpClient>();

function readPem(path: string | undefined, holds: string): string | undefined {
  if (path === undefined) return undefined;
  const { text } = readSource(path);
  if (new RegExp(`-----BEGIN [A-Z ]*${holds}-----`).test(text)) return text;
  throw problem("tls", `${displayPath(path)} holds no PEM ${holds.toLowerCase()}`);
}

export function clientFor(
  tls: TlsSettings | undefined,
  allowHost: boolean,
  ownConnection: boolean,
): Deno.HttpClient | undefined {
  if (!tls?.caFile && !tls?.certFile && !allowHost && !ownConnection) return undefined;
  const id = JSON.stringify([tls?.caFile, tls?.certFile, tls?.keyFile, allowHost, ownConnection]);
  let client = clients.get(id);
  if (!client) {
    const authority = readPem(tls?.caFile, "CERTIFICATE");
    const cert = readPem(tls?.certFile, "CERTIFICATE");
    const key = readPem(tls?.keyFile, "PRIVATE KEY");
    try {
      const pool = ownConnection && { poolMaxIdlePerHost: 0 };
      client = Deno.createHttpClient({
        allowHost,
        ...pool,
        caCerts: authority ? [authority] : [],
        ...(cert && { cert, key }),
      });
    } catch (cause) {
      throw problem("tls", `cannot use the tls files: ${messageOf(cause)}`, { cause });
    }
    clients.set(id, client);
  }
  return client;
}
