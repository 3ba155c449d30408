/**
 * MCP over Streamable HTTP. It keeps no state: a session id, which only the revisions with a handshake
 * have, merely tells whose request a cancellation means.
 */
import { messageOf, problem } from "../../core/diagnostic.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { urlHost, utf8 } from "../../core/text.ts";
import { isLoopback } from "../../core/loopback.ts";
import { bearerOf, bodyOf, isToken, whyForeign } from "../guard.ts";
import { listen } from "../listen.ts";
import { CODES, type Failure, failure } from "./errors.ts";
import { checkHeaders, VERSION_HEADER } from "./headers.ts";
import { HANDSHAKE_REVISIONS, STATELESS_REVISION, unsupportedRevision } from "./revisions.ts";
import type { McpServer, Peer } from "./server.ts";

const SESSION = "mcp-session-id";
const EVENTS = "text/event-stream";
const HEARTBEAT_MS = 500;

function refusal(status: number, message: string, headers?: HeadersInit): Response {
  return Response.json(failure(null, CODES.request, message), { status, headers });
}

/** The stateless revision gives some errors an HTTP status of their own. */
const ERROR_STATUSES = new Map([
  [CODES.method, 404],
  [CODES.params, 400],
  [CODES.headerMismatch, 400],
  [CODES.unsupportedVersion, 400],
]);

function statusOf(answer: object, isStateless: boolean): number {
  const { id, error } = answer as Partial<Failure>;
  if (!error) return 200;
  if (id === null || error.code === CODES.headerMismatch) return 400;
  return (isStateless && ERROR_STATUSES.get(error.code)) || 200;
}

/**
 * A quick answer is one JSON document. A slow one is streamed, since only a streamed response learns that its client
 * has hung up, which cancels the call.
 */
function exchange(server: McpServer, text: string, request: Request): Promise<Response> {
  const { promise, resolve } = Promise.withResolvers<Response>();
  const hungUp = new AbortController();
  const version = request.headers.get(VERSION_HEADER);
  const isStateless = version !== null && !HANDSHAKE_REVISIONS.includes(version);
  const session = isStateless ? crypto.randomUUID() : request.headers.get(SESSION);
  const headers: Record<string, string> = isStateless ? {} : { [SESSION]: session ?? crypto.randomUUID() };
  const takesEvents = request.headers.get("accept")?.includes(EVENTS);
  let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  const write = (piece: string): void => {
    if (!stream) {
      const body = new ReadableStream({ start: (opened) => void (stream = opened), cancel: () => hungUp.abort() });
      const streaming = { "content-type": takesEvents ? EVENTS : "application/json", "x-accel-buffering": "no" };
      resolve(new Response(body, { headers: { ...headers, ...streaming } }));
    }
    if (!hungUp.signal.aborted) stream?.enqueue(utf8(piece));
  };
  const send = (message: object): void =>
    write(takesEvents ? `event: message\ndata: ${JSON.stringify(message)}\n\n` : JSON.stringify(message));
  // A blank line means nothing in either form.
  const heartbeat = setInterval(() => write("\n"), HEARTBEAT_MS);
  const peer: Peer = {
    id: session ?? "",
    signal: hungUp.signal,
    notify: takesEvents ? send : undefined,
    admit(method, params) {
      if (isStateless && version !== STATELESS_REVISION) throw unsupportedRevision(version);
      checkHeaders(request.headers, method, params);
    },
  };
  server.receive(text, peer).then((answer) => {
    clearInterval(heartbeat);
    if (stream) {
      if (answer) send(answer);
      if (!hungUp.signal.aborted) stream.close();
    } else if (answer) resolve(Response.json(answer, { status: statusOf(answer, isStateless), headers }));
    else resolve(new Response(null, { status: 202 }));
  });
  return promise;
}

async function answer(server: McpServer, request: Request): Promise<Response> {
  if (request.method !== "POST") return refusal(405, "send JSON-RPC messages with POST", { allow: "POST" });
  if (!/^application\/json\b/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "the Content-Type must be application/json");
  }
  const text = await bodyOf(request, limit("MESSAGE_BYTES"));
  if (text === undefined) return refusal(413, overLimit("MESSAGE_BYTES", "the message").message);
  return await exchange(server, text, request);
}

export interface HttpOptions {
  host: string;
  /** 0 picks a free one. */
  port: number;
  path: string;
  token?: string;
}

/** `close` cancels the calls under way, and resolves when they have cleaned up. */
export function listenHttp(
  server: McpServer,
  { host, port, path, token }: HttpOptions,
): { url: string; close(): Promise<void> } {
  if (!token && !isLoopback(host)) {
    throw problem("no-token", `serving on ${host} lets other machines in, so it needs a token in AAT_MCP_TOKEN`, {
      kind: "usage",
    });
  }
  const handle = (request: Request): Response | Promise<Response> => {
    const asked = URL.parse(request.url)?.pathname;
    const foreign = whyForeign(request, token !== undefined);
    if (asked === "/healthz") return Response.json({ status: "ok" });
    if (foreign) return refusal(403, foreign);
    if (token && !isToken(bearerOf(request), token)) {
      return refusal(401, "send the token as Authorization: Bearer TOKEN", { "www-authenticate": "Bearer" });
    }
    if (asked?.replace(/\/$/, "") !== path.replace(/\/$/, "")) return refusal(404, `the MCP endpoint is ${path}`);
    return answer(server, request);
  };
  const onError = (thrown: unknown): Response => refusal(400, messageOf(thrown));
  const listener = listen({ host, port }, handle, { onError });
  const close = async (): Promise<void> => void await Promise.all([server.stop(), listener.shutdown()]);
  return { url: `http://${urlHost(host)}:${listener.addr.port}${path}`, close };
}
