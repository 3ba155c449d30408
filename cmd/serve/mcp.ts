import { warning } from "../../lib/core/diagnostic.ts";
import { projectOffer } from "../../lib/serve/mcp/graph/personas.ts";
import { requireManifest } from "../../lib/suites/graph/project/mod.ts";
import { Workspace } from "../../lib/suites/graph/mod.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { MANIFEST_FLAG, VAR_FLAG, varsOf } from "../frame/project.ts";
import { serveMcp, SERVING_FLAGS, tokenOf } from "./serving.ts";

export default defineCommand({
  details: "An assistant starts this, and speaks the Model Context Protocol to it. Over HTTP with no token it serves " +
    "only what describes the API.",
  flags: {
    ...MANIFEST_FLAG,
    persona: flag.choice(
      ["api", "test", "all"],
      "tools for integrating with the API, for testing it, or both (the default)",
    ),
    env: flag.text("NAME", "the environment, from a multi-environment file"),
    ...VAR_FLAG,
    ...SERVING_FLAGS,
  },
  run({ flags, interrupt }) {
    const vars = varsOf(flags);
    const settings = { manifest: requireManifest(flags.manifest).path, env: flags.env, vars };
    // A mistyped flag is told to whoever typed it, not to the assistant.
    if (flags.env || vars) new Workspace(settings);
    const isOpen = flags.http && !tokenOf();
    if (isOpen && flags.persona) {
      showWarnings([
        warning("persona-ignored", "over HTTP, --persona needs a token in AAT_MCP_TOKEN; serving remote-api"),
      ]);
    }
    const persona = isOpen ? "remote-api" : flags.persona ?? (flags.http ? "remote-api" : "all");
    return serveMcp(projectOffer(settings, persona), flags, interrupt());
  },
});
