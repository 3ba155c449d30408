/** Turns a step's `mutations:` into sibling steps, each with its own copy of the steps before it if isolated. */
import { dictionary, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import type { Mutation } from "../format/controls.ts";
import type { ProblemList } from "../format/problems.ts";
import { linkReferences } from "./defaults.ts";
import type { Naming } from "./names.ts";
import { prerequisites } from "./order.ts";
import type { PlannedStep } from "./plan.ts";
import { renamed } from "./references.ts";

/** A step with only what makes its request: the base of a mutation, a fuzz case or a copy. */
export function withoutVariants(step: PlannedStep): PlannedStep {
  const { mutations: _, mutationScope: _scope, isGoal: _goal, fuzz: _fuzz, snapshot: _snapshot, ...rest } = step;
  return rest;
}

function siblingOf(parent: PlannedStep, mutation: Mutation, naming: Naming): PlannedStep {
  const base = withoutVariants(parent);
  // A mutation should be refused, so the keys that assume a success go.
  for (const key of ["assertions", "check", "repeat", "retry", "knownIssue"] as const) delete base[key];
  const id = `${parent.id}--${mutation.name}`;
  const sibling: PlannedStep = {
    ...base,
    id,
    mutation: id,
    description: mutation.description,
    values: dictionary(parent.values, mutation.set),
    rawBody: mutation.rawBody ?? parent.rawBody,
    expectFailure: { status: mutation.expectStatus, description: mutation.description },
  };
  linkReferences(sibling, naming);
  return withOrigin(sibling, originOf(mutation));
}

export function expandMutations(
  steps: readonly PlannedStep[],
  naming: (step: PlannedStep) => Naming,
  found: ProblemList,
): PlannedStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  /** The mutation that each added id was made for. */
  const added = new Map<string, Mutation>();
  return steps.flatMap((parent) => {
    const variants = (parent.mutations ?? []).flatMap((mutation) => {
      const sibling = siblingOf(parent, mutation, naming(parent));
      const copied = parent.mutationScope === "isolated" ? prerequisites(sibling, byId) : new Set<string>();
      let suffix = mutation.name.replace(/[^\w-]/g, "_");
      // Two steps may each have a mutation of one name, over the same earlier steps.
      if ([...copied].some((id) => added.has(`${id}__${suffix}`))) {
        suffix = `${parent.id}_${suffix}`.replace(/[^\w-]/g, "_");
      }
      const rename = (id: string): string => (copied.has(id) ? `${id}__${suffix}` : id);
      const copies = steps.filter(({ id }) => copied.has(id)).map((step) => ({
        ...withoutVariants(step),
        mutation: sibling.id,
      }));
      const made = [...copies, sibling].map((step) => renamed(step, rename));
      for (const { id } of made) {
        if (byId.has(id) || added.has(id)) {
          found.error(
            "duplicate-step",
            `the mutation "${mutation.name}" needs the step id "${id}", which is taken`,
            spanOf(mutation, "name"),
          );
        }
        added.set(id, mutation);
      }
      return made;
    });
    if (variants.length === 0) return [parent];
    const { mutations: _, mutationScope: _scope, ...original } = parent;
    return [original, ...variants];
  });
}
