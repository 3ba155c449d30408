/** One HTTP port of the sandbox. It uses `node:http` because `Deno.serve` cannot hang up without answering. */
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { limit } from "../core/limits.ts";
import type { Reply } from "./operation.ts";
import { invalid, refusalOf } from "./refusal.ts";
import type { Received } from "./request.ts";
import { route } from "./router.ts";
import type { Service } from "./routes.ts";
import { HangUp, type Shop } from "./shop.ts";

export interface Listener {
  port: number;
  close(): Promise<void>;
}

async function receive(request: IncomingMessage): Promise<Received> {
  const most = limit("SANDBOX_REQUEST_BYTES");
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  // A body that is too large is still read to its end, or the client would see a reset instead of the refusal.
  for await (const chunk of request as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size <= most) text += decoder.decode(chunk, { stream: true });
  }
  if (size > most) {
    throw invalid({
      field: "",
      description: `must be at most ${most} bytes; set AAT_LIMIT_SANDBOX_REQUEST_BYTES to raise that`,
    });
  }
  // Node leaves these two unset only in a response.
  const { method = "GET", url = "/" } = request;
  const [path, query] = url.split(/\?(.*)/s);
  const header = (name: string): string | undefined => request.headers[name.toLowerCase()]?.toString();
  return { method, path, query: new URLSearchParams(query), header, text: text + decoder.decode() };
}

/** Reports 600 requests a minute, and refuses none. */
function rateMeter(): () => Record<string, number> {
  let minute = 0;
  let used = 0;
  return () => {
    const seconds = Math.floor(Date.now() / 1000);
    if (Math.floor(seconds / 60) !== minute) {
      minute = Math.floor(seconds / 60);
      used = 0;
    }
    const remaining = Math.max(0, 600 - ++used);
    return { "ratelimit-limit": 600, "ratelimit-remaining": remaining, "ratelimit-reset": 60 - seconds % 60 };
  };
}

async function replyTo(shop: Shop, service: Service, request: IncomingMessage): Promise<Reply | undefined> {
  try {
    return await route(shop, service, await receive(request));
  } catch (thrown) {
    if (thrown instanceof HangUp) return undefined;
    const { status, headers, code, message } = refusalOf(thrown);
    return { status, headers, body: { error: { code, message } } };
  }
}

export async function listenHttp(shop: Shop, service: Service, host: string, port: number): Promise<Listener> {
  const meter = rateMeter();
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const reply = await replyTo(shop, service, request);
    shop.settings.log(`${service} ${request.method} ${request.url?.slice(0, 200)} ${reply?.status ?? "hung up"}`);
    if (!reply) return void request.socket.destroy();
    const { status, body } = reply;
    const type = body === undefined ? {} : { "content-type": "application/json" };
    for (const [name, value] of Object.entries({ ...type, ...meter(), ...reply.headers })) {
      response.setHeader(name, value);
    }
    response.statusCode = status;
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
  // Idle connections stay open: closing one just as a client reuses it would look like a fault.
  const server = createServer({ maxHeaderSize: limit("SANDBOX_REQUEST_BYTES"), keepAliveTimeout: 0 }, serve);
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, host, resolve));
  return {
    port: (server.address() as AddressInfo).port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
