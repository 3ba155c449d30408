/** Finds the `$ref`s that lead nowhere. Loading never does this, because most runs use little of a description. */
import { collecting, type Diagnostic, distinct } from "../../core/diagnostic.ts";
import type { SpecNode } from "./node.ts";

/** Keys that hold samples or prose, where a `$ref` is either plain data or of no concern to a test. */
const NOT_WALKED = new Set(
  "example examples default const value dataValue description summary externalDocs".split(" "),
);

/** Keys that hold a map whose own keys are the author's, so that `default` there is just a name. */
const NAME_MAPS = new Set(
  ("properties patternProperties dependentSchemas schemas definitions $defs responses parameters headers " +
    "requestBodies links encoding mediaTypes").split(" "),
);

/** Values from which no broken `$ref` can be reached. Operations share their schemas, and each is walked once. */
const sound = new WeakSet<object>();

/** An error for each broken `$ref` that can be reached from `starts`, across files. */
export function brokenRefs(starts: readonly SpecNode[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const seen = new Set<object>();
  const pending = starts.map((node) => ({ node, isNameMap: false }));
  for (const { node, isNameMap } of pending) {
    const { value } = node;
    if (typeof value !== "object" || value === null || seen.has(value) || sound.has(value)) continue;
    seen.add(value);
    const target = collecting(found, () => node.referent());
    if (target) {
      pending.push({ node: target, isNameMap });
      // Following the chain to its end finds a cycle.
      collecting(found, () => node.follow());
    }
    const items = node.key === "enum" ? [] : node.items();
    for (const item of items) pending.push({ node: item, isNameMap: false });
    for (const [key, child] of node.entries()) {
      const isSkipped = !isNameMap && (NOT_WALKED.has(key) || key.startsWith("x-"));
      if (!isSkipped) pending.push({ node: child, isNameMap: !isNameMap && NAME_MAPS.has(key) });
    }
  }
  if (found.length === 0) seen.forEach((value) => sound.add(value));
  return distinct(found);
}
