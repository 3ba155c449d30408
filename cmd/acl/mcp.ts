import { resolve } from "../../lib/core/path.ts";
import { aclOffer } from "../../lib/serve/mcp/acl.ts";
import { McpServer, serveStdio } from "../../lib/serve/mcp/mod.ts";
import { Sessions } from "../../lib/suites/acl/agent/sessions.ts";
import { defineCommand } from "../frame/command.ts";
import { standardChannel } from "../serve/channel.ts";
import { desktopOptions, GUI_FLAGS } from "./gui_flags.ts";
import { BROWSER_FLAGS, browserOptions, timeoutFlags } from "./options.ts";

export default defineCommand({
  details: "Sessions that are still open when the client leaves are aborted.",
  flags: { ...BROWSER_FLAGS, ...GUI_FLAGS, ...timeoutFlags(25_000, 300_000) },

  async run({ flags, interrupt }) {
    const sessions = new Sessions({
      root: resolve("."),
      browser: browserOptions(flags),
      commandTimeoutMs: flags["command-timeout-ms"],
      idleTimeoutMs: flags["idle-timeout-ms"],
    });
    const desktop = desktopOptions(flags);
    const gui = desktop && new (await import("../../lib/serve/mcp/acl_desktop.ts")).DesktopTools({
      ...sessions.shared,
      idleTimeoutMs: flags["idle-timeout-ms"],
      desktop,
    });
    const offer = aclOffer(sessions);
    await serveStdio(new McpServer(gui?.addTo(offer) ?? offer), standardChannel(interrupt()))
      .finally(() => Promise.all([sessions, gui].map((held) => held?.abortAll("the client left"))));
    return 0;
  },
});
