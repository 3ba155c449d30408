/** The way in to fuzzing. The fuzzer itself is loaded only for a plan that asks for it. */
import type { Hooks } from "../../suites/graph/mod.ts";

/** Hand this to a workspace, so that its plans can be fuzzed. */
export const prepareFuzzing: Hooks["prepareFuzzing"] = async (workspace, plan, settings) => {
  const { fuzzerFor } = await import("./fuzzer.ts");
  return await fuzzerFor(workspace, plan, settings);
};
