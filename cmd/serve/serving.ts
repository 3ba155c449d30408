/** What the MCP commands share: their flags, and serving on standard input and output or over HTTP. */
import { untilAborted } from "../../lib/core/clock.ts";
import { stderr } from "../../lib/report/terminal/screen.ts";
import { McpServer, type Offer, serveStdio } from "../../lib/serve/mcp/mod.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { standardChannel } from "./channel.ts";

export const SERVING_FLAGS = {
  log: flag.boolean("print a line of JSON for each request on standard error"),
  http: flag.boolean("serve Streamable HTTP instead of standard input and output"),
  host: flag.text("HOST", "with --http; any but loopback needs a token in AAT_MCP_TOKEN", "127.0.0.1"),
  port: flag.integer("with --http; 0 picks a free one", 0, 8080),
  "http-base-path": flag.text("PATH", "with --http", "/mcp"),
};

/** It is no flag, since other users of the machine can read a command line. */
export function tokenOf(): string | undefined {
  return Deno.env.get("AAT_MCP_TOKEN")?.trim() || undefined;
}

export async function serveMcp(
  offer: Offer,
  flags: FlagValues<typeof SERVING_FLAGS>,
  signal: AbortSignal,
): Promise<number> {
  const server = new McpServer(offer, flags.log ? (entry) => stderr.json(entry, true) : undefined);
  if (!flags.http) {
    if (Deno.stdin.isTerminal()) {
      stderr.line(stderr.paint(`${offer.name} is waiting for an MCP client on standard input.`));
    }
    await serveStdio(server, standardChannel(signal));
    return 0;
  }
  const { listenHttp } = await import("../../lib/serve/mcp/http.ts");
  const path = flags["http-base-path"].replace(/^\/?/, "/");
  const listener = listenHttp(server, { host: flags.host, port: flags.port, path, token: tokenOf() });
  stderr.line(stderr.paint(`${offer.name} is serving MCP at ${listener.url}`));
  await untilAborted(signal);
  await listener.close();
  return 0;
}
