import { resolve } from "../../lib/core/path.ts";
import { aclOffer } from "../../lib/serve/mcp/acl.ts";
import { McpServer, serveStdio } from "../../lib/serve/mcp/mod.ts";
import { Sessions } from "../../lib/suites/acl/agent/sessions.ts";
import { defineCommand } from "../frame/command.ts";
import { standardChannel } from "../serve/channel.ts";
import { BROWSER_FLAGS, browserOptions, timeoutFlags } from "./options.ts";

export default defineCommand({
  details: "Sessions that are still open when the client leaves are aborted.",
  flags: { ...BROWSER_FLAGS, ...timeoutFlags(25_000, 300_000) },

  async run({ flags, interrupt }) {
    const sessions = new Sessions({
      root: resolve("."),
      browser: browserOptions(flags),
      commandTimeoutMs: flags["command-timeout-ms"],
      idleTimeoutMs: flags["idle-timeout-ms"],
    });
    const channel = standardChannel(interrupt());
    await serveStdio(new McpServer(aclOffer(sessions)), channel).finally(() => sessions.abortAll("the client left"));
    return 0;
  },
});
