/** A node joined with all that running it needs, so that nothing later has to look anything up by name. */
import type { GraphFile } from "../format/graph.ts";
import type { ErrorRule, Pairing } from "../format/node.ts";
import type { StepCleanup } from "../format/step.ts";
import type { Template } from "../format/template.ts";
import type { GraphNode } from "./graph.ts";

export interface BoundNode extends GraphNode {
  template: Template;
  /** Its own `errorDetection`, else the graph's, with the graph's `errorStatus`. */
  errorRules: { rules: readonly ErrorRule[]; status?: GraphFile["errorStatus"] };
  /** What undoes it. */
  pairing?: BoundPairing;
  /** It is written in a step, so its name is only a label. */
  isInline?: boolean;
  /** A `connect` step calls it, so its request opens a stream. */
  opensStream?: boolean;
}

export interface BoundPairing extends Omit<Pairing, "node"> {
  node: BoundNode;
  /** For a cleanup that a step writes itself: what it says. */
  written?: StepCleanup;
}

/** Stands in for a template that is missing, so that the rest of a plan can still be checked. */
export const NO_TEMPLATE: Template = { adapter: "", request: {} };

/** The nodes that run, in order, to release what `node` creates. */
export function cleanupNodesOf(node: BoundNode): BoundNode[] {
  return node.pairing ? [node.pairing.node, ...cleanupNodesOf(node.pairing.node)] : [];
}

/** A gRPC node has none, and may do anything. */
export function methodOf({ template }: BoundNode): string {
  return template.request.method?.toUpperCase() ?? "";
}

export function isRead(method: string): boolean {
  return /^(?:GET|HEAD|OPTIONS)$/i.test(method);
}

/** Whether sending twice does no more than sending once. */
export function isRepeatable(method: string): boolean {
  return isRead(method) || /^(?:PUT|DELETE)$/i.test(method);
}

/** A node that has a cleanup creates something, whatever its method. */
export function isReadOnly(node: BoundNode): boolean {
  return !node.pairing && isRead(methodOf(node));
}
