/** Every command. A command's code is imported only when it is called. */
import { ARAZZO } from "./arazzo/table.ts";
import type { Entry } from "./frame/command.ts";

export const COMMANDS: Entry = {
  summary: "aat tests APIs as the multi-step flows they really are. Start with: aat demo",
  commands: {
    arazzo: ARAZZO,
    coverage: {
      summary: "Show which operations and documented statuses some runs reached",
      load: () => import("./coverage.ts"),
    },
    generate: {
      summary: "Write a graph, or a whole project, from OpenAPI or gRPC descriptors",
      load: () => import("./generate.ts"),
    },
    run: {
      summary: "Run plans, and read what happened",
      commands: {
        plan: { summary: "Run one plan or recipe", load: () => import("./run/plan.ts") },
        batch: { summary: "Run many plans, in parallel or across layers", load: () => import("./run/batch.ts") },
      },
    },
  },
};
