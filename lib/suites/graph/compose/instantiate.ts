/** From a plan or recipe file to a plan that is ready to run, or to all that is wrong with it. */
import { collecting, type Diagnostic, distinct, type Source, throwErrors } from "../../../core/diagnostic.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Layer } from "../format/data.ts";
import type { PlanFile } from "../format/plan.ts";
import type { StepFile } from "../format/step.ts";
import { decodePlanOrRecipe } from "../project/plans.ts";
import type { Project } from "../project/project.ts";
import { Findings } from "../check/findings.ts";
import { checkPlan } from "../check/plan.ts";
import { Binder } from "./defaults.ts";
import { expandMutations } from "./mutations.ts";
import { inOrder } from "./order.ts";
import { idOf, type Plan, type PlannedStep, uniqueId } from "./plan.ts";
import { composeRecipe } from "./recipe.ts";

export interface PlanOptions {
  /** Applied after a recipe's own. */
  layers?: readonly string[];
  noMutations?: boolean;
  /** For a workflow file: inputs may still wait for a recipe's values. */
  allowUnfed?: boolean;
}

function planned(step: StepFile, id: string): PlannedStep {
  return { ...step, id, node: step.node!, dependsOn: step.dependsOn ?? [], values: step.values ?? dictionary() };
}

/** Checks what the later stages rely on: every step has a known node and an id of its own. */
function checkOutline(project: Project, file: PlanFile, found: Findings): void {
  const { steps = [], verification = [], cleanup = [] } = file.execution;
  const { nodes } = project.graph;
  if (steps.length === 0) found.error("no-steps", "a plan needs at least one step", spanOf(file, "execution"));
  for (
    const [kind, list] of [["step", steps], ["verification step", verification], ["cleanup step", cleanup]] as const
  ) {
    list.forEach((step, index) => {
      if (step.node === undefined) {
        found.error(
          "stray-slot",
          "a slot step belongs in a base workflow that declares that slot",
          spanOf(step, "slot"),
        );
      } else if (!nodes[step.node]) {
        const message = `${kind} ${index}: node "${step.node}" not found in graph${
          suggestion(step.node, Object.keys(nodes))
        }`;
        found.error("unknown-node", message, spanOf(step, "node"));
      }
    });
  }
  const seen = new Set<string>();
  for (const step of steps) {
    const advice = step.id ? undefined : "a step's id defaults to its node's name, so give one of them an id";
    if (seen.has(idOf(step))) {
      found.error("duplicate-step", `duplicate step id "${idOf(step)}"`, spanOf(step, "id"), advice);
    }
    seen.add(idOf(step));
  }
}

/** Throws all of the plan's errors together, or adds its warnings to `warnings`. */
export function instantiate(
  project: Project,
  about: Pick<Plan, "name" | "file" | "loaded">,
  layers: readonly Layer[],
  options: PlanOptions = {},
  warnings: Diagnostic[] = [],
): Plan {
  const found = new Findings();
  const { execution } = about.loaded;
  checkOutline(project, about.loaded, found);
  throwErrors(found.all);
  const steps = execution.steps!.map((step) =>
    planned(options.noMutations ? { ...step, mutations: undefined, mutationScope: undefined } : step, idOf(step))
  );
  const taken = new Map(steps.map(({ id }) => [id, 1]));
  const verification = (execution.verification ?? []).map(({ purpose, ...step }) =>
    planned({ ...step, description: purpose }, uniqueId(`verify_${step.node}`, taken))
  );
  const binder = new Binder(project.graph, layers, steps, found);
  for (const step of steps) binder.bind(step, false);
  for (const step of verification) binder.bind(step, true);
  const plan = { ...about, layers: layers.map(({ name }) => name), steps: expandMutations(steps, found), verification };
  checkPlan(project, plan, options.allowUnfed ?? false, found);
  plan.steps = collecting(found.all, () => inOrder(plan.steps)) ?? [];
  throwErrors(distinct(found.all));
  warnings.push(...distinct(found.all));
  return plan;
}

/** Loads a plan or a recipe from its text. */
export function loadPlan(
  project: Project,
  name: string,
  source: Source,
  options: PlanOptions = {},
  warnings: Diagnostic[] = [],
): Plan {
  const file = decodePlanOrRecipe(source, warnings);
  const own = "kind" in file ? file.selection.layers : undefined;
  const layers = [
    ...own?.map((layer, index) => project.layer(layer, spanOf(own, index))) ?? [],
    ...options.layers?.map((layer) => project.layer(layer)) ?? [],
  ];
  const loaded = "kind" in file ? composeRecipe(project.graph, file, warnings) : file;
  const distinctLayers = layers.filter((layer, index) => layers.lastIndexOf(layer) === index);
  return instantiate(project, { name, file: source.path, loaded }, distinctLayers, options, warnings);
}
