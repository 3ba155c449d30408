/** Why a request got no usable response, in one line. */
import { messageOf, type Problem, problem } from "../core/diagnostic.ts";
import type { Request } from "./message.ts";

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

interface Cause {
  pattern: RegExp;
  code: TransportFailure;
  /** `peer` is the host, or the proxy on the way to it. `found` is what the pattern matched. */
  describe(peer: string, found: string): string;
}

/** `fetch` errors carry no code, so they are told apart by their text. The first match wins. */
const CAUSES: Cause[] = [
  {
    pattern: /connection refused|actively refused|ECONNREFUSED/i,
    code: "connection-refused",
    describe: (peer) => `connection refused by ${peer}`,
  },
  {
    pattern: /dns error|failed to lookup|ENOTFOUND/i,
    code: "dns",
    describe: (peer) => `cannot resolve the host ${peer}`,
  },
  {
    pattern: /tunnel.*|proxy auth.*/i,
    code: "network",
    describe: (peer, found) => `${peer} refused the tunnel (${found})`,
  },
  {
    pattern: /CaUsedAsEndEntity/,
    code: "tls",
    describe: (peer) => `${peer} presented a self-signed certificate, which cannot be trusted through a proxy`,
  },
  {
    pattern:
      /(?<=invalid peer certificate: ).*(?:expired|not valid).*|Hostname\/IP does not match.*|certificate has expired/i,
    code: "tls",
    describe: (peer, found) => `${peer} presented an invalid peer certificate: ${found}`,
  },
  {
    pattern: /(?<=invalid peer certificate: ).*|self-signed certificate.*|unable to (?:verify|get local issuer).*/i,
    code: "tls",
    describe: (peer, found) =>
      `${peer} presented an invalid peer certificate: ${found}; to trust a private authority, name it in tls.caFile`,
  },
  {
    pattern: /fatal alert.*/i,
    code: "tls",
    describe: (peer, found) => `${peer} refused the TLS handshake (${found})`,
  },
  {
    pattern: /corrupt message|tls handshake/i,
    code: "tls",
    describe: (peer) => `the TLS handshake with ${peer} failed; does it speak https?`,
  },
  {
    pattern: /broken pipe|error writing a body|EPIPE/i,
    code: "connection-reset",
    describe: (peer) =>
      `connection reset by ${peer} while the request was being sent; if it refused the upload, its answer was lost`,
  },
  {
    pattern: /connection reset|forcibly closed|ECONNRESET/i,
    code: "connection-reset",
    describe: (peer) => `connection reset by ${peer}`,
  },
  {
    pattern: /connection closed before|socket hang up/i,
    code: "connection-reset",
    describe: (peer) => `${peer} closed the connection without answering`,
  },
  {
    pattern: /end of file before|unexpected eof|reading a body/i,
    code: "connection-reset",
    describe: (peer) => `${peer} cut its response short`,
  },
  {
    pattern: /gzip|brotli|deflate|decod/i,
    code: "bad-response",
    describe: (peer) => `${peer} sent a body that does not decompress`,
  },
  {
    pattern: /invalid HTTP header parsed/i,
    code: "bad-response",
    describe: (peer) =>
      `${peer} sent a header that aat cannot read: one folded over two lines, or with a space or a control character in its name`,
  },
  {
    pattern: /invalid .*|.* parsed|too large/i,
    code: "bad-response",
    describe: (peer, found) => `${peer} did not answer in HTTP (${found})`,
  },
  {
    pattern: /blocked/i,
    code: "unsendable",
    describe: (peer) => `the Fetch standard blocks the port of ${peer}; serve on another`,
  },
];

/** The messages of an error and its causes, innermost first. URLs are dropped, so that their words mislead nobody. */
function causeText(thrown: unknown): string {
  const messages: string[] = [];
  for (let next = thrown; next instanceof Error; next = next.cause) messages.push(next.message);
  return messages.reverse().join("\n").replace(/\S*https?:\/\/\S+/g, "");
}

/** Whether `fetch` refused a certificate for calling itself an authority. It does that even to one that it trusts. */
export function isSelfSignedRefusal(thrown: unknown): boolean {
  return causeText(thrown).includes("CaUsedAsEndEntity");
}

/** `proxy` is the URL of the one that the request went through. `doing` leads the message. */
export function describeFetchError(
  thrown: unknown,
  { url }: Request,
  proxy: string | undefined,
  doing: string = "executing HTTP request",
): Problem {
  const text = causeText(thrown);
  const host = URL.parse(url)?.host ?? url;
  const peer = proxy ? `${host} (through the proxy ${URL.parse(proxy)?.host})` : host;
  for (const { pattern, code, describe } of CAUSES) {
    const found = pattern.exec(text)?.[0].replace(/^.*\): /, "");
    if (!found) continue;
    const isAtProxy = proxy && ["connection-refused", "dns", "network"].includes(code);
    const culprit = isAtProxy ? `the proxy ${URL.parse(proxy)?.host}` : peer;
    return transportProblem(code, `${doing}: ${describe(culprit, found)}`, thrown);
  }
  const reason = text.split("\n")[0].replace(/^.*: /, "") || messageOf(thrown);
  return transportProblem("network", `${doing}: cannot reach ${peer}: ${reason}`, thrown);
}
