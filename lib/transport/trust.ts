/** The certificates of a TLS connection: whom it trusts, and who it says that we are. */
import { messageOf, problem } from "../core/diagnostic.ts";
import { readSource } from "../core/files.ts";
import { displayPath } from "../core/path.ts";
import type { TlsSettings } from "./message.ts";

/** All as PEM text. */
export interface Certificates {
  /** Trusted beside the runtime's own list of public authorities. */
  authorities: string[];
  cert?: string;
  key?: string;
}

function readPem(path: string | undefined, holds: string): string | undefined {
  if (path === undefined) return undefined;
  const { text } = readSource(path);
  if (new RegExp(`-----BEGIN [A-Z ]*${holds}-----`).test(text)) return text;
  throw problem("tls", `${displayPath(path)} holds no PEM ${holds.toLowerCase()}`);
}

function storedAuthorities(store: "bundled" | "system"): string[] {
  // deno-lint-ignore no-process-global -- importing node:tls would slow every start
  return process.getBuiltinModule("node:tls").getCACertificates(store);
}

/** The public authorities that come with the runtime. */
export function bundledAuthorities(): string[] {
  return storedAuthorities("bundled");
}

function areUsable(caCerts: string[]): boolean {
  try {
    Deno.createHttpClient({ caCerts }).close();
    return true;
  } catch {
    return false;
  }
}

let system: string[] | undefined;

/** The machine's trust store, or what `SSL_CERT_FILE` and `SSL_CERT_DIR` name in its place. */
function systemAuthorities(): string[] {
  if (system) return system;
  try {
    const stored = storedAuthorities("system");
    // One odd certificate in a store must not stop every request.
    system = areUsable(stored) ? stored : stored.filter((one) => areUsable([one]));
    return system;
  } catch (cause) {
    const message = `cannot read the trusted certificates that SSL_CERT_FILE, SSL_CERT_DIR or the system name`;
    throw problem("tls", `${message}: ${messageOf(cause)}`, { cause });
  }
}

export function certificatesOf(tls: TlsSettings = {}): Certificates {
  const own = readPem(tls.caFile, "CERTIFICATE");
  const cert = readPem(tls.certFile, "CERTIFICATE");
  const key = readPem(tls.keyFile, "PRIVATE KEY");
  if (!cert !== !key) throw problem("tls", "a client certificate needs both certFile and keyFile");
  return { authorities: [...own ? [own] : [], ...systemAuthorities()], cert, key };
}
