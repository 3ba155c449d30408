/** Digests of how a page looks, by which a verification tells that nothing has changed yet. */
import { sha256 } from "../../../core/digest.ts";
import type { ContextNode } from "../context/protocol.ts";

/** Such as `9:05`, `14:30:59` or `14:30:59.250`. */
const TIME_OF_DAY = /(?<!\d)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?/g;

/** Scrolling and focus change none of this. */
function traitsOf({ tag, role, name, text, state, geometry, attributes, computedStyles }: ContextNode) {
  const size = [geometry?.document.width, geometry?.document.height];
  return { tag, role, name, text, disabled: state.disabled, checked: state.checked, size, attributes, computedStyles };
}

export function lookOf(nodes: readonly ContextNode[]): string {
  return sha256(JSON.stringify(nodes.map(traitsOf)));
}

/** A clock changes by itself, and its width with it. */
function withoutClock(node: ContextNode): object {
  const traits = traitsOf(node);
  const words = JSON.stringify([node.name, node.text, node.attributes]);
  const timeless = words.replace(TIME_OF_DAY, "<time>");
  if (timeless === words) return traits;
  return { ...traits, name: undefined, text: undefined, attributes: undefined, size: undefined, timeless };
}

/** `nodes` are the whole page, in order. A time of day counts only in the `targets`, where it may be what is repaired. */
export function pageLookOf(nodes: readonly ContextNode[], targets: readonly ContextNode[]): string {
  const inTargets = new Set<string | undefined>(targets.map(({ id }) => id));
  for (const { id, parentId } of nodes) if (inTargets.has(parentId)) inTargets.add(id);
  return sha256(JSON.stringify(nodes.map((node) => inTargets.has(node.id) ? traitsOf(node) : withoutClock(node))));
}
