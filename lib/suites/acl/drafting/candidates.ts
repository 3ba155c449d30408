/** The elements that a provider has proposed, and where two sources disagree on one. */
import type { Json } from "../../../core/json.ts";
import { compareText } from "../../../core/text.ts";
import { stableId, STATE_ATTRIBUTES, TEXT_ATTRIBUTES } from "../contract/model.ts";
import type { Candidate, Proposal, ProposedVariant } from "../provider/generation.ts";

/** One element, as one source has it. */
export interface Entry extends Proposal {
  /** `<source>:<variant>:<element>`, by which a review names it. */
  id: string;
  source: string;
  variant: ProposedVariant;
}

export interface Conflict {
  id: string;
  variant_id: string;
  element_id: string;
  field: string;
  candidate_ids: string[];
  values: Json[];
  status: "unresolved" | "resolved";
  resolution?: { conflict_id: string; selected_candidate_id: string; rationale: string };
}

const FIELDS = ([...TEXT_ATTRIBUTES, ...STATE_ATTRIBUTES, "parent", "required", "severity"] as const).toSorted();

export function entriesOf(candidates: readonly Candidate[]): Entry[] {
  return candidates.flatMap(({ source_id: source, variants }) =>
    variants.flatMap((variant) =>
      variant.elements.map((one) => ({ ...one, id: `${source}:${variant.id}:${one.element.id}`, source, variant }))
    )
  );
}

/** The entries that stand for the same element of the same variant, sorted by those two ids. */
export function rivalsAmong(entries: readonly Entry[]): Entry[][] {
  const groups = Map.groupBy(entries, ({ variant, element }) => `${variant.id} ${element.id}`);
  return [...groups].sort(([a], [b]) => compareText(a, b)).map(([, rivals]) => rivals);
}

/** A source that says nothing of a field does not disagree on it. */
export function conflictsAmong(entries: readonly Entry[]): Conflict[] {
  return rivalsAmong(entries).flatMap((rivals) =>
    FIELDS.flatMap((field): Conflict[] => {
      const stating = rivals.filter(({ element }) => element[field] !== undefined);
      const values = stating.flatMap(({ element }) => element[field] ?? []);
      if (new Set(values).size < 2) return [];
      const [{ variant: { id: variant_id }, element: { id: element_id } }] = rivals;
      const id = stableId("conflict", variant_id, element_id, field);
      return [{
        id,
        variant_id,
        element_id,
        field,
        candidate_ids: stating.map((one) => one.id),
        values,
        status: "unresolved",
      }];
    })
  );
}
