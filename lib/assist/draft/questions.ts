/** What a model is told of a project: first the workflows to pick from, then the inputs to fill. */
import { isSensitiveName } from "../../core/sensitive/names.ts";
import { isBase, isMarker, type Plan, unfedInputs } from "../../suites/graph/check/mod.ts";
import { poolFor, type Project, type Workflow } from "../../suites/graph/project/mod.ts";

export const SELECTING = `You turn a request for an API test into a choice among a project's workflows. Pick one base \
workflow, an option for each slot that the request speaks of, and only the addons and layers that it calls for. Use \
names exactly as listed. Answer with one JSON object and nothing else:
{"workflow": "name", "description": "what the test shows, in one line", "choices": {"slot": "option"}, "addons": [], \
"layers": []}
If no workflow can serve the request, answer {"workflow": null, "description": "why not"}.`;

export const FILLING = `You fill in the inputs of an API test. Give a value for every input marked "needed". Give one \
for any other listed input, or change a selection, only where the request asks for it. Keep to each input's type and \
constraints. A date may be relative, as in "{{today + 3 days}}". A selection picks one element of a list: its strategy \
is first, last, index, random, min, max or match; its filter is a condition on the element's fields, such as \
price < 100 && name == "x". Answer with one JSON object and nothing else:
{"values": {"step.input": "value"}, "selections": {"step.name": {"strategy": "min", "sortField": "price"}}}`;

const MOST_EXAMPLES = 12;

export function offeredWorkflows({ graph }: Project): Workflow[] {
  return graph.workflows.filter(({ deprecated }) => !deprecated);
}

export function catalogueOf(project: Project): object {
  const { graph, layers } = project;
  const offered = offeredWorkflows(project);
  const about = ({ name, description, selectionHint }: Pick<Workflow, "name" | "description" | "selectionHint">) => ({
    name,
    description,
    chooseWhen: selectionHint,
  });
  const named = (name: string) => offered.filter((one) => one.name.toLowerCase() === name.toLowerCase()).map(about);
  return {
    api: graph.description ?? graph.title,
    workflows: offered.filter(isBase).map((workflow) => ({
      ...about(workflow),
      slots: workflow.slots?.map((slot) => ({ ...slot, options: slot.options?.flatMap(named) })),
    })),
    addons: offered.filter(({ kind }) => kind === "addon").map((addon) => ({ ...about(addon), after: addon.after })),
    layers: [...layers.values()].map(about),
    examples: graph.examples,
    conditions: graph.conditions,
  };
}

/** What a model may set in a plan, by `step.input`. Wired and locked inputs are not its to change. */
export interface Openings {
  inputs: Record<string, { needed?: boolean; type: string }>;
  selections: Record<string, object>;
  concepts?: object;
}

export function openingsOf(project: Project, plan: Plan): Openings {
  const { domain } = project;
  const unfed = unfedInputs(plan);
  const openings = { inputs: {}, selections: {} } as Openings;
  const fieldsOf = (from: string) => {
    const [id, output] = from.split(".");
    const node = plan.steps.find((step) => step.id === id)?.node;
    return node?.outputs.find(({ name }) => name === output)?.elementFields?.map(({ name, type }) =>
      `${name}: ${type}`
    );
  };
  for (const { id, node, values, selections = {}, mutation } of plan.steps) {
    if (mutation) continue;
    for (const [name, one] of Object.entries(selections)) {
      openings.selections[`${id}.${name}`] = { ...one, fields: fieldsOf(one.from) };
    }
    for (const { name, type, description, constraints, configurable } of node.inputs) {
      const key = `${id}.${name}`;
      const source = values[name];
      const needed = unfed.includes(key) || undefined;
      if (source?.locked) continue;
      if (source?.from && source.select) openings.selections[key] = { ...source.select, fields: fieldsOf(source.from) };
      const isWired = source?.from || source?.fromInput || source?.fromResolved || source?.fromSelection;
      if (!needed && (isWired || isSensitiveName(name) || (!source && !configurable))) continue;
      const examples = poolFor(domain, type, source);
      const shown = isSensitiveName(name) ? {} : {
        now: source && !isMarker(source) ? source.value : undefined,
        examples: examples?.slice(0, MOST_EXAMPLES),
      };
      const input = { needed, type, description, constraints, format: domain?.types?.[type]?.format, ...shown };
      openings.inputs[key] = input;
    }
  }
  const names = new Set(Object.keys(openings.inputs).map((key) => key.slice(key.indexOf(".") + 1)));
  const concepts = Object.entries(domain?.concepts ?? {}).filter(([, one]) => one.applies_to.some((n) => names.has(n)));
  return { ...openings, concepts: concepts.length > 0 ? Object.fromEntries(concepts) : undefined };
}
