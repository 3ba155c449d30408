/** The names that JSON Schema gives to schemas: `$id`, `$anchor` and `$dynamicAnchor`. */
import type { SpecNode } from "./node.ts";

export interface Names {
  /** By absolute `$id`, or `$id#anchor`. */
  named: Map<string, SpecNode>;
  /** By absolute `$id`, then by `$dynamicAnchor`. A sound document has one schema in each list. */
  dynamic: Map<string, Map<string, SpecNode[]>>;
}

/** The absolute `$id` in force at a node. The one at the top only stands for "this file". */
export function idOf(node: SpecNode | undefined): string {
  if (!node) return "file:///-/";
  const outer = idOf(node.parent);
  const id = node.text("$id");
  return (id && URL.parse(id, outer)?.href.split("#")[0]) || outer;
}

/** Every name at or under these nodes. */
export function namesIn(tops: readonly SpecNode[]): Names {
  const { named, dynamic }: Names = { named: new Map(), dynamic: new Map() };
  const pending = [...tops];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const anchor = node.text("$anchor");
    const dynamicAnchor = node.text("$dynamicAnchor");
    if (node.text("$id")) named.set(idOf(node), node);
    if (anchor) named.set(`${idOf(node)}#${anchor}`, node);
    if (dynamicAnchor) {
      const id = idOf(node);
      const anchors = dynamic.get(id) ?? new Map<string, SpecNode[]>();
      named.set(`${id}#${dynamicAnchor}`, node);
      dynamic.set(id, anchors.set(dynamicAnchor, [...anchors.get(dynamicAnchor) ?? [], node]));
    }
    for (const child of [...node.items(), ...node.entries().map(([, child]) => child)]) pending.push(child);
  }
  return { named, dynamic };
}
