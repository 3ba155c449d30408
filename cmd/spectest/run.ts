import { defineCommand } from "../frame/command.ts";
import { showProblem } from "../frame/dispatch.ts";
import { jsonProblem } from "../frame/project.ts";
import { FLAGS } from "./flags.ts";
import { EXIT_CODES, performRun } from "./perform.ts";

export default defineCommand({
  details: "Exits 0 if every scenario passed, 130 if interrupted, and 1 otherwise.",
  flags: FLAGS,
  onProblem(problem, flags) {
    jsonProblem()(problem, flags);
    showProblem(problem);
    return EXIT_CODES.error;
  },

  run: ({ flags, interrupt }) => performRun(flags, interrupt()),
});
