/** How a graph's nodes relate: who needs whom, and whose data goes where. Every list has a stable order. */
import { splitReference } from "../format/value.ts";
import { type Graph, type GraphNode, satisfiers } from "../project/graph.ts";

export interface Link {
  from: string;
  to: string;
  /** The token, or `output → input`. */
  label: string;
}

export function sortedNodes(graph: Graph): GraphNode[] {
  return Object.keys(graph.nodes).sort().map((name) => graph.nodes[name]);
}

/** From each node that satisfies a token to each that requires it. */
export function tokenLinks(graph: Graph): Link[] {
  const sources = satisfiers(graph);
  return sortedNodes(graph).flatMap(({ name: to, requires = [] }) =>
    requires.flatMap((label) =>
      (sources.get(label) ?? []).map(({ name }) => name).sort().map((from) => ({ from, to, label }))
    )
  );
}

/** From each output to the inputs that take it by default. */
export function dataLinks(graph: Graph): Link[] {
  return sortedNodes(graph).flatMap(({ name: to, inputs }) =>
    inputs.flatMap((input) => {
      const [from, output] = splitReference(input.default?.from ?? "");
      return from ? [{ from, to, label: `${output} → ${input.name}` }] : [];
    })
  );
}

/** Each node after those that it needs, and otherwise by name. Nodes in a cycle come in name order. */
export function inDependencyOrder(graph: Graph): GraphNode[] {
  const needs = Map.groupBy(
    [...tokenLinks(graph), ...dataLinks(graph)].filter(({ from, to }) => from !== to),
    ({ to }) => to,
  );
  const placed = new Set<string>();
  for (
    let waiting = sortedNodes(graph);
    waiting.length > 0;
    waiting = waiting.filter(({ name }) => !placed.has(name))
  ) {
    const ready = waiting.filter(({ name }) => needs.get(name)?.every(({ from }) => placed.has(from)) ?? true);
    for (const { name } of ready.length > 0 ? ready : [waiting[0]]) placed.add(name);
  }
  return [...placed].map((name) => graph.nodes[name]);
}
