/** Finds what a person marked again, in another load of the page, where every node has another id. */
import type { Finding } from "../context/findings.ts";
import type { ContextNode, ContextSnapshot, NodeLocator } from "../context/protocol.ts";
import { overlap, regionOf } from "../ledger/upkeep.ts";

/** From the most lasting to the least. */
const ORDER: readonly NodeLocator["type"][] = ["test_id", "label", "role", "placeholder", "text", "css"];

function keyOf(locator: NodeLocator): string {
  return JSON.stringify(locator.type === "role" ? ["role", locator.role, locator.name] : [locator.type, locator.value]);
}

function shares(node: ContextNode, locator: NodeLocator): boolean {
  return node.locators.some((other) => keyOf(other) === keyOf(locator));
}

function isRendered({ geometry }: ContextNode): boolean {
  return geometry !== undefined && geometry.document.width > 0 && geometry.document.height > 0;
}

/** Whether a locator finds the same element after an edit nearby, which a path of tags need not. */
export function isStable({ type }: NodeLocator): boolean {
  return type !== "css" && type !== "text";
}

/** When the target is removed, a neighbour slides into its place, and its path of tags then finds that one. */
function wasNeighbour(node: ContextNode, { context }: Finding): boolean {
  const names = node.locators.filter(({ type }) => type !== "css");
  const others = context.nearbyNodes.filter(({ id }) => !context.nodes.some((target) => target.id === id));
  return others.some((other) => other.tag === node.tag && names.some((name) => shares(other, name)));
}

function counterpartOf(marked: ContextNode, finding: Finding, nodes: readonly ContextNode[]): ContextNode | undefined {
  const locators = ORDER.flatMap((type) => marked.locators.filter((locator) => locator.type === type));
  for (const locator of locators) {
    const found = nodes.filter((node) =>
      shares(node, locator) && (locator.type !== "css" || !wasNeighbour(node, finding))
    );
    // Of several that are alike, such as the buttons of a list, it is the one that has most in common.
    const likeness = (node: ContextNode): number => locators.filter((one) => shares(node, one)).length;
    if (found.length > 0) return found.toSorted((a, b) => likeness(b) - likeness(a))[0];
  }
}

/** The nodes of `snapshot` that stand for those `marked`. One that is gone is left out. */
export function counterparts(
  marked: readonly ContextNode[],
  finding: Finding,
  snapshot: ContextSnapshot,
): ContextNode[] {
  const rendered = snapshot.nodes.filter(isRendered);
  return marked.flatMap((node) => counterpartOf(node, finding, rendered) ?? []);
}

/** Elements that were picked must all be there. In an area or a passage, a repair may well replace some. */
export function isTargetFound(finding: Finding, marked: readonly ContextNode[], now: ContextSnapshot): boolean {
  const { kind, layout } = finding.target;
  const region = regionOf(finding);
  const found = now.nodes;
  if (layout?.kind === "rearrange") return found.some(({ geometry }) => overlap(geometry?.document, region));
  if (layout?.kind === "placement" || (region && marked.length === 0)) {
    return overlap(region, { ...now.page.viewport, ...now.page.scroll });
  }
  return found.length > 0 && (kind !== "node" || found.length === marked.length);
}
