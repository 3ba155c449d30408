/** The `aat spectest` commands, which are SpecTest's. */
import type { Entry } from "../frame/command.ts";

function leftOut(name: "generate" | "config" | "mcp"): Entry {
  const load = async () => ({ default: (await import("./unsupported.ts")).refusal(name) });
  return { summary: "Not supported", hidden: true, load };
}

export const SPECTEST: Entry = {
  summary: "Run SpecTest suites",
  commands: {
    run: { summary: "Run a spectest.yaml", load: () => import("./run.ts") },
    ui: { summary: "Browse the runs of a report folder", load: () => import("./ui.ts") },
    generate: leftOut("generate"),
    config: leftOut("config"),
    mcp: leftOut("mcp"),
  },
};
