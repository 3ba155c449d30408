/** A graph as Markdown documentation, in one page or a page per node. */
import { kindOf, readSource } from "../../../core/files.ts";
import { isInside, join } from "../../../core/path.ts";
import { valueText } from "../../../expr/values.ts";
import type { Domain } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import { enumMembers } from "../format/types.ts";
import { poolFor } from "../project/files.ts";
import type { Graph, GraphNode } from "../project/graph.ts";
import { fileName, inlineText, list, mermaidLabel, page, table, titled } from "./markdown.ts";
import { dataLinks, inDependencyOrder, type Link, sortedNodes, tokenLinks } from "./relations.ts";

const MOST_EXAMPLES = 5;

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

/** `links` are the graph's data links, and `level` the heading marks of the node's own title. */
export function nodeBlocks(
  graph: Graph,
  node: GraphNode,
  links: Link[],
  level: string,
  options: DocsOptions,
): string[] {
  const inputs = node.inputs.map((input) => {
    const { from, value, pool, poolRef } = input.default ?? {};
    const fallback = from
      ? `from ${from}`
      : value !== undefined
      ? valueText(value)
      : pool || poolRef
      ? "from a pool"
      : "";
    return [
      input.name,
      input.type,
      input.optional ? "no" : "yes",
      fallback,
      input.description,
      examplesOf(input, options.domain),
    ];
  });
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
    ...titled("**Inputs**", table(["Name", "Type", "Required", "Default", "Description", "Examples"], inputs)),
    ...titled("**Outputs**", table(["Name", "Type", "Description"], outputs)),
    ...titled("**Error detection**", table(["Path", "Rule", "Value", "Status"], rules)),
    ...titled("**Provides data to**", related("from", "to")),
    ...titled("**Receives data from**", related("to", "from")),
  ];
}

function overview(graph: Graph, options: DocsOptions, nodes: string[]): string {
  const all = sortedNodes(graph);
  const entries = all.filter(({ requires, inputs }) =>
    !requires?.length && !inputs.some((input) => input.default?.from)
  );
  const cleanups = all.flatMap((
    { name, cleanup },
  ) => (cleanup ? [[name, cleanup.node, cleanup.when, cleanup.releasedBy?.join(", ")]] : []));
  const workflows = graph.workflows.map(({ name, kind, description }) => [name, kind ?? "base", description]);
  return page([
    `# ${inlineText(options.title ?? graph.title ?? "API Workflow")}`,
    inlineText(graph.description ?? ""),
    ...titled("## Workflow Diagram", [diagram(graph)]),
    ...titled("## Workflows", table(["Name", "Kind", "Description"], workflows)),
    ...titled("## Entry Points", list(entries.map(({ name }) => inlineText(name)))),
    ...titled("## Nodes", nodes),
    ...titled("## Cleanup", table(["Node", "Cleaned up by", "When", "Released by"], cleanups)),
    ...titled("## Notes", graph.notes?.trim().split(/\n\s*\n/).map(inlineText) ?? []),
  ]);
}

export function singlePage(graph: Graph, options: DocsOptions): string {
  const links = dataLinks(graph);
  return overview(
    graph,
    options,
    inDependencyOrder(graph).flatMap((node) => nodeBlocks(graph, node, links, "###", options)),
  );
}

/** `index.md` and `nodes/<node>.md`, by path. */
export function splitPages(graph: Graph, options: DocsOptions): Record<string, string> {
  const nodes = inDependencyOrder(graph);
  const links = dataLinks(graph);
  const pathOf = ({ name }: GraphNode): string => `nodes/${fileName(name)}.md`;
  return Object.fromEntries([
    ["index.md", overview(graph, options, list(nodes.map((node) => `[${inlineText(node.name)}](${pathOf(node)})`)))],
    ...nodes.map((node) => [pathOf(node), page(nodeBlocks(graph, node, links, "#", options))]),
  ]);
}
