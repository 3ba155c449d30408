// A server with every kind of HTTP stream, for the tests of connect, send and receive.
import { utf8 } from "../../../lib/core/text.ts";
import { reply } from "../../support/mod.ts";

const EVENTS = { "Content-Type": "text/event-stream" };

/** `log` has each request's method and path, and `closed PATH CODE` for each WebSocket that has ended. */
export function serveStreams(tls) {
  const log = [];
  const listeners = new Set();
  let tries = 0;

  function feed() {
    let own;
    const start = (queue) => {
      own = queue;
      listeners.add(queue);
      queue.enqueue(utf8(': open\n\ndata: ping\n\ndata: {"hello": true}\n\n'));
    };
    return new Response(new ReadableStream({ start, cancel: () => void listeners.delete(own) }), { headers: EVENTS });
  }

  function chat(request, { pathname, search }) {
    const seen = Object.fromEntries(request.headers);
    const { socket, response } = Deno.upgradeWebSocket(request, { protocol: seen["sec-websocket-protocol"] });
    const user = seen.authorization?.slice(-5) ?? null;
    socket.onopen = () => socket.send(JSON.stringify({ user, visit: seen.cookie?.split("=")[0] ?? null }));
    socket.onmessage = ({ data }) => {
      if (data === "kick") socket.close(4001, "kicked");
      else if (data === "bytes") socket.send(Uint8Array.of(255, 0));
      else socket.send(data);
    };
    socket.onclose = ({ code }) => log.push(`closed ${pathname}${search} ${code}`);
    return response;
  }

  function broken() {
    const start = (queue) => {
      queue.enqueue(utf8("data: 1\n\n"));
      setTimeout(() => queue.close(), 50);
    };
    return new Response(new ReadableStream({ start }), { headers: { ...EVENTS, "Content-Length": "100" } });
  }

  const routes = {
    "/events": feed,
    "/mistyped": feed,
    "/chat": chat,
    "/broken": broken,
    "/lines": () => reply(200, '{"n":9007199254740993}\n{"n":2}\n{"n":3}\n', { "Content-Type": "application/json" }),
    "/page": () => reply(200, "<p>Log in</p>", { "Content-Type": "text/html" }),
    "/private": () => reply(401, { error: "who are you" }),
    "/moved": () => reply(307, undefined, { Location: "/chat" }),
    "/visit": () => reply(204, undefined, { "Set-Cookie": "visitor=0123456789" }),
    "/busy": () => (++tries === 1 ? reply(503) : feed()),
    "/flood": () => {
      const pull = (queue) => queue.enqueue(utf8("data: 1\n\n".repeat(100)));
      return new Response(new ReadableStream({ pull }), { headers: EVENTS });
    },
    "/orders": () => {
      const order = 'event: order\nid: 7\ndata: {"kind": "order",\ndata: "total": 12}\n\n';
      for (const queue of listeners) queue.enqueue(utf8(order));
      return reply(201, {});
    },
  };
  const stopping = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stopping.signal, onListen() {}, ...tls };
  const server = Deno.serve(options, (request) => {
    const url = new URL(request.url);
    log.push(`${request.method} ${url.pathname}${url.search}`);
    return routes[url.pathname]?.(request, url) ?? reply(204);
  });
  const address = `${tls ? "s" : ""}://127.0.0.1:${server.addr.port}`;
  return { url: `http${address}`, wsUrl: `ws${address}`, log, [Symbol.dispose]: () => stopping.abort() };
}
