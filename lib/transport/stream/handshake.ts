/**
 * The request that opens a WebSocket, on `node:http`. The runtime's own `WebSocket` will not do: it shows nothing of
 * the server's answer, which steps check, and cannot be made to stop reading, which the limits need.
 */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request as httpRequest } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { commaItems, percentDecode, utf8 } from "../../core/text.ts";
import { transportProblem } from "../failure.ts";
import { responseOf } from "../https.ts";
import { headerValue, mergeHeaders, type Request, type SendContext } from "../message.ts";
import { urlOf } from "../sendable.ts";
import { bundledAuthorities, certificatesOf } from "../trust.ts";
import { proxyOf, wireHeaders, type WireResponse } from "../wire.ts";

/** RFC 6455, 1.3: the server hashes our key with this, to show that it understood. */
const KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

export interface Handshake extends WireResponse {
  /** Set if the server agreed. */
  socket?: Socket;
}

function addressOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  return { host: hostname.replace(/^\[|\]$/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
}

/** The header for a URL's `user:password@`, if it has one. */
function basicHeader(name: string, { username, password }: URL): Record<string, string> {
  return username ? { [name]: `Basic ${utf8(percentDecode(`${username}:${password}`)).toBase64()}` } : {};
}

/** Sends a request with no body on a connection. `isTakenOver` says that HTTP is done with the connection. */
function ask(
  socket: Socket,
  options: { method: string; path: string; headers: Record<string, string> },
): Promise<{ answer: IncomingMessage; isTakenOver: boolean }> {
  return new Promise((resolve, reject) => {
    function takeOver(answer: IncomingMessage, _socket: unknown, early: Uint8Array): void {
      if (early.length > 0) socket.unshift(early);
      resolve({ answer, isTakenOver: true });
    }
    socket.on("error", reject);
    httpRequest({ ...options, createConnection: () => socket })
      .on("response", (answer) => resolve({ answer, isTakenOver: false }))
      .on("upgrade", takeOver)
      .on("connect", takeOver)
      .on("error", reject)
      .end();
  });
}

async function tunnelTo(url: URL, proxy: URL, signal: AbortSignal): Promise<Socket> {
  if (proxy.protocol !== "http:") {
    throw transportProblem("unsendable", `a WebSocket can go through an http:// proxy, but not ${proxy.protocol}//`);
  }
  const socket = connect({ ...addressOf(proxy), signal });
  const path = `${url.hostname}:${addressOf(url).port}`;
  const headers = { Host: path, ...basicHeader("Proxy-Authorization", proxy) };
  const { answer: { statusCode } } = await ask(socket, { method: "CONNECT", path, headers });
  if (statusCode === 200) return socket;
  socket.destroy();
  throw transportProblem("network", `the proxy ${proxy.host} refused the tunnel to ${path} (status ${statusCode})`);
}

async function dial(request: Request, { tls }: SendContext, signal: AbortSignal): Promise<Socket> {
  const url = urlOf(request);
  const { host, port } = addressOf(url);
  const certificates = url.protocol === "https:" ? certificatesOf(tls) : undefined;
  const proxy = proxyOf(request);
  const socket = proxy ? await tunnelTo(url, new URL(proxy), signal) : connect({ host, port, signal });
  if (!proxy) await once(socket, "connect");
  socket.setNoDelay();
  if (!certificates) return socket;
  const { authorities, cert, key } = certificates;
  const ca = [...authorities, ...bundledAuthorities()];
  const secure = connectTls({ socket, host, servername: isIP(host) ? undefined : host, ca, cert, key });
  socket.on("error", (error) => secure.destroy(error));
  await once(secure, "secureConnect");
  return secure;
}

/** What is wrong with a server's agreement, if anything is. */
function faultOf({ headers }: Response, key: string, offered: string | undefined): string | undefined {
  const proof = createHash("sha1").update(key + KEY_SUFFIX).digest("base64");
  const protocol = headers.get("Sec-WebSocket-Protocol");
  if (headers.get("Upgrade")?.toLowerCase() !== "websocket") return "it switched to another protocol";
  if (headers.get("Sec-WebSocket-Accept") !== proof) return "its Sec-WebSocket-Accept does not answer the key";
  if (headers.has("Sec-WebSocket-Extensions")) return "it chose an extension, and aat speaks none";
  if (protocol && !commaItems(offered).includes(protocol)) return `it chose "${protocol}", which was not offered`;
  return undefined;
}

/** The request has an http(s) URL. Like `transmit`, this follows no redirect. */
export async function shakeHands(request: Request, context: SendContext, signal: AbortSignal): Promise<Handshake> {
  const url = urlOf(request);
  const key = crypto.getRandomValues(new Uint8Array(16)).toBase64();
  const headers = mergeHeaders(
    { Host: url.host, ...basicHeader("Authorization", url) },
    Object.fromEntries(wireHeaders(request, context)),
    { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": key },
  );
  const socket = await dial(request, context, signal);
  const { answer, isTakenOver } = await ask(socket, { method: "GET", path: url.pathname + url.search, headers });
  const head = responseOf(answer);
  if (!isTakenOver) {
    answer.on("close", () => socket.destroy());
    return { head, isDecompressed: false };
  }
  const fault = faultOf(head, key, headerValue(headers, "Sec-WebSocket-Protocol"));
  if (!fault) return { head, isDecompressed: false, socket };
  socket.destroy();
  throw transportProblem("bad-response", `the WebSocket handshake with ${url.host} failed: ${fault}`);
}
