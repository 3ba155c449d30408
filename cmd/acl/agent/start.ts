import { resolve } from "../../../lib/core/path.ts";
import { startHost } from "../../../lib/suites/acl/agent/door.ts";
import type { StartOptions } from "../../../lib/suites/acl/agent/opening.ts";
import { defineCommand, flag } from "../../frame/command.ts";
import { BROWSER_FLAGS, browserOptions, timeoutFlags } from "../options.ts";
import { needed, SESSION_FLAGS, showReply } from "./frame.ts";

/** The arguments that start aat again: compiled, bundled or from source. */
function selfArguments(): string[] {
  if (Deno.build.standalone) return [];
  const source = Deno.mainModule.endsWith(".ts") && import.meta.dirname;
  const config = source ? ["--no-lock", "-c", resolve(source, "../../../deno.json")] : ["--no-config"];
  return ["run", "-q", "-A", ...config, Deno.mainModule];
}

export default defineCommand({
  details: "The browser stays open in the background until finish, abort or the idle timeout.",
  args: [{ name: "url", doc: "the page to open" }],
  flags: {
    ...SESSION_FLAGS,
    "goal": flag.text("TEXT", "what the session is for (required)"),
    "success": flag.list("TEXT", "what shows that it succeeded (required)"),
    "allow-origin": flag.list("URL", "another origin that the browser may visit"),
    "allow-domain": flag.list("HOST", "a host, or *.domain, that pages may load from but not go to"),
    "auto-resolve-repairs": flag.boolean("resolve a repair that passes verification, with no person's review"),
    ...BROWSER_FLAGS,
    ...timeoutFlags(25_000, 300_000),
  },

  async run({ args: [url], flags }) {
    needed(flags.success[0], "success");
    const options: StartOptions = {
      root: resolve("."),
      url,
      session: needed(flags.session, "session"),
      goal: needed(flags.goal, "goal"),
      success: flags.success,
      allowOrigins: flags["allow-origin"],
      allowDomains: flags["allow-domain"],
      browser: browserOptions(flags),
      commandTimeoutMs: flags["command-timeout-ms"],
      idleTimeoutMs: flags["idle-timeout-ms"],
      autoResolveRepairs: flags["auto-resolve-repairs"],
    };
    return showReply(await startHost([...selfArguments(), "acl", "agent", "host"], options), flags.json);
  },
});
