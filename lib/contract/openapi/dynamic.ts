/** `$dynamicRef`: a reference whose target depends on the schemas that were entered on the way to it. */
import type { SpecNode } from "./node.ts";

/** For each name, the schemas with that `$dynamicAnchor` in the outermost resource that has one. */
export type Anchors = ReadonlyMap<string, readonly SpecNode[]>;

export const NO_ANCHORS: Anchors = new Map();

/** The anchors in force once `inner` is entered: `outer` itself when that adds no name. */
export function nested(outer: Anchors, inner: Anchors): Anchors {
  if (inner.size === 0 || inner.keys().every((name) => outer.has(name))) return outer;
  return new Map([...inner, ...outer]);
}

/** Where the `$dynamicRef` of `schema` leads. Throws a `Problem` when that is nowhere, or more than one place. */
export function dynamicTarget(schema: SpecNode, anchors: Anchors): SpecNode | undefined {
  const ref = schema.text("$dynamicRef");
  if (ref === undefined) return undefined;
  const written = schema.file.resolve(ref, schema);
  const name = ref.split("#")[1];
  if (name === undefined || written.text("$dynamicAnchor") !== name) return written;
  const targets = nested(anchors, written.file.dynamicAnchors(written)).get(name) ?? [written];
  if (targets.length === 1) return targets[0];
  const message = `$dynamicRef "${ref}" could mean any of ${targets.length} schemas with that $dynamicAnchor`;
  throw schema.refusal("ambiguous-ref", message, "give each of those schemas, or one around it, an $id of its own");
}
