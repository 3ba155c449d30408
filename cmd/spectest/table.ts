/** The `aat spectest` commands, which are SpecTest's. */
import type { Entry } from "../frame/command.ts";

export const SPECTEST: Entry = {
  summary: "Generate and run SpecTest suites",
  commands: {
    run: { summary: "Run a spectest.yaml", load: () => import("./run.ts") },
    generate: { summary: "Start a suite from OpenAPI files, or update one", load: () => import("./generate.ts") },
    config: { summary: "Choose the model, and keep its key", load: () => import("./config.ts") },
    ui: { summary: "See the suite, update it, run it and browse its runs", load: () => import("./ui.ts") },
    mcp: {
      summary: "Tools for an assistant",
      commands: { serve: { summary: "Serve them", load: () => import("./mcp.ts") } },
    },
  },
};
