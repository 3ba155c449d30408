/** A plan file in one line, for lists. It needs no graph. */
import { messageOf } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { decodePlanOrRecipe, type PlanEntry } from "../project/plans.ts";

export interface PlanOutline extends PlanEntry {
  kind?: "plan" | "recipe";
  steps?: number;
  /** A plan's description or goal, or a recipe's workflow with its choices. */
  summary?: string;
  /** Why the file does not load. */
  error?: string;
}

export function outlineOf(entry: PlanEntry): PlanOutline {
  try {
    const file = decodePlanOrRecipe(readSource(entry.path));
    if (!("kind" in file)) {
      const summary = (file.intent?.description ?? file.intent?.goal)?.trim().split("\n")[0];
      return { ...entry, kind: "plan", steps: file.execution.steps?.length ?? 0, summary };
    }
    const { workflow, choices = {}, addons = [], layers = [] } = file.selection;
    const parts = [
      Object.entries(choices).map((choice) => choice.join("=")).join(", "),
      addons.map((addon) => `+${addon}`).join(", "),
      layers.length > 0 ? `layers: ${layers.join(", ")}` : "",
    ].filter(Boolean);
    return { ...entry, kind: "recipe", summary: parts.length > 0 ? `${workflow} (${parts.join("; ")})` : workflow };
  } catch (thrown) {
    return { ...entry, error: messageOf(thrown) };
  }
}
