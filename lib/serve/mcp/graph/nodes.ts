/** Tools that describe the graph's nodes, their templates, and how data passes between them. */
import { problem } from "../../../core/diagnostic.ts";
import { required, spanOf, string } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { counted } from "../../../core/text.ts";
import {
  dataLinks,
  inlineText,
  list,
  nodeBlocks,
  page,
  sortedNodes,
  table,
  titled,
  tokenLinks,
} from "../../../suites/graph/describe/mod.ts";
import {
  cleanupChain,
  type Graph,
  type GraphNode,
  satisfiers,
  splitReference,
} from "../../../suites/graph/project/mod.ts";
import { registerNamed } from "../../../environment/credentials.ts";
import { type Context, fenced, NODE, tool } from "./context.ts";

function routeOf({ project }: Context, adapter: string): string {
  const request = project.templates.get(adapter)?.request;
  return !request ? "(no template)" : request.rpc ?? `${request.method} ${request.path?.text.split(/\?|\{\{\?/)[0]}`;
}

export function nodeTable(context: Context, nodes: readonly GraphNode[]): string[] {
  const rows = nodes.map((
    { name, adapter, description, tags },
  ) => [name, routeOf(context, adapter), description, tags?.join(", ")]);
  return table(["Node", "Request", "Description", "Tags"], rows);
}

export function nodePage(context: Context, name: string): string {
  const { graph, domain } = context.project;
  const node = context.node(name);
  const facts = [
    ["Request", routeOf(context, node.adapter)],
    ["Requires", node.requires?.join(", ")],
    ["Satisfies", node.satisfies?.join(", ")],
    ["Cleaned up by", cleanupChain(graph, node).map((next) => next.name).join(", then ")],
    ["OpenAPI operation", node.oas?.operationId],
  ].flatMap(([label, value]) => (value ? [`**${label}:** ${inlineText(value)}`] : []));
  const [title, description, ...rest] = nodeBlocks(graph, node, dataLinks(graph), "#", { domain });
  return page([title, description, ...list(facts), ...rest]);
}

/** `name` is an adapter or a node. */
export function templatePage(context: Context, name: string): string {
  const { templates, graph } = context.project;
  const template = templates.get(name) ?? templates.get(graph.nodes[name]?.adapter);
  const source = spanOf(template)?.source;
  if (!template || !source) {
    throw problem("unknown-adapter", `template "${name}" not found${suggestion(name, templates.keys(), "adapters")}`);
  }
  const headers = Object.entries(template.request.headers ?? template.request.metadata ?? {});
  const literal = headers.flatMap(([key, { text }]) => (text.includes("{{") ? [] : [[key, text]]));
  registerNamed(context.secrets, Object.fromEntries(literal));
  return page([`# Template ${inlineText(template.adapter)}`, fenced(source.text, "yaml")]);
}

export function adaptersPage(context: Context): string {
  const { templates, graph } = context.project;
  const rows = [...templates.keys()].sort().map((adapter) => [
    adapter,
    routeOf(context, adapter),
    sortedNodes(graph).filter((node) => node.adapter === adapter).map(({ name }) => name).join(", "),
  ]);
  return page([`# ${counted(rows.length, "adapter")}`, ...table(["Adapter", "Request", "Used by"], rows)]);
}

/** What must run before `goal`, in order, and then `goal`. Of several nodes that give a token, one will do. */
export function chainTo(graph: Graph, goal: GraphNode): GraphNode[] {
  const chain: GraphNode[] = [];
  const seen = new Set<GraphNode>();
  const sources = satisfiers(graph);
  const visit = (node: GraphNode | undefined): void => {
    if (!node || seen.has(node)) return;
    seen.add(node);
    for (const input of node.inputs) visit(graph.nodes[splitReference(input.default?.from ?? "")[0]]);
    for (const token of node.requires ?? []) {
      if (!chain.some(({ satisfies }) => satisfies?.includes(token))) {
        visit(sources.get(token)?.find((one) => !seen.has(one)));
      }
    }
    chain.push(node);
  };
  visit(goal);
  return chain;
}

export function chainPage(context: Context, goal: string): string {
  const { graph } = context;
  const rows = chainTo(graph, context.node(goal)).map(({ name, adapter, inputs, requires, cleanup }, index) => [
    `${index + 1}`,
    name,
    routeOf(context, adapter),
    requires?.join(", "),
    inputs.flatMap(({ name, default: source }) => (source?.from ? [`${name} ← ${source.from}`] : [])).join(", "),
    inputs.filter((input) => !input.optional && !input.default).map(({ name }) => name).join(", "),
    cleanup?.node,
  ]);
  const heading = ["#", "Node", "Request", "Requires", "Wired inputs", "Inputs to give", "Cleanup"];
  return page([`# The way to ${inlineText(goal)}`, ...table(heading, rows)]);
}

function flowPage(context: Context, fromName: string, toName: string): string {
  const { graph } = context;
  const from = context.node(fromName);
  const to = context.node(toName);
  const between = (link: { from: string; to: string }): boolean => link.from === from.name && link.to === to.name;
  const wired = dataLinks(graph).filter(between).map(({ label }) => label);
  const alike = from.outputs.filter(({ name }) => to.inputs.some((input) => input.name === name))
    .map(({ name }) => `${name} → ${name}`).filter((label) => !wired.includes(label));
  const chain = chainTo(graph, to);
  const blocks = [
    ...titled("## Wired by default", list(wired.map(inlineText))),
    ...titled("## Same name, but a plan must wire it", list(alike.map(inlineText))),
    ...titled("## Tokens", list(tokenLinks(graph).filter(between).map(({ label }) => inlineText(label)))),
    ...chain.includes(from) ? ["## Order", inlineText(chain.map(({ name }) => name).join(" → "))] : [],
  ];
  return page([
    `# ${inlineText(`${from.name} → ${to.name}`)}`,
    ...blocks.length > 0 ? blocks : ["No data passes this way."],
  ]);
}

export function outputsPage(context: Context, name: string): string {
  const { graph, templates } = context.project;
  const node = context.node(name);
  const response = templates.get(node.adapter)?.response;
  const rows = node.outputs.flatMap(({ name: output, type, fromInput, elementFields = [], description }) => {
    const rule = response?.extract?.[output];
    const source = fromInput
      ? `input ${fromInput}`
      : rule?.header
      ? `header ${rule.header}`
      : rule?.path ?? "the transform";
    const readers = dataLinks(graph).filter(({ from, label }) => from === name && label.startsWith(`${output} →`));
    return [
      [output, type, source, readers.map(({ to, label }) => `${to}.${label.split(" → ")[1]}`).join(", "), description],
      ...elementFields.map((
        field,
      ) => [`${output}.#.${field.name}`, field.type, rule?.fields?.[field.name] ?? field.path ?? field.name, "", ""]),
    ];
  });
  const found = table(["Output", "Type", "Read from", "Used by", "Description"], rows);
  return page([`# Outputs of ${inlineText(name)}`, ...found.length > 0 ? found : ["It has none."]]);
}

export const NODE_TOOLS = {
  list_nodes: tool({
    description: "List every operation of the API, with its request and what it does.",
    parameters: {},
    call(_, context) {
      const nodes = sortedNodes(context.graph);
      return page([`# ${counted(nodes.length, "node")}`, ...nodeTable(context, nodes)]);
    },
  }),
  describe_node: tool({
    description: "Describe one operation: inputs, defaults, outputs, cleanup, and where its data comes from and goes.",
    parameters: { node: NODE },
    call: ({ node }, context) => nodePage(context, node),
  }),
  trace_workflow: tool({
    description: "List in order the operations that must run before one, and the inputs that are left to give.",
    parameters: { goal: NODE },
    call: ({ goal }, context) => chainPage(context, goal),
  }),
  inspect_template: tool({
    description: "Show how an operation's request is written and how its outputs are extracted.",
    parameters: { adapter: required(string, "The name of an adapter or of a node.") },
    call: ({ adapter }, context) => templatePage(context, adapter),
  }),
  list_adapters: tool({
    description: "List the request templates, and the nodes that use each.",
    parameters: {},
    call: (_, context) => adaptersPage(context),
  }),
  get_data_flow: tool({
    description: "Show which outputs of one operation feed the inputs of another.",
    parameters: { node_from: NODE, node_to: NODE },
    call: ({ node_from, node_to }, context) => flowPage(context, node_from, node_to),
  }),
  get_response_shape: tool({
    description: "List an operation's outputs, where each is in the response, and which operations use it.",
    parameters: { node: NODE },
    call: ({ node }, context) => outputsPage(context, node),
  }),
};
