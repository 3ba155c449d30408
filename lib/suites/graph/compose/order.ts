/** The order of steps: of those that are ready, the one written first. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { PlannedStep } from "./plan.ts";
import { referencesOf, referenceSpan } from "./references.ts";

function cycleProblem(stuck: Map<string, PlannedStep>): Problem {
  const path = new Set<PlannedStep>();
  let step = stuck.values().next().value!;
  const next = (from: PlannedStep): PlannedStep => stuck.get(from.dependsOn.find((id) => stuck.has(id))!)!;
  while (!path.has(step)) step = (path.add(step), next(step));
  const cycle = [...path].slice([...path].indexOf(step));
  const links = cycle.map((from) => ({ from, read: referencesOf(from).find((one) => one.step === next(from).id) }));
  const told = links.map(({ from, read }) =>
    `"${from.id}" ${read ? `reads ${read.step}.${read.name}` : `depends on "${next(from).id}"`}`
  );
  const written = links.find(({ read }) => !read);
  return problem(
    "step-cycle",
    `dependsOn cycle detected involving "${step.id}" and "${next(step).id}": ${told.join(", ")}`,
    {
      span: written ? spanOf(written.from, "dependsOn") : referenceSpan(links[0].read!),
    },
  );
}

/** Dependencies on steps that are not in the list are passed over. */
export function inOrder(steps: readonly PlannedStep[]): PlannedStep[] {
  const position = new Map(steps.map((step, index) => [step.id, index]));
  const unmet = steps.map(() => 0);
  const dependents = steps.map((): number[] => []);
  steps.forEach((step, index) => {
    for (const id of step.dependsOn.filter((one) => position.has(one))) {
      unmet[index]++;
      dependents[position.get(id)!].push(index);
    }
  });
  const ordered: PlannedStep[] = [];
  for (let cursor = 0; cursor < steps.length; cursor++) {
    // Steps that were passed over earlier become ready here, and go before any that is written later.
    const ready = unmet[cursor] === 0 ? [cursor] : [];
    for (let index; (index = ready.pop()) !== undefined;) {
      ordered.push(steps[index]);
      const freed = dependents[index].filter((other) => --unmet[other] === 0 && other < cursor);
      if (freed.length > 0) ready.push(...freed), ready.sort((a, b) => b - a);
    }
  }
  if (ordered.length === steps.length) return ordered;
  throw cycleProblem(new Map(steps.filter((_, index) => unmet[index] > 0).map((step) => [step.id, step])));
}

/** The ids of all the steps that `step` depends on, directly or not. */
export function prerequisites(step: PlannedStep, byId: ReadonlyMap<string, PlannedStep>): Set<string> {
  const found = new Set(step.dependsOn);
  for (const id of found) for (const other of byId.get(id)?.dependsOn ?? []) found.add(other);
  return found;
}
