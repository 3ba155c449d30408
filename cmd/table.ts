/** Every command. A command's code is imported only when it is called. */
import type { Entry } from "./frame/command.ts";

export const COMMANDS: Entry = {
  summary: "aat tests APIs as the multi-step flows they really are. Start with: aat demo",
  commands: {
    run: {
      summary: "Run plans, and read what happened",
      commands: {},
    },
  },
};
