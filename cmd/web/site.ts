/** What the `aat web` commands share: their flags, and serving until Ctrl-C. */
import { untilAborted } from "../../lib/core/clock.ts";
import { resolve } from "../../lib/core/path.ts";
import { stdout } from "../../lib/report/terminal/screen.ts";
import { openBrowser, serveOrReuse } from "../../lib/serve/web/launch.ts";
import type { Site } from "../../lib/serve/web/routes.ts";
import { serveWeb } from "../../lib/serve/web/server.ts";
import { Shelf } from "../../lib/serve/web/shelf.ts";
import { findManifest, traceFolder } from "../../lib/suites/graph/project/mod.ts";
import { archivesIn, DEFAULT_REPORT_DIR } from "../../lib/suites/spectest/archives.ts";
import { flag, type FlagValues } from "../frame/command.ts";
import { extrasOf } from "../../lib/serve/web/extras.ts";
import { showWarnings } from "../frame/dispatch.ts";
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
  const spectestArchives = archivesIn(resolve(manifest?.folder ?? ".", DEFAULT_REPORT_DIR));
  const shelf = new Shelf(archivesOf(flags), undefined, flags.output ? [] : [spectestArchives]);
  return { shelf, traces, extras: () => extrasOf(manifest?.path, showWarnings) };
}

/** With `reuse`, a taken port is no error: a server of the same archives is used, or else another port. */
export async function serveSite(
  site: Site,
  flags: Flags,
  page: { path: string; open: boolean; reuse?: boolean },
  signal: AbortSignal,
): Promise<number> {
  const options = { ...site, host: flags.host, port: flags.port, token: Deno.env.get("AAT_WEB_TOKEN") || undefined };
  const server = page.reuse ? await serveOrReuse(options) : serveWeb(options);
  const isOurs = typeof server !== "string";
  const address = isOurs ? server.address(page.path) : server + page.path;
  stdout.line(`aat web: ${stdout.paint(address, "cyan")}${isOurs ? stdout.paint("  (Ctrl-C stops it)", "dim") : ""}`);
  if (page.open) openBrowser(address);
  if (isOurs) {
    await untilAborted(signal);
    await server[Symbol.asyncDispose]();
  }
  return 0;
}
