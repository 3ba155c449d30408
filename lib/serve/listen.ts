/** Opens the port of one of our HTTP servers. */
import { messageOf, problem } from "../core/diagnostic.ts";
import { urlHost } from "../core/text.ts";

/** Throws a `Problem` whose code is `port-taken` or `cannot-listen`. `advice` says how to choose another port. */
export function listen(
  { host, port }: { host: string; port: number },
  handle: (request: Request) => Response | Promise<Response>,
  options: Pick<Deno.ServeOptions, "signal" | "onError">,
  advice: string = "choose another with --port, or any free one with --port 0",
): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: host, port, onListen() {}, ...options }, handle);
  } catch (cause) {
    const lead = `cannot listen on ${urlHost(host)}:${port}`;
    if (!(cause instanceof Deno.errors.AddrInUse)) {
      throw problem("cannot-listen", `${lead}: ${messageOf(cause)}`, { kind: "runtime", cause });
    }
    throw problem("port-taken", `${lead}: the port is in use`, { kind: "runtime", advice, cause });
  }
}
