/** The loaded graph, and finding things in it. */
import type { Diagnostic, Span } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { resolve } from "../../../core/path.ts";
import { decode, type Dictionary, dictionary } from "../../../core/shape/mod.ts";
import { type GraphFile, graphFile, type Workflow } from "../format/graph.ts";
import type { Input, NodeFile, Output } from "../format/node.ts";

export interface GraphNode extends NodeFile {
  name: string;
  inputs: Input[];
  outputs: Output[];
}

export interface Graph extends GraphFile {
  /** Absolute. The paths written in the graph are relative to it. */
  path: string;
  nodes: Dictionary<GraphNode>;
  workflows: Workflow[];
}

/** Decodes the graph. `check/graph.ts` checks that its parts agree. `span` is where the file was named. */
export function readGraph(path: string, warnings: Diagnostic[] = [], span?: Span): Graph {
  const file = decode(graphFile, readSource(path, span), warnings);
  const nodes = dictionary(file.nodes) as Dictionary<GraphNode>;
  for (const [name, node] of Object.entries(file.nodes ?? {})) nodes[name] = { inputs: [], outputs: [], ...node, name };
  return { ...file, path: resolve(path), nodes, workflows: file.workflows ?? [] };
}

export function inputOf(node: GraphNode, name: string): Input | undefined {
  return node.inputs.find((input) => input.name === name);
}

export function outputOf(node: GraphNode, name: string): Output | undefined {
  return node.outputs.find((output) => output.name === name);
}

export function namesOf(items: readonly { name: string }[]): string[] {
  return items.map(({ name }) => name);
}

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function workflowNamed(graph: Graph, name: string): Workflow | undefined {
  return graph.workflows.find((workflow) => sameName(workflow.name, name));
}

/** The nodes that run, in order, to release what `node` creates. It stops short of a loop or an unknown node. */
export function cleanupChain(graph: Graph, node: GraphNode): GraphNode[] {
  const chain: GraphNode[] = [];
  let next = node.cleanup && graph.nodes[node.cleanup.node];
  while (next && !chain.includes(next)) {
    chain.push(next);
    next = next.cleanup && graph.nodes[next.cleanup.node];
  }
  return chain;
}

/** The nodes that satisfy each token, the preferred ones first. */
export function satisfiers(graph: Graph): Map<string, GraphNode[]> {
  const found = new Map<string, GraphNode[]>();
  for (const node of Object.values(graph.nodes)) {
    for (const token of node.satisfies ?? []) {
      const nodes = found.get(token) ?? [];
      found.set(token, nodes);
      if (node.preferred) nodes.unshift(node);
      else nodes.push(node);
    }
  }
  return found;
}
