/** Tools that find, describe and compose the graph's workflows. */
import { problem } from "../../../core/diagnostic.ts";
import { boolean, optional, required, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { commaItems, counted, showValue } from "../../../core/text.ts";
import {
  allSteps,
  composeWorkflow,
  idOf,
  isBase,
  planYaml,
  readWorkflow,
  unfedInputs,
} from "../../../suites/graph/check/mod.ts";
import { inlineText, list, page, sortedNodes, table, titled } from "../../../suites/graph/describe/mod.ts";
import {
  namesOf,
  SOURCE_KEYS,
  type StepFile,
  type ValueSource,
  type Workflow,
  workflowNamed,
} from "../../../suites/graph/project/mod.ts";
import { type Context, fenced, tool } from "./context.ts";
import { nodePage, nodeTable } from "./nodes.ts";

const WORKFLOW = required(string, "The name of a workflow.");
const ADDONS = optional(string, "Addons to splice in, between commas.");

function workflowIn({ graph }: Context, name: string): Workflow {
  const workflow = workflowNamed(graph, name);
  if (workflow) return workflow;
  const hint = suggestion(name, namesOf(graph.workflows), "workflows");
  throw problem("unknown-workflow", `workflow "${name}" not found${hint}`);
}

function workflowTable(workflows: readonly Workflow[]): string[] {
  const detail = ({ slots = [], after }: Workflow): string =>
    after
      ? `after ${after.join(" or ")}`
      : slots.map(({ name, options = [], default: chosen }) =>
        `${name}: ${options.map((one) => (one === chosen ? `${one} (default)` : one)).join(" or ")}`
      ).join("; ");
  const rows = workflows.map((one) => [one.name, one.kind ?? "base", detail(one), one.description]);
  return table(["Workflow", "Kind", "Slots or place", "Description"], rows);
}

export function workflowsPage({ graph: { workflows } }: Context): string {
  return page([`# ${counted(workflows.length, "workflow")}`, ...workflowTable(workflows)]);
}

function sourceText(source: ValueSource): string {
  const key = SOURCE_KEYS.find((candidate) => source[candidate] !== undefined);
  return !key ? "left out" : key === "value" ? `= ${showValue(source.value)}` : `${key} ${source[key]}`;
}

/** A slot option or an addon is shown as written, since it composes only with a base. */
export function workflowPage(context: Context, name: string, addons: string[] = [], brief: boolean = true): string {
  const { project } = context;
  const workflow = workflowIn(context, name);
  const plan = workflow.template && isBase(workflow) ? composeWorkflow(project, workflow, { addons }) : undefined;
  const steps: StepFile[] = plan
    ? allSteps(plan).map(({ node, ...step }) => ({ ...step, node: node.name }))
    : readWorkflow(project.graph, workflow).execution.steps ?? [];
  const rows = steps.map((step, index) => [
    `${index + 1}`,
    idOf(step, index),
    step.node,
    Object.entries(step.values ?? {}).map(([input, source]) => `${input} ${sourceText(source)}`).join("; "),
    namesOf(project.graph.nodes[step.node ?? ""]?.outputs ?? []).join(", "),
  ]);
  const nodes = brief ? [] : [...new Set(steps.flatMap(({ node }) => node ?? []))];
  return page([
    `# ${inlineText(workflow.name)}`,
    ...workflowTable([workflow]),
    ...titled("## Steps", table(["#", "Step", "Node", "Inputs", "Outputs"], rows)),
    ...titled("## Inputs that need a value", list((plan ? unfedInputs(plan) : []).map(inlineText))),
    ...nodes.map((node) => `#${nodePage(context, node).trim()}`),
  ]);
}

/** Those that have every word, or failing that the most words. */
function matching<T>(items: readonly T[], query: string, textOf: (item: T) => unknown[]): T[] {
  const words = query.toLowerCase().split(/[\s,]+/).filter(Boolean);
  const scores = items.map((item) => {
    const text = textOf(item).join(" ").toLowerCase();
    return words.filter((word) => text.includes(word)).length;
  });
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return items.filter((_, index) => scores[index] === best);
}

function searchPage(context: Context, query: string): string {
  const { graph, templates } = context.project;
  const nodes = matching(sortedNodes(graph), query, ({ name, description, tags, adapter, inputs, outputs }) => [
    ...[name, description, tags, templates.get(adapter)?.request.path?.text],
    ...namesOf([...inputs, ...outputs]),
  ]);
  const workflows = matching(graph.workflows, query, (one) => [one.name, one.description, one.selectionHint]);
  const blocks = [
    ...titled("## Nodes", nodeTable(context, nodes)),
    ...titled("## Workflows", workflowTable(workflows)),
  ];
  return page([`# Matches for "${inlineText(query)}"`, ...blocks.length > 0 ? blocks : ["Nothing matches."]]);
}

function choicesFrom(text: string | undefined): Record<string, string> {
  return Object.fromEntries(
    commaItems(text).map((item) => {
      const [, slot, option] = /^(.+?)\s*=\s*(.+)$/.exec(item) ?? [];
      if (!slot) throw problem("bad-argument", `choices are written slot=option, not "${item}"`);
      return [slot, option];
    }),
  );
}

export const WORKFLOW_TOOLS = {
  find_workflows: tool({
    description: "Search operations and workflows by name, description, tag, path and field.",
    parameters: { query: required(string, "Some words.") },
    call: ({ query }, context) => searchPage(context, query),
  }),
  list_workflows: tool({
    description: "List the workflows, with their slots, options and addons.",
    parameters: {},
    call: (_, context) => workflowsPage(context),
  }),
  get_workflow_detail: tool({
    description: "Show a workflow's steps in order, and the data that passes between them.",
    parameters: {
      workflow: WORKFLOW,
      addons: ADDONS,
      summary: optional(boolean, "False also describes each operation. Default: true."),
    },
    call: ({ workflow, addons, summary }, context) => workflowPage(context, workflow, commaItems(addons), summary),
  }),
  instantiate_workflow: tool({
    description: "Compose a workflow into the YAML of a plan, to edit and then save. It writes nothing.",
    parameters: {
      workflow: WORKFLOW,
      choices: optional(string, "slot=option, between commas."),
      addons: ADDONS,
    },
    call({ workflow, choices, addons }, context) {
      const choice = { choices: choicesFrom(choices), addons: commaItems(addons) };
      const chosen = workflowIn(context, workflow);
      const plan = composeWorkflow(context.project, chosen, choice);
      const unfed = list(unfedInputs(plan).map(inlineText));
      const intent = {
        ...plan.loaded.intent,
        description: plan.loaded.intent?.description ?? chosen.description ?? chosen.name,
      };
      return page([
        fenced(planYaml({ ...plan.loaded, intent }), "yaml"),
        ...titled("## Inputs that need a value", unfed),
      ]);
    },
  }),
};
