/** What must hold of a variant, whether a person or a provider wrote it. */
import { suggestion } from "../../../core/suggest.ts";
import type { ElementFacts, VariantFacts } from "./model.ts";

export interface Fault {
  code: string;
  message: string;
  /** The place of the element that is wrong. Missing if the variant itself is. */
  at?: number;
}

/** The place of an element that is its own ancestor. */
function cycleIn(elements: readonly ElementFacts[]): number | undefined {
  const parents = new Map(elements.map(({ id, parent }) => [id, parent]));
  const rooted = new Set<string>();
  for (const { id } of elements) {
    const line = new Set<string>();
    for (let next: string | undefined = id; next !== undefined && !rooted.has(next); next = parents.get(next)) {
      if (line.has(next)) return elements.findIndex((element) => element.id === next);
      line.add(next);
    }
    for (const member of line) rooted.add(member);
  }
}

/** The first thing that is wrong, if anything is. */
export function faultIn(
  { min_width = 0, max_width = Infinity }: VariantFacts,
  elements: readonly ElementFacts[],
): Fault | undefined {
  if (min_width > max_width) return { code: "variant_width_invalid", message: "min_width is greater than max_width" };
  const ids = new Set(elements.map(({ id }) => id));
  for (const [at, { id, test_id, component_id, role, parent }] of elements.entries()) {
    if (test_id === undefined && component_id === undefined && role === undefined) {
      return { code: "element_identity_required", at, message: `"${id}" needs a test_id, a component_id or a role` };
    }
    if (parent !== undefined && !ids.has(parent)) {
      const message = `the parent "${parent}" of "${id}" is not in this variant${suggestion(parent, ids)}`;
      return { code: "element_reference_unknown", at, message };
    }
  }
  const at = cycleIn(elements);
  if (at !== undefined) {
    return { code: "element_reference_cycle", at, message: `"${elements[at].id}" is its own ancestor` };
  }
}
