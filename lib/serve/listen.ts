/** Opens the port of one of our HTTP servers. */
import { messageOf, problem } from "../core/diagnostic.ts";
import { urlHost } from "../core/text.ts";

/** Throws a `Problem` whose code is `port-taken` or `cannot-listen`. */
export function listen(
  { host, port }: { host: string; port: number },
  handle: (request: Request) => Response | Promise<Response>,
  options: Pick<Deno.ServeOptions, "signal" | "onError">,
): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: host, port, onListen() {}, ...options }, handle);
  } catch (cause) {
    const lead = `cannot listen on ${urlHost(host)}:${port}`;
    if (!(cause instanceof Deno.errors.AddrInUse)) {
      throw problem("cannot-listen", `${lead}: ${messageOf(cause)}`, { kind: "runtime", cause });
    }
    const advice = "choose another with --port, or any free one with --port 0";
    throw problem("port-taken", `${lead}: the port is in use`, { kind: "runtime", advice, cause });
  }
}
