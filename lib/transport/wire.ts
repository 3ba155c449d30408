/** Puts one request on the wire, and gives the head of its answer. It follows no redirect. */
import { VERSION } from "../core/version.ts";
import { bytesToSend } from "./charset.ts";
import { clientFor } from "./client.ts";
import { isSelfSignedRefusal } from "./failure.ts";
import { headerKey, headerValue, type Request, type SendContext } from "./message.ts";
import { configuredProxy, proxyFor } from "./proxy.ts";
import { toWire, urlOf } from "./sendable.ts";

export interface WireResponse {
  head: Response;
  /** `fetch` undoes the `Content-Encoding` as the body is read. It leaves the header in place. */
  isDecompressed: boolean;
}

const READS = /^(?:GET|HEAD)$/i;

/** A Blob that hands over its bytes at once. A plain one reads them back from the runtime, a turn of the loop later. */
function readyBlob(bytes: Uint8Array<ArrayBuffer>): Blob {
  const stream = () =>
    new ReadableStream({
      start(queue) {
        queue.enqueue(bytes.slice());
        queue.close();
      },
    });
  return Object.assign(new Blob([bytes]), { stream });
}

export function wireHeaders(request: Request, { cookies: jar, secrets }: SendContext): [string, string][] {
  const cookies = jar?.headerFor(urlOf(request), headerValue(request.headers, "Cookie"));
  const headers = Object.entries(request.headers)
    .filter(([name]) => !/^content-length$/i.test(name) && !(cookies && /^cookie$/i.test(name)));
  if (cookies) {
    headers.push(["Cookie", cookies]);
    secrets.addHeaders({ Cookie: cookies });
  }
  if (!headerKey(request.headers, "User-Agent")) headers.push(["User-Agent", `aat/${VERSION}`]);
  return headers.map(([name, value]) => [name, toWire(value)]);
}

/** The proxy for a request. `false` says that the environment sets one, which this request must not use. */
export function proxyOf(request: Request): string | false | undefined {
  const scheme = /^https/i.test(request.url) ? "https" : "http";
  return configuredProxy(scheme) && (proxyFor(scheme, urlOf(request).hostname) ?? false);
}

/** `fetch` undoes gzip and Brotli, one alone, unless the request asked for a range or for no compression. */
function fetchDecompresses({ headers }: Request, head: Response): boolean {
  return /^(?:gzip|br)$/i.test(head.headers.get("Content-Encoding") ?? "") && !headerKey(headers, "Range") &&
    headerValue(headers, "Accept-Encoding")?.toLowerCase() !== "identity";
}

/** The origins whose certificate `fetch` has refused for being self-signed. */
const selfSigned = new Set<string>();

export async function transmit(request: Request, context: SendContext, signal: AbortSignal): Promise<WireResponse> {
  const { method, url } = request;
  const headers = wireHeaders(request, context);
  const bytes = bytesToSend(request);
  const tls = /^https/i.test(url) ? context.tls ?? {} : undefined;
  const proxy = context.direct ? false : proxyOf(request);

  async function overNode(verify: boolean): Promise<WireResponse> {
    const { fetchOverNode } = await import("./https.ts");
    const head = await fetchOverNode(urlOf(request), { method, headers, body: bytes, signal, tls, verify });
    return { head, isDecompressed: false };
  }

  if (tls && context.unverified?.(urlOf(request))) return await overNode(false);
  if (tls && selfSigned.has(urlOf(request).origin)) return await overNode(true);
  // When a reused connection closes with no answer, `fetch` sends the request again unasked and tells nobody, so a
  // write could be made twice and recorded once. It cannot do that to a Blob. An empty Blob would lose its
  // Content-Length, so a request with no body gets a connection of its own instead. Reads keep the pool, for speed.
  const mayRepeat = READS.test(method);
  const body = bytes && !mayRepeat ? readyBlob(bytes) : bytes;
  const allowHost = headerKey(request.headers, "Host") !== undefined;
  const client = clientFor({ tls, proxy, allowHost, ownConnection: !mayRepeat && !bytes });
  try {
    const head = await fetch(url, { method, headers, body, redirect: "manual", signal, client });
    return { head, isDecompressed: fetchDecompresses(request, head) };
  } catch (thrown) {
    if (proxy || !isSelfSignedRefusal(thrown)) throw thrown;
    // The handshake failed, so nothing was sent.
    selfSigned.add(urlOf(request).origin);
    return await overNode(true);
  }
}
