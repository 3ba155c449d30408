/** A graph as Markdown documentation, in one page or a page per node. */
import { kindOf, readSource } from "../../../core/files.ts";
import { isInside, join } from "../../../core/path.ts";
import { counted } from "../../../core/text.ts";
import { valueText } from "../../../expr/values.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import { enumMembers } from "../format/types.ts";
import type { ValueSource } from "../format/value.ts";
import { poolFor } from "../project/files.ts";
import type { Graph, GraphNode } from "../project/graph.ts";
import { fileName, inlineText, list, mermaidLabel, page, table, titled } from "./markdown.ts";
import { dataLinks, inDependencyOrder, type Link, sortedNodes, tokenLinks } from "./relations.ts";

const MOST_EXAMPLES = 5;
const FOOTER = "<!-- Written by aat docs generate. -->";

/** Matches a page that aat wrote, with or without the footer. */
export const DOCS_SIGNATURE =
  /^(?:<!-- Written by aat docs generate|## Workflow Diagram\n\n```mermaid$|\*\*Adapter:\*\* )/m;

export interface DocsOptions {
  title?: string;
  domain?: Domain;
  /** A folder of `<node>.md` files, whose Markdown is included as it is. */
  nodeDocs?: string;
}

function diagram(graph: Graph): string {
  const nodes = sortedNodes(graph);
  const ids = new Map(nodes.map(({ name }, index) => [name, `n${index}`]));
  const lines = [
    ...nodes.map(({ name }) => `${ids.get(name)}[${mermaidLabel(name)}]`),
    ...tokenLinks(graph).map(({ from, to, label }) => `${ids.get(from)} -->|${mermaidLabel(label)}| ${ids.get(to)}`),
    ...nodes.flatMap((
      { name, cleanup },
    ) => (cleanup ? [`${ids.get(name)} -.->|cleanup| ${ids.get(cleanup.node)}`] : [])),
  ];
  return ["```mermaid", "graph TD", ...lines.map((line) => `  ${line}`), "```"].join("\n");
}

export function examplesOf({ type, default: source }: Input, domain: Domain | undefined): string {
  const values = poolFor(domain, type, source) ?? enumMembers(type) ?? [];
  return values.slice(0, MOST_EXAMPLES).map(valueText).join(", ");
}

/** The notes that a project keeps for a node, if any. */
export function nodeNotes(folder: string | undefined, node: string): string | undefined {
  const path = folder && join(folder, `${node}.md`);
  return path && isInside(folder, path) && kindOf(path) === "file" ? readSource(path).text.trim() : undefined;
}

function defaultText({ from, value, pool, poolRef }: ValueSource = {}): string {
  if (from) return `from ${from}`;
  if (value !== undefined) return valueText(value);
  return pool || poolRef ? "from a pool" : "";
}

/** The column of examples is left out when no input has any. */
function inputTable({ inputs }: GraphNode, domain: Domain | undefined): string[] {
  const examples = inputs.map((input) => examplesOf(input, domain));
  const hasExamples = examples.some(Boolean);
  const rows = inputs.map((input, index) => [
    input.name,
    input.type,
    input.optional ? "no" : "yes",
    defaultText(input.default),
    input.description,
    ...hasExamples ? [examples[index]] : [],
  ]);
  return table(["Name", "Type", "Required", "Default", "Description", ...hasExamples ? ["Examples"] : []], rows);
}

/** `links` are the graph's data links, and `level` the heading marks of the node's own title. */
export function nodeBlocks(
  graph: Graph,
  node: GraphNode,
  links: Link[],
  level: string,
  options: DocsOptions,
): string[] {
  const outputs = node.outputs.flatMap(({ name, type, description, elementFields = [] }) => [
    [name, type, description],
    ...elementFields.map((field) => [`${name}.#.${field.name}`, field.type, ""]),
  ]);
  const rules = (node.errorDetection?.length ? node.errorDetection : graph.errorDetection ?? [])
    .map(({ path, rule, value, status }) => [path, rule, valueText(value ?? ""), valueText(status ?? "")]);
  const related = (own: "from" | "to", other: "from" | "to"): string[] =>
    list(links.filter((link) => link[own] === node.name).map((link) => inlineText(`${link[other]}: ${link.label}`)));
  return [
    `${level} ${inlineText(node.name)}`,
    inlineText(node.description ?? ""),
    `**Adapter:** ${inlineText(node.adapter)}`,
    nodeNotes(options.nodeDocs, node.name) ?? "",
    ...titled("**Inputs:**", inputTable(node, options.domain)),
    ...titled("**Outputs:**", table(["Name", "Type", "Description"], outputs)),
    ...titled("**Error detection:**", table(["Path", "Rule", "Value", "Status"], rules)),
    ...titled("**Provides data to:**", related("from", "to")),
    ...titled("**Receives data from:**", related("to", "from")),
  ];
}

/** `mention` writes a node's name. */
function overview(
  graph: Graph,
  options: DocsOptions,
  nodeSection: string[],
  mention: (node: GraphNode) => string,
): string {
  const nodes = sortedNodes(graph);
  const entries = nodes.filter(({ requires, inputs }) =>
    !requires?.length && !inputs.some((input) => input.default?.from)
  );
  const entryLines = entries.map((node) =>
    [mention(node), inlineText(node.description ?? "")].filter(Boolean).join(" — ")
  );
  const cleanups = nodes.flatMap(({ name, cleanup }) => {
    if (!cleanup) return [];
    return [[cleanup.node, name, graph.nodes[cleanup.node]?.description, cleanup.when, cleanup.releasedBy?.join(", ")]];
  });
  const workflows = graph.workflows.map(({ name, kind, description }) => [name, kind ?? "base", description]);
  return page([
    `# ${inlineText(options.title ?? graph.title ?? "API Workflow")}`,
    inlineText(graph.description ?? ""),
    `${counted(nodes.length, "node")} | Version ${inlineText(graph.version)}`,
    ...titled("## Workflow Diagram", [diagram(graph)]),
    ...titled("## Workflows", table(["Name", "Kind", "Description"], workflows)),
    ...titled("## Entry Points", list(entryLines)),
    ...titled("## Nodes", nodeSection),
    ...titled("## Cleanup", table(["Node", "Cleans Up", "Description", "When", "Released by"], cleanups)),
    ...titled("## Notes", graph.notes?.trim().split(/\n\s*\n/).map(inlineText) ?? []),
    FOOTER,
  ]);
}

export function singlePage(graph: Graph, options: DocsOptions): string {
  const links = dataLinks(graph);
  const nodeSection = inDependencyOrder(graph).flatMap((node) => nodeBlocks(graph, node, links, "###", options));
  return overview(graph, options, nodeSection, ({ name }) => `**${inlineText(name)}**`);
}

function pathOf({ name }: GraphNode): string {
  return `nodes/${fileName(name)}.md`;
}

function linkTo(node: GraphNode): string {
  return `[${inlineText(node.name)}](${pathOf(node)})`;
}

/** `index.md` and `nodes/<node>.md`, by path. */
export function splitPages(graph: Graph, options: DocsOptions): Record<string, string> {
  const nodes = inDependencyOrder(graph);
  const links = dataLinks(graph);
  const rows = nodes.map((node) =>
    `| ${linkTo(node)} | ${inlineText(node.description ?? "")} | ${node.inputs.length} | ${node.outputs.length} |`
  );
  const summary = ["| Node | Description | Inputs | Outputs |", "| --- | --- | --- | --- |", ...rows].join("\n");
  return Object.fromEntries([
    ["index.md", overview(graph, options, [summary], linkTo)],
    ...nodes.map((node) => [pathOf(node), page([...nodeBlocks(graph, node, links, "###", options), FOOTER])]),
  ]);
}
