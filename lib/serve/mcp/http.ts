/** MCP over Streamable HTTP. It keeps no state: a session id only tells whose request a cancellation means. */
import { messageOf, problem } from "../../core/diagnostic.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { utf8 } from "../../core/text.ts";
import { isLoopback, refusalOf } from "../guard.ts";
import { CODES, PROTOCOL_VERSIONS } from "./methods.ts";
import { failure, type McpServer, type Peer } from "./server.ts";

const SESSION = "mcp-session-id";

function refusal(status: number, message: string, headers?: HeadersInit): Response {
  return Response.json(failure(null, CODES.request, message), { status, headers });
}

async function bodyOf(request: Request): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let [text, size] = ["", 0];
  for await (const chunk of request.body ?? []) {
    if ((size += chunk.length) > limit("MESSAGE_BYTES")) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

/** Answers with one JSON document, or with a stream of events once there is progress to tell before the answer. */
function exchange(server: McpServer, text: string, request: Request, left: Promise<unknown>): Promise<Response> {
  const { promise, resolve } = Promise.withResolvers<Response>();
  const [gone, session] = [new AbortController(), request.headers.get(SESSION)];
  const headers = { [SESSION]: session ?? crypto.randomUUID() };
  let events: ReadableStreamDefaultController<Uint8Array> | undefined;
  const notify = (message: object): void => {
    if (!events) {
      const body = new ReadableStream({ start: (opened) => void (events = opened), cancel: () => gone.abort() });
      resolve(new Response(body, { headers: { ...headers, "content-type": "text/event-stream" } }));
    }
    if (!gone.signal.aborted) events!.enqueue(utf8(`event: message\ndata: ${JSON.stringify(message)}\n\n`));
  };
  const streams = request.headers.get("accept")?.includes("text/event-stream");
  const peer: Peer = { id: session ?? "", signal: gone.signal, notify: streams ? notify : undefined };
  left.then(() => gone.abort());
  server.receive(text, peer).then((answer) => {
    if (events && answer) notify(answer);
    if (events && !gone.signal.aborted) events.close();
    const status = !answer ? 202 : "id" in answer && answer.id === null ? 400 : 200;
    resolve(answer ? Response.json(answer, { status, headers }) : new Response(null, { status }));
  });
  return promise;
}

/** Handles a request to the MCP endpoint. `left` resolves if the client hangs up, which cancels its call. */
async function answer(server: McpServer, request: Request, left: Promise<unknown>): Promise<Response> {
  if (request.method !== "POST") return refusal(405, "send JSON-RPC messages with POST", { allow: "POST" });
  if (!/^application\/json\b/i.test(request.headers.get("content-type") ?? "")) {
    return refusal(415, "the Content-Type must be application/json");
  }
  const version = request.headers.get("mcp-protocol-version");
  if (version && !PROTOCOL_VERSIONS.includes(version)) {
    return refusal(400, `unsupported protocol version ${version}; supported: ${PROTOCOL_VERSIONS.join(", ")}`);
  }
  const text = await bodyOf(request);
  if (text === undefined) return refusal(413, overLimit("MESSAGE_BYTES", "the message").message);
  return await exchange(server, text, request, left);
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
  const handle = (request: Request, { completed }: Deno.ServeHandlerInfo): Response | Promise<Response> => {
    const [asked, refused] = [URL.parse(request.url)?.pathname, refusalOf(request, token)];
    if (asked === "/healthz") return Response.json({ status: "ok" });
    if (refused) {
      return refusal(refused.status, refused.reason, refused.status === 401 ? { "www-authenticate": "Bearer" } : {});
    }
    if (asked?.replace(/\/$/, "") !== path.replace(/\/$/, "")) return refusal(404, `the MCP endpoint is ${path}`);
    return answer(server, request, completed.catch(() => {}));
  };
  const onError = (thrown: unknown): Response => refusal(400, messageOf(thrown));
  const address = host.includes(":") ? `[${host}]` : host;
  try {
    const listener = Deno.serve({ hostname: host, port, onListen() {}, onError }, handle);
    const close = async (): Promise<void> => void await Promise.all([server.stop(), listener.shutdown()]);
    return { url: `http://${address}:${listener.addr.port}${path}`, close };
  } catch (cause) {
    const reason = cause instanceof Deno.errors.AddrInUse
      ? "the port is in use; choose another with --port"
      : messageOf(cause);
    throw problem("cannot-listen", `cannot listen on ${address}:${port}: ${reason}`, { kind: "runtime", cause });
  }
}
