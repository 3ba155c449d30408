/** Reads a `contract_review` file, and holds its choices against a draft's candidates. */
import { type Diagnostic, problem, type Source, type Span } from "../../../core/diagnostic.ts";
import { suggestion } from "../../../core/suggest.ts";
import { allowBlocks, blocksOf, onlyBlock, readLeaf } from "../syntax/blocks.ts";
import { type Conflict, type Entry, rivalsAmong } from "./candidates.ts";

export interface Review {
  reviewer: string;
  decisions: { candidate_id: string; action: "approve" | "reject"; span: Span }[];
  resolutions: { conflict_id: string; selected_candidate_id: string; rationale: string; span: Span }[];
  span: Span;
}

export function readReview(source: Source, warnings: Diagnostic[] = []): Review {
  const from = onlyBlock(source, "contract_review", { label: "none", warnings });
  allowBlocks(from, "candidate", "conflict");
  const reviewer = from.filledText("reviewer");
  from.finish();
  const decisions = blocksOf(from, "candidate", "name", 1).map((one) =>
    readLeaf(one, () => ({
      candidate_id: one.block.labels[0],
      action: one.choice("action", ["approve", "reject"], "action"),
      span: one.block,
    }))
  );
  const resolutions = blocksOf(from, "conflict", "name", 0).map((one) =>
    readLeaf(one, () => ({
      conflict_id: one.block.labels[0],
      selected_candidate_id: one.text("select"),
      rationale: one.filledText("rationale"),
      span: one.block,
    }))
  );
  return { reviewer, decisions, resolutions, span: from.block };
}

export function refuseReview(code: string, message: string, span?: Span, advice?: string): never {
  const whole = `test.agent.contract_generation.${code}`;
  throw problem(whole, `${whole}: ${message}`, { span, advice });
}

/** The entries that the review approves, in the draft's order. */
export function approvedIn(review: Review, entries: readonly Entry[]): Entry[] {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const approvals = new Map<Entry, Span>();
  for (const { candidate_id: id, action, span } of review.decisions) {
    const entry = byId.get(id) ??
      refuseReview(
        "review_invalid",
        `the draft has no candidate "${id}"${suggestion(id, byId.keys(), "it has")}`,
        span,
      );
    if (action === "reject") continue;
    const open = entry.unresolved_decision_ids?.at(0);
    if (open !== undefined) {
      const advice = "answer it in the source, and generate the draft again";
      refuseReview("decision_unresolved", `"${id}" depends on the open decision "${open}"`, span, advice);
    }
    approvals.set(entry, span);
  }
  const approved = entries.filter((entry) => approvals.has(entry));
  if (approved.length === 0) refuseReview("review_invalid", "no candidate is approved", review.span);
  for (const [first, second] of rivalsAmong(approved)) {
    if (!second) continue;
    const message = `"${first.id}" and "${second.id}" are the same element, so only one can be approved`;
    refuseReview("review_invalid", message, approvals.get(second));
  }
  return approved;
}

/** Each conflict, with the resolution that the review gives it. */
export function resolvedBy(review: Review, conflicts: readonly Conflict[], approved: readonly Entry[]): Conflict[] {
  const known = new Set(conflicts.map(({ id }) => id));
  const stray = review.resolutions.find(({ conflict_id }) => !known.has(conflict_id));
  if (stray) refuseReview("review_invalid", `the draft has no conflict "${stray.conflict_id}"`, stray.span);
  const resolutions = new Map(review.resolutions.map((one) => [one.conflict_id, one]));
  const approvedIds = new Set(approved.map(({ id }) => id));
  return conflicts.map((conflict) => {
    const { id, field, element_id, candidate_ids } = conflict;
    const advice = `add conflict "${id}" { select = "${candidate_ids[0]}" rationale = "…" }`;
    const { span, ...resolution } = resolutions.get(id) ??
      refuseReview("conflict_unresolved", `the sources differ on the ${field} of "${element_id}"`, review.span, advice);
    const selected = resolution.selected_candidate_id;
    if (!candidate_ids.includes(selected) || !approvedIds.has(selected)) {
      refuseReview("conflict_unresolved", `select must be an approved one of ${candidate_ids.join(", ")}`, span);
    }
    return { ...conflict, status: "resolved", resolution };
  });
}
