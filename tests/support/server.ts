/** A loopback server that records what it receives, stopped by `await using`. */

export interface Received {
  method: string;
  /** With its query, as it came. */
  path: string;
  url: URL;
  headers: Headers;
  body: string;
  /** The body parsed, if it is JSON. */
  // deno-lint-ignore no-explicit-any
  json: any;
}

/** Gives a `Response`, or any other value to answer 200 with it as JSON. */
export type Handler = (request: Received, count: number) => unknown;

export interface TestServer extends AsyncDisposable {
  url: string;
  requests: Received[];
  /** `METHOD /path` for each request so far. */
  readonly calls: string[];
  /** Resolves once this many requests have arrived. */
  received(count: number): Promise<void>;
}

export function reply(status: number, body?: unknown, headers: Record<string, string> = {}): Response {
  if (body === undefined || typeof body === "string") return new Response(body, { status, headers });
  return Response.json(body, { status, headers });
}

/** A handler's answer for a request that is never answered. */
export const HANG = Symbol("hang");

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function serve(handler: Handler = () => ({}), tls?: { cert: string; key: string }): TestServer {
  const requests: Received[] = [];
  const waiting: (() => void)[] = [];
  const stopped = Promise.withResolvers<Response>();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...tls }, async (request) => {
    const url = new URL(request.url);
    const body = await request.text();
    const path = request.url.replace(/^\w+:\/\/[^/]+/, "");
    const received = {
      method: request.method,
      path,
      url,
      headers: new Headers(request.headers),
      body,
      json: parsed(body),
    };
    requests.push(received);
    for (const wake of waiting.splice(0)) wake();
    const answer = await handler(received, requests.length);
    if (answer === HANG) return await stopped.promise;
    return answer instanceof Response ? answer : Response.json(answer ?? {});
  });
  return {
    url: `${tls ? "https" : "http"}://127.0.0.1:${server.addr.port}`,
    requests,
    get calls() {
      return requests.map(({ method, path }) => `${method} ${path}`);
    },
    async received(count) {
      while (requests.length < count) await new Promise<void>((resolve) => waiting.push(resolve));
    },
    async [Symbol.asyncDispose]() {
      stopped.resolve(new Response(null, { status: 503 }));
      await server.shutdown();
    },
  };
}

/** The address of a loopback port that we just held and gave up, so nothing listens on it. */
export function deadUrl(): string {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return `http://127.0.0.1:${listener.addr.port}`;
}
