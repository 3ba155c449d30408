/** From a plan file to a plan whose steps are bound, fed and multiplied. `check/load.ts` then checks and orders it. */
import { throwErrors } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { Layer } from "../format/data.ts";
import type { ProblemList } from "../format/problems.ts";
import type { StepFile } from "../format/step.ts";
import type { Project } from "../project/project.ts";
import { bindStep, namedNode, type UsedPlans } from "./bind.ts";
import { Defaults } from "./defaults.ts";
import { expandMutations } from "./mutations.ts";
import { type Naming, namingOf } from "./names.ts";
import { idOf, type Plan, type PlannedStep, uniqueId } from "./plan.ts";
import { keepStreamOrder } from "./streams.ts";

export interface PlanOptions {
  /** Applied after a recipe's own. */
  layers?: readonly string[];
  noMutations?: boolean;
  /** For a workflow file: inputs may still wait for a recipe's values. */
  allowUnfed?: boolean;
  /** The command line gives it data rows. */
  hasRows?: boolean;
}

export interface Instantiation extends Pick<Plan, "name" | "file" | "loaded"> {
  layers: readonly Layer[];
  used: UsedPlans;
  options: PlanOptions;
}

function checkIds(steps: readonly StepFile[], found: ProblemList): void {
  const seen = new Set<string>();
  for (const [index, step] of steps.entries()) {
    const id = idOf(step, index);
    const advice = step.id ? undefined : "a step's id defaults to its node's name, so give one of them an id";
    if (seen.has(id)) found.error("duplicate-step", `duplicate step id "${id}"`, spanOf(step, "id"), advice);
    seen.add(id);
  }
}

/** Throws if a step names something that is not there. What else is wrong goes to `found`. */
export function instantiate(
  project: Project,
  { layers, used, options, ...about }: Instantiation,
  found: ProblemList,
): Plan {
  const { loaded } = about;
  const { steps: writtenSteps = [], verification: writtenChecks = [], cleanup: listed = [] } = loaded.execution;
  if (writtenSteps.length === 0) found.error("no-steps", "a plan needs at least one step", spanOf(loaded, "execution"));
  checkIds(writtenSteps, found);
  const steps = writtenSteps.flatMap((written, index) => {
    const step = { ...written, as: written.as ?? loaded.as };
    if (options.noMutations) Object.assign(step, { mutations: undefined, mutationScope: undefined });
    return bindStep(project, step, { id: idOf(step, index), label: `step ${index}` }, used, found) ?? [];
  });
  const taken = new Map(steps.map(({ id }) => [id, 1]));
  const verification = writtenChecks.flatMap(({ purpose, ...written }, index) => {
    const step = { ...written, as: written.as ?? loaded.as, description: purpose };
    const id = uniqueId(step.node ? `verify_${step.node}` : "verify", taken);
    return bindStep(project, step, { id, label: `verification step ${index}` }, used, found) ?? [];
  });
  const cleanup = listed.flatMap((entry, index) => {
    const node = namedNode(project, entry, `cleanup step ${index}`, found);
    return node ? { ...entry, node } : [];
  });
  throwErrors(found.all);
  keepStreamOrder(steps);
  const hasRow = options.hasRows || loaded.each !== undefined;
  const naming = (step: PlannedStep): Naming => namingOf(loaded, hasRow, step, taken);
  const defaults = new Defaults(project.graph, layers, steps, naming, found);
  for (const step of steps) defaults.apply(step, false);
  for (const step of verification) defaults.apply(step, true);
  const expanded = expandMutations(steps, naming, found);
  return { ...about, layers: layers.map(({ name }) => name), steps: expanded, verification, cleanup };
}
