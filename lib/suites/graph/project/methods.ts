/** What a node's HTTP method says about its effect. A gRPC method says nothing, so it may do anything. */
import type { GraphNode } from "./graph.ts";
import type { Project } from "./project.ts";

export function methodOf({ templates }: Project, { adapter }: GraphNode): string {
  return templates.get(adapter)?.request.method ?? "";
}

export function isRead(method: string): boolean {
  return /^(?:GET|HEAD|OPTIONS)$/i.test(method);
}

/** Whether sending twice does no more than sending once. */
export function isRepeatable(method: string): boolean {
  return isRead(method) || /^(?:PUT|DELETE)$/i.test(method);
}

/** A node that has a cleanup creates something, whatever its method. */
export function isReadOnly(project: Project, name: string): boolean {
  const node = project.graph.nodes[name];
  return !node.cleanup && isRead(methodOf(project, node));
}
