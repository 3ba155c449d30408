/** Finds the `$ref`s that lead nowhere. Loading never does this, because most runs use little of a description. */
import { collecting, type Diagnostic, distinct } from "../../core/diagnostic.ts";
import type { SpecNode } from "./node.ts";

/** Keys that hold sample data, where `$ref` is a key like any other. */
const DATA = new Set(["example", "examples", "default", "enum", "const", "value"]);

/** Keys that hold a map whose own keys are the author's, so that `default` there is just a name. */
const NAMED = new Set(
  "properties patternProperties schemas definitions $defs responses parameters headers requestBodies links".split(" "),
);

/** An error for each broken `$ref` that can be reached from `starts`, across files. */
export function brokenRefs(starts: readonly SpecNode[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const seen = new Set<unknown>();
  const pending = starts.map((node) => ({ node, named: false }));
  for (let index = 0; index < pending.length; index++) {
    const { node, named } = pending[index];
    if (typeof node.value !== "object" || node.value === null || seen.has(node.value)) continue;
    seen.add(node.value);
    const target = collecting(found, () => node.referent());
    if (target) pending.push({ node: target, named: false });
    if (target) collecting(found, () => node.follow());
    for (const item of node.items()) pending.push({ node: item, named: false });
    for (const [key, child] of node.entries()) {
      if (typeof child.value !== "object" || (!named && (DATA.has(key) || key.startsWith("x-")))) continue;
      pending.push({ node: child, named: !named && NAMED.has(key) });
    }
  }
  return distinct(found);
}
