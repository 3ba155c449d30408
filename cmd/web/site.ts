/** What the `aat web` commands share: their flags, and serving until Ctrl-C. */
import { untilAborted } from "../../lib/core/clock.ts";
import { Problem } from "../../lib/core/diagnostic.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { urlHost } from "../../lib/serve/listen.ts";
import type { Site } from "../../lib/serve/web/routes.ts";
import { folderMark, serveWeb, type WebServer } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { findManifest, traceFolder } from "../../lib/suites/graph/project/manifest.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { extrasOf } from "../frame/extras.ts";
import { ARCHIVE_FLAGS, archivesOf } from "../frame/project.ts";

export const WEB_FLAGS = {
  host: flag.text("HOST", "the address to listen on; beyond loopback, callers need a token", "127.0.0.1"),
  port: flag.integer("the port, or 0 for a free one", 0, 9119),
  ...ARCHIVE_FLAGS,
};
export const VIEW_FLAGS = { ...WEB_FLAGS, "no-open": flag.boolean("only print the address") };
type Flags = FlagValues<typeof WEB_FLAGS>;

export function projectSite(flags: Flags): Site {
  const manifest = findManifest(flags.manifest);
  const traces = traceFolder(manifest);
  return { shelf: new Shelf(archivesOf(flags)), traces, extras: () => extrasOf(manifest?.path) };
}

function openBrowser(address: string): void {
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
  const health = await fetch(`${origin}/health`, { signal: AbortSignal.timeout(1000) }).then((one) => one.json()).catch(
    () => undefined,
  );
  return health?.archives === folderMark(shelf.folder);
}

/** With `reuse`, a taken port is no error: a server of the same archives is used, or else another port. */
export async function serveSite(
  site: Site,
  flags: Flags,
  page: { path: string; open: boolean; reuse?: boolean },
  signal: AbortSignal,
): Promise<number> {
  const options = { ...site, host: flags.host, port: flags.port, token: Deno.env.get("AAT_WEB_TOKEN") || undefined };
  let server: WebServer | undefined;
  const origin = `http://${urlHost(flags.host)}:${flags.port}`;
  try {
    server = serveWeb(options);
  } catch (thrown) {
    if (!page.reuse || !(thrown instanceof Problem) || thrown.code !== "port-taken") throw thrown;
    if (site.readOnly || !await isServing(origin, site)) server = serveWeb({ ...options, port: 0 });
  }
  const address = server?.address(page.path) ?? origin + page.path;
  stdout.line(`aat web: ${stdout.paint(address, "cyan")}${server ? stdout.paint("  (Ctrl-C stops it)", "dim") : ""}`);
  if (page.open) openBrowser(address);
  if (server) await untilAborted(signal);
  await server?.[Symbol.asyncDispose]();
  return 0;
}
