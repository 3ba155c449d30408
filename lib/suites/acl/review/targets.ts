/** Finds what a person marked again, in another load of the page, where every node has another id. */
import type { Finding } from "../context/findings.ts";
import type { ContextNode, ContextSnapshot, NodeLocator } from "../context/protocol.ts";
import { overlap, regionOf } from "../ledger/upkeep.ts";

/** From the most lasting to the least. */
const ORDER: readonly NodeLocator["type"][] = ["test_id", "label", "role", "placeholder", "text", "css"];

function keyOf(locator: NodeLocator): string {
  return JSON.stringify(locator.type === "role" ? ["role", locator.role, locator.name] : [locator.type, locator.value]);
}

function isRendered({ geometry }: ContextNode): boolean {
  return geometry !== undefined && geometry.document.width > 0 && geometry.document.height > 0;
}

/** Whether a locator finds the same element after an edit nearby, which a path of tags need not. */
export function isStable({ type }: NodeLocator): boolean {
  return type !== "css" && type !== "text";
}

/** What tells a node from another of its kind, wherever it stands. */
function namesOf({ tag, locators }: ContextNode): string[] {
  return locators.filter(({ type }) => type !== "css").map((locator) => tag + keyOf(locator));
}

/** The nodes of `snapshot` that stand for those `marked`. One that is gone is left out. */
export function counterparts(
  marked: readonly ContextNode[],
  finding: Finding,
  snapshot: ContextSnapshot,
): ContextNode[] {
  const located = snapshot.nodes.filter(isRendered)
    .flatMap((node) => node.locators.map((locator) => ({ key: keyOf(locator), node })));
  const byKey = Map.groupBy(located, ({ key }) => key);
  const markedIds = new Set(marked.map(({ id }) => id));
  const neighbours = new Set(finding.context.nearbyNodes.filter(({ id }) => !markedIds.has(id)).flatMap(namesOf));
  // When the target is removed, a neighbour slides into its place, and its path of tags then finds that one.
  const wasNeighbour = (node: ContextNode): boolean => namesOf(node).some((name) => neighbours.has(name));
  return marked.flatMap(({ locators }) => {
    /** How many locators each node shares with the marked one. Those that share a lasting one come first. */
    const shared = new Map<ContextNode, number>();
    for (const locator of ORDER.flatMap((type) => locators.filter((one) => one.type === type))) {
      for (const { node } of byKey.get(keyOf(locator)) ?? []) {
        if (locator.type === "css" && !shared.has(node) && wasNeighbour(node)) continue;
        shared.set(node, (shared.get(node) ?? 0) + 1);
      }
    }
    return [...shared].toSorted(([, a], [, b]) => b - a).slice(0, 1).map(([node]) => node);
  });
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
