/** Checks `requires` and `satisfies`: every token has a source, and they form no cycle. */
import { spanOf } from "../../../core/shape/mod.ts";
import { type Graph, type GraphNode, namesOf, satisfiers } from "../project/graph.ts";
import type { ProblemList } from "../format/problems.ts";

/** A depth-first search with its own stack, since a chain of tokens may be as long as the graph. */
function findCycle(nodes: GraphNode[], sources: Map<string, GraphNode[]>): GraphNode[] | undefined {
  const state = new Map<GraphNode, "open" | "done">();
  const needs = (node: GraphNode): GraphNode[] =>
    node.cycleBreaker
      ? []
      : (node.requires ?? []).flatMap((token) => sources.get(token) ?? []).filter((other) => other !== node);
  for (const start of nodes) {
    const stack = state.has(start) ? [] : [{ node: start, pending: needs(start) }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.pending.pop();
      state.set(top.node, next ? "open" : "done");
      if (!next) stack.pop();
      else if (!state.has(next)) stack.push({ node: next, pending: needs(next) });
      else if (state.get(next) === "open") {
        const path = stack.map(({ node }) => node);
        return [...path.slice(path.indexOf(next)), next];
      }
    }
  }
  return undefined;
}

export function checkTokens(graph: Graph, found: ProblemList): void {
  const nodes = Object.values(graph.nodes);
  const sources = satisfiers(graph);
  const warned = new Set<string>();
  for (const node of nodes) {
    node.requires?.forEach((token, index) => {
      const candidates = sources.get(token);
      const span = spanOf(node.requires, index);
      if (!candidates) {
        found.unknown(
          "token",
          `${node.name} requires "${token}", which no node satisfies`,
          token,
          sources.keys(),
          span,
        );
      } else if (candidates.length > 1 && !candidates[0].preferred && !warned.has(token)) {
        warned.add(token);
        const message = `"${token}" is satisfied by ${namesOf(candidates).join(", ")}, and none is preferred`;
        found.warn("ambiguous-token", message, span, "mark one of them preferred: true");
      }
    });
  }
  const cycle = findCycle(nodes, sources);
  if (!cycle) return;
  const message = `requires/satisfies cycle detected: ${namesOf(cycle).join(" → ")}`;
  found.error(
    "token-cycle",
    message,
    spanOf(cycle[0], "requires"),
    "change the tokens, or mark one node cycleBreaker: true",
  );
}
