/** Composes a recipe into a full plan: slots, addons, wiring, overrides, then order and default assertions. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import { mapValues, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import type { Assertion } from "../format/assertion.ts";
import { type PlanFile, type RecipeFile, TEST_KEYS } from "../format/plan.ts";
import { statusesNamedBy } from "../format/statuses.ts";
import type { Graph } from "../project/graph.ts";
import { spliceAddons } from "./addons.ts";
import { finalAutowire } from "./autowire.ts";
import { applyOverrides } from "./overrides.ts";
import { referencesOf } from "./references.ts";
import { fillSlots } from "./slots.ts";
import { type Draft, draftOf, type DraftStep, findWorkflow, readWorkflow } from "./workflow.ts";

/** What a step waits for: what it lists, what it reads, and within its own group what its tokens require. */
function dependenciesOf(graph: Graph, step: DraftStep, { steps, groups }: Draft): string[] {
  const others = steps.filter((other) => other !== step);
  const inGroup = (other: DraftStep): boolean => groups.get(other.id) === groups.get(step.id);
  const isEarlier = (other: DraftStep): boolean => steps.indexOf(other) < steps.indexOf(step);
  const preferring = (found: DraftStep[], test: (other: DraftStep) => boolean) =>
    found.some(test) ? found.filter(test) : found;
  const listed = (step.dependsOn ?? []).flatMap((name) => {
    const exact = others.filter(({ id }) => id === name);
    return exact.length > 0 ? exact : preferring(others.filter(({ node }) => node === name), inGroup);
  });
  const read = referencesOf(step).flatMap((reference) => others.filter(({ id }) => id === reference.step));
  const node = graph.nodes[step.node ?? ""];
  const required = (node?.requires ?? []).flatMap((token) => {
    const sources = others.filter((other) =>
      inGroup(other) && graph.nodes[other.node ?? ""]?.satisfies?.includes(token)
    );
    return node.cycleBreaker ? sources.filter(isEarlier) : preferring(sources, isEarlier);
  });
  return [...new Set([...listed, ...read, ...required].map(({ id }) => id))].sort();
}

/** Filters read an element's own keys, so `<selection name>.` before one is dropped. Quoted text is left alone. */
function withoutPrefix(filter: string, name: string): string {
  return filter.replace(
    /"[^"]*"|'[^']*'|[\w.]+/g,
    (word) => (word.startsWith(`${name}.`) ? word.slice(name.length + 1) : word),
  );
}

function finishStep(step: DraftStep): void {
  step.selections &&= mapValues(
    step.selections,
    (one, name) => one.filter ? { ...one, filter: withoutPrefix(one.filter, name) } : one,
  );
  const written = step.assertions?.mechanical ?? [];
  const saysStatus = written.some(({ type }) => type === "status") || statusesNamedBy(step.check).length > 0;
  if (step.expectFailure || saysStatus || step.connect || !(step.node ?? step.request)) return;
  const success = withOrigin<Assertion>({ type: "status", expect: "2xx" }, originOf(step));
  step.assertions = { mechanical: [success, ...written] };
}

export function composeRecipe(graph: Graph, recipe: RecipeFile, warnings: Diagnostic[] = []): PlanFile {
  const { selection } = recipe;
  const workflow = findWorkflow(graph, selection.workflow, "", spanOf(selection, "workflow"));
  const base = readWorkflow(graph, workflow, warnings);
  const draft = draftOf(base);
  fillSlots(graph, workflow, selection, draft, warnings);
  spliceAddons(graph, selection.addons ?? [], draft, warnings);
  finalAutowire(graph, draft);
  applyOverrides(graph, recipe.overrides ?? {}, draft);
  const dependencies = draft.steps.map((step) => dependenciesOf(graph, step, draft));
  draft.steps.forEach((step, index) => {
    step.dependsOn = dependencies[index].length > 0 ? dependencies[index] : undefined;
    finishStep(step);
  });
  const { steps, verification, cleanup } = draft;
  const intent = { ...base.intent, description: selection.description ?? base.intent?.description };
  // The base's goal may name a step that only some slot options bring.
  if (!steps.some(({ id }) => id === intent.goal)) intent.goal = steps.findLast((step) => step.isGoal)?.id;
  const goal = intent.goal ?? steps.findLast((step) => step.isGoal)?.id;
  for (const step of steps) if (step.id !== goal) delete step.isGoal;
  const own = Object.fromEntries(TEST_KEYS.flatMap((key) => (recipe[key] === undefined ? [] : [[key, recipe[key]]])));
  return {
    ...base,
    ...own,
    metadata: recipe.metadata ?? base.metadata,
    intent,
    execution: { steps, verification, cleanup },
  };
}
