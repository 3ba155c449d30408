/** Fills a base workflow's slots with the chosen options. */
import { type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Slot, Workflow } from "../format/graph.ts";
import type { RecipeFile } from "../format/plan.ts";
import { isEmpty } from "../format/value.ts";
import { type Graph, inputOf, namesOf, sameName } from "../project/graph.ts";
import { autowire, isMarker } from "./autowire.ts";
import { attachRoots, type Draft, draftOf, findWorkflow, mergeEndings, readWorkflow } from "./workflow.ts";

type Selection = RecipeFile["selection"];

function chosenOption(graph: Graph, slot: Slot, selection: Selection): Workflow {
  const [key, chosen] = Object.entries(selection.choices ?? {}).find(([name]) => sameName(name, slot.name)) ?? [];
  const name = chosen ?? slot.default;
  const span = key ? spanOf(selection.choices, key) : spanOf(slot, "default");
  const { options = [] } = slot;
  if (!name) {
    const message = `the slot "${slot.name}" has no default, so choices must name one of: ${options.join(", ")}`;
    throw problem("no-choice", message, { span: spanOf(selection, "choices") ?? span });
  }
  if (key && !options.some((option) => sameName(option, name))) {
    throw problem(
      "unknown-option",
      `"${name}" is not an option of the slot "${slot.name}"${suggestion(name, options, "options")}`,
      { span },
    );
  }
  return findWorkflow(graph, name, "slot", span);
}

function fill(draft: Draft, slot: Slot, part: Draft): void {
  const at = draft.steps.findIndex((step) => step.slot && sameName(step.slot, slot.name));
  if (at < 0) {
    const message = `the workflow's file has no step for the slot "${slot.name}"`;
    throw problem("no-slot-step", message, { span: spanOf(slot, "name"), advice: `add a step "- slot: ${slot.name}"` });
  }
  const marker = draft.steps[at];
  const before = marker.dependsOn ?? [];
  const last = part.steps.length > 0 ? part.steps.slice(-1).map(({ id }) => id) : before;
  for (const step of draft.steps) {
    step.dependsOn &&= step.dependsOn.flatMap((id) => (id === marker.id || id === marker.slot ? last : id));
  }
  attachRoots(part.steps, before);
  draft.steps.splice(at, 1, ...part.steps);
  mergeEndings(draft, part);
}

/** A step keeps what it sets itself. `{}` and `AUTOWIRE` set nothing. */
function inject(graph: Graph, draft: Draft, option: Workflow): void {
  for (const [name, source] of Object.entries(option.inject ?? {})) {
    for (const { node = "", values } of draft.steps) {
      const written = values[name];
      const isOpen = !written || (!written.locked && (isEmpty(written) || isMarker(written)));
      if (isOpen && graph.nodes[node] && inputOf(graph.nodes[node], name)) values[name] = source;
    }
  }
}

export function fillSlots(
  graph: Graph,
  base: Workflow,
  selection: Selection,
  draft: Draft,
  warnings: Diagnostic[],
): void {
  const { slots = [] } = base;
  const named = [
    ...Object.keys(selection.choices ?? {}).map((name) => ({ name, span: keySpanOf(selection.choices, name) })),
    ...draft.steps.flatMap((step) => (step.slot ? [{ name: step.slot, span: spanOf(step, "slot") }] : [])),
  ];
  for (const { name, span } of named.filter((one) => !slots.some((slot) => sameName(slot.name, one.name)))) {
    const hint = suggestion(name, namesOf(slots), "slots");
    throw problem("unknown-slot", `unknown slot "${name}" in workflow "${base.name}"${hint}`, { span });
  }
  const options = slots.map((slot) => chosenOption(graph, slot, selection));
  options.forEach((option, index) => fill(draft, slots[index], draftOf(readWorkflow(graph, option, warnings))));
  for (const option of options) inject(graph, draft, option);
  for (const step of slots.length > 0 ? draft.steps : []) autowire(graph, step, draft.steps);
}
