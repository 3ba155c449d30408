/** arazzo-cli's warnings about unchecked certificates and unencrypted credentials. */
import { isLoopbackUrl } from "../../../core/loopback.ts";
import { headerValue, type Request } from "../../../transport/message.ts";

export interface TransportWarning {
  kind: "insecureAllHosts" | "insecureHostsActive" | "unusedInsecureHosts" | "cleartextCredentials";
  hosts?: string[];
  message: string;
}

export class TransportWarnings {
  readonly #usedEntries = new Set<string>();
  readonly #cleartextHosts = new Set<string>();

  /** `insecureHosts` are `HOST` or `HOST:PORT` entries; `*` is every host. */
  constructor(readonly insecureHosts: readonly string[] = []) {}

  /** Whether the user asked not to check this host's certificate. */
  isUnverified(url: URL): boolean {
    const names = ["*", url.hostname, `${url.hostname}:${url.port || 443}`];
    const entry = this.insecureHosts.find((host) => names.includes(host.toLowerCase()));
    if (entry) this.#usedEntries.add(entry);
    return entry !== undefined;
  }

  noteRequest({ url, headers }: Request): void {
    if (!url.startsWith("http:") || isLoopbackUrl(url)) return;
    const host = URL.parse(url)?.host;
    const credential = headerValue(headers, "Authorization") ?? headerValue(headers, "Cookie");
    if (host && credential !== undefined) this.#cleartextHosts.add(host);
  }

  /** For a batch, in which an entry is unused only if no run used it. */
  include(other: TransportWarnings): void {
    for (const entry of other.#usedEntries) this.#usedEntries.add(entry);
    for (const host of other.#cleartextHosts) this.#cleartextHosts.add(host);
  }

  list(): TransportWarning[] {
    const warnings: TransportWarning[] = [];
    const add = (kind: TransportWarning["kind"], host: string, message: string): void => {
      warnings.push({ kind, hosts: [host], message });
    };
    const isForAllHosts = this.insecureHosts.includes("*");
    if (isForAllHosts) warnings.push({ kind: "insecureAllHosts", message: "no certificate is checked" });
    for (const host of isForAllHosts ? [] : new Set(this.insecureHosts)) {
      add("insecureHostsActive", host, `the certificate of ${host} is not checked`);
      if (!this.#usedEntries.has(host)) add("unusedInsecureHosts", host, `no https request went to ${host}`);
    }
    for (const host of this.#cleartextHosts) {
      add("cleartextCredentials", host, `credentials go to ${host} over http, unencrypted`);
    }
    return warnings;
  }
}
