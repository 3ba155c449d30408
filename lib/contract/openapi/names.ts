/** The names that JSON Schema gives to schemas: `$id`, `$anchor` and `$dynamicAnchor`. */
import type { SpecNode } from "./node.ts";

export interface Names {
  /** By absolute `$id`, or `$id#anchor`. */
  named: Map<string, SpecNode>;
  /** By absolute `$id`, then by `$dynamicAnchor`. A sound document has one schema in each list. */
  dynamic: Map<string, Map<string, SpecNode[]>>;
}

/** The absolute `$id` in force at a node. Where there is none, a made-up URL stands for the file. */
export function idOf(node: SpecNode | undefined): string {
  if (!node) return "file:///-/";
  const outer = idOf(node.parent);
  const id = node.text("$id");
  return (id && URL.parse(id, outer)?.href.split("#")[0]) || outer;
}

/** These hold data, in which `$id` names nothing. */
const DATA_KEYWORDS = new Set(["enum", "const", "example", "examples"]);

/** Every name at or under these nodes. */
export function namesIn(tops: readonly SpecNode[]): Names {
  const named: Names["named"] = new Map();
  const dynamic: Names["dynamic"] = new Map();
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
    const holdsKeywords = node.key !== "properties";
    for (const item of node.items()) pending.push(item);
    for (const [key, child] of node.entries()) if (!holdsKeywords || !DATA_KEYWORDS.has(key)) pending.push(child);
  }
  return { named, dynamic };
}
