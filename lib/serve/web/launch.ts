/** Starts the web UI, or finds one that already shows the same archives, and opens it in the user's browser. */
import { Problem } from "../../core/diagnostic.ts";
import { urlHost } from "../../core/text.ts";
import type { Site } from "./routes.ts";
import { folderMark, serveWeb, type WebOptions, type WebServer } from "./server.ts";

export function openBrowser(address: string): void {
  const openers: Record<string, string[]> = { darwin: ["open"], windows: ["rundll32", "url.dll,FileProtocolHandler"] };
  const [program, ...args] = openers[Deno.build.os] ?? ["xdg-open"];
  try {
    new Deno.Command(program, { args: [...args, address], stdin: "null", stdout: "null", stderr: "null" }).spawn()
      .unref();
  } catch {
    // The address is printed too.
  }
}

async function isServing(origin: string, { shelf }: Site): Promise<boolean> {
  try {
    const health = await (await fetch(`${origin}/health`, { signal: AbortSignal.timeout(1000) })).json();
    return health?.archives === folderMark(shelf.folder);
  } catch {
    return false;
  }
}

/** Gives our own server, or the origin of another that shows the same archives. If the port is taken, any other will do. */
export async function serveOrReuse(options: WebOptions): Promise<WebServer | string> {
  try {
    return serveWeb(options);
  } catch (thrown) {
    if (!(thrown instanceof Problem) || thrown.code !== "port-taken") throw thrown;
    const origin = `http://${urlHost(options.host)}:${options.port}`;
    return !options.readOnly && await isServing(origin, options) ? origin : serveWeb({ ...options, port: 0 });
  }
}
