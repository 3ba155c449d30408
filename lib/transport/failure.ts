/** Why a request got no usable response, in one line. */
import { messageOf, type Problem, problem } from "../core/diagnostic.ts";

/** The code of a `Problem` that a transport throws. After `unsendable` and `auth-failed`, the request never left. */
export type TransportFailure =
  | "unsendable"
  | "auth-failed"
  | "connection-refused"
  | "connection-reset"
  | "dns"
  | "tls"
  | "timeout"
  | "bad-response"
  | "response-too-large"
  | "too-many-redirects"
  | "redirect-downgrade"
  | "redirect-refused"
  | "network";

export function transportProblem(code: TransportFailure, message: string, cause?: unknown): Problem {
  return problem(code, message, { kind: code === "unsendable" ? "input" : "runtime", cause });
}

/** `fetch` errors carry no code, so they are told apart by their text. The first match wins. */
const KNOWN: [RegExp, TransportFailure, (host: string, found: string) => string][] = [
  [
    /connection refused|actively refused|ECONNREFUSED/i,
    "connection-refused",
    (host) => `connection refused by ${host}`,
  ],
  [/dns error|failed to lookup/i, "dns", (host) => `cannot resolve the host ${host}`],
  [
    /invalid peer certificate.*/i,
    "tls",
    (host, found) => `${host} presented an ${found}; to trust a private authority, name it in tls.caFile`,
  ],
  [/fatal alert.*/i, "tls", (host, found) => `${host} refused the TLS handshake (${found})`],
  [/corrupt message|tls handshake/i, "tls", (host) => `the TLS handshake with ${host} failed; does it speak https?`],
  [/connection reset|forcibly closed|broken pipe/i, "connection-reset", (host) => `connection reset by ${host}`],
  [/connection closed before/i, "connection-reset", (host) => `${host} closed the connection without answering`],
  [/end of file before|unexpected eof|reading a body/i, "connection-reset", (host) => `${host} cut its response short`],
  [/gzip|brotli|deflate|decod/i, "bad-response", (host) => `${host} sent a body that does not decompress`],
  [/invalid .*|.* parsed|too large/i, "bad-response", (host, found) => `${host} did not answer in HTTP (${found})`],
  [/blocked/i, "unsendable", (host) => `the Fetch standard blocks the port of ${host}; serve on another`],
];

export function describeFetchError(thrown: unknown, url: URL): Problem {
  const messages: string[] = [];
  for (let next = thrown; next instanceof Error; next = next.cause) messages.push(next.message);
  // The URL is dropped, so that words in it are not mistaken for the cause.
  const text = messages.reverse().join("\n").replace(/\S*https?:\/\/\S+/g, "");
  for (const [pattern, code, describe] of KNOWN) {
    const found = pattern.exec(text)?.[0].replace(/^.*\): /, "");
    if (found) return transportProblem(code, `executing HTTP request: ${describe(url.host, found)}`, thrown);
  }
  const reason = text.split("\n")[0].replace(/^.*: /, "") || messageOf(thrown);
  return transportProblem("network", `executing HTTP request: cannot reach ${url.host}: ${reason}`, thrown);
}
