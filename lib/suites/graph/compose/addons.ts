/** Splices addons into a composed plan. */
import { type Diagnostic, problem } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import type { Workflow } from "../format/graph.ts";
import type { StepFile } from "../format/step.ts";
import type { Graph } from "../project/graph.ts";
import { autowire, inPlaceOf, isMarker } from "./autowire.ts";
import { renamed } from "./references.ts";
import { attachRoots, type Draft, draftOf, findWorkflow, mergeEndings, readWorkflow } from "./workflow.ts";

/** Applies an addon's `wire` map to the inputs that one of its steps marks. */
function wire(
  { values = {} }: Pick<StepFile, "values">,
  addon: Workflow,
  anchor: string,
  rename: (id: string) => string,
): void {
  for (const [name, source] of Object.entries(values)) {
    const wired = isMarker(source) ? own(addon.wire, name) : undefined;
    if (wired === "MANUAL") values[name] = inPlaceOf(source, {});
    else if (wired) {
      const from = wired.replace(/^[^.]*/, (id) => (id === "$after" ? anchor : rename(id)));
      values[name] = withOrigin({ from }, entryOf(originOf(addon.wire), name)?.value);
    }
  }
}

export function spliceAddons(graph: Graph, names: readonly string[], draft: Draft, warnings: Diagnostic[]): void {
  const addons = names.map((name, index) => ({
    span: spanOf(names, index),
    addon: findWorkflow(graph, name, "addon", spanOf(names, index)),
  }))
    .sort((a, b) => (a.addon.priority ?? 0) - (b.addon.priority ?? 0));
  /** Per node, the last step of the last addon attached after it. */
  const attached = new Map<string, string>();
  addons.forEach(({ addon, span }, index) => {
    const { after = [] } = addon;
    const node = after.find((name) => draft.steps.some((step) => step.node === name));
    const lastOnNode = draft.steps.findLast((step) => step.node === node);
    if (node === undefined || !lastOnNode) {
      const why = after.length > 0 ? `goes after ${after.join(" or ")}, which this plan does not run` : "has no after";
      throw problem("no-anchor", `the addon "${addon.name}" ${why}`, { span: span ?? spanOf(addon, "after") });
    }
    const anchor = attached.get(node) ?? lastOnNode.id;
    const written = draftOf(readWorkflow(graph, addon, warnings));
    const rename = (id: string): string => (written.steps.some((step) => step.id === id) ? `inc${index}_${id}` : id);
    const part = {
      ...written,
      steps: written.steps.map((step) => renamed(step, rename)),
      verification: written.verification.map((step) => renamed(step, rename)),
    };
    const at = draft.steps.findIndex((step) => step.id === anchor) + 1;
    const outside = (id: string): string => (draft.steps.some((step) => step.id === id) ? id : rename(id));
    for (const step of [...part.steps, ...part.verification]) wire(step, addon, anchor, outside);
    part.steps.forEach((step, position) => {
      // A producer that comes before the step is preferred, so that wiring does not reorder the plan.
      autowire(graph, step, [...draft.steps.slice(at), ...draft.steps.slice(0, at), ...part.steps.slice(0, position)]);
      draft.groups.set(step.id, index);
    });
    attachRoots(part.steps, [anchor]);
    draft.steps.splice(at, 0, ...part.steps);
    attached.set(node, part.steps.at(-1)?.id ?? anchor);
    mergeEndings(draft, part);
  });
}
