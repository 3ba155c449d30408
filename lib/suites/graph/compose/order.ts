/** The order of steps: of those that are ready, the one written first. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import type { PlannedStep } from "./plan.ts";
import { referencesOf } from "./references.ts";

/** `stuck` are the steps that could not be placed. Each waits for another of them. */
function cycleProblem(stuck: readonly PlannedStep[]): Problem {
  const byId = new Map(stuck.map((step) => [step.id, step]));
  const awaited = (step: PlannedStep): PlannedStep => step.dependsOn.flatMap((id) => byId.get(id) ?? [])[0];
  const path = new Set<PlannedStep>();
  let first = stuck[0];
  for (; !path.has(first); first = awaited(first)) path.add(first);
  const naming = { hasStep: (id: string) => byId.has(id), declares: () => false };
  const links = [...path].slice([...path].indexOf(first)).map((from) => {
    return { from, read: referencesOf(from, naming).find(({ step }) => step === awaited(from).id) };
  });
  const told = links.map(({ from, read }) => {
    const what = read && [read.step, read.name].filter(Boolean).join(".");
    return `"${from.id}" ${what ? `reads ${what}` : `depends on "${awaited(from).id}"`}`;
  });
  const listed = links.find(({ read }) => !read);
  const message = `dependsOn cycle detected involving "${first.id}" and "${awaited(first).id}": ${told.join(", ")}`;
  return problem("step-cycle", message, { span: listed ? spanOf(listed.from, "dependsOn") : links[0].read?.span() });
}

/** Dependencies on steps that are not in the list are passed over. */
export function inOrder(steps: readonly PlannedStep[]): PlannedStep[] {
  const position = new Map(steps.map((step, index) => [step.id, index]));
  const unmet = steps.map(() => 0);
  const dependents = steps.map((): number[] => []);
  steps.forEach((step, index) => {
    for (const needed of step.dependsOn.flatMap((id) => position.get(id) ?? [])) {
      unmet[index]++;
      dependents[needed].push(index);
    }
  });
  const ordered: PlannedStep[] = [];
  for (let cursor = 0; cursor < steps.length; cursor++) {
    // Steps that were passed over earlier become ready here, and go before any that is written later.
    const ready = unmet[cursor] === 0 ? [cursor] : [];
    for (let index; (index = ready.pop()) !== undefined;) {
      ordered.push(steps[index]);
      const freed = dependents[index].filter((other) => --unmet[other] === 0 && other < cursor);
      ready.push(...freed);
      if (freed.length > 0) ready.sort((a, b) => b - a);
    }
  }
  if (ordered.length === steps.length) return ordered;
  throw cycleProblem(steps.filter((_, index) => unmet[index] > 0));
}

/** The ids of all the steps that `step` depends on, directly or not. */
export function prerequisites(step: PlannedStep, byId: ReadonlyMap<string, PlannedStep>): Set<string> {
  const found = new Set(step.dependsOn);
  for (const id of found) for (const other of byId.get(id)?.dependsOn ?? []) found.add(other);
  return found;
}
