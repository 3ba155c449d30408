/** `contract review`: makes a contract of the candidates that a person has approved, and an audit of how. */
import { type Diagnostic, problem, warning } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { readBytes } from "../../../core/files.ts";
import { checkOutput, type Output, writeOutput } from "../../../core/output.ts";
import { dirname, displayPath, resolve } from "../../../core/path.ts";
import { fileUnder } from "../contract/load.ts";
import type { Contract, ContractElement, Provenance, Variant } from "../contract/model.ts";
import { faultIn } from "../contract/rules.ts";
import { contractText } from "../contract/write.ts";
import { admitCandidates, isSame } from "./admit.ts";
import { conflictsAmong, entriesOf, type Entry } from "./candidates.ts";
import { approvedIn, refuseReview, resolvedBy, type Review } from "./choices.ts";
import { type Draft, workflowText } from "./draft.ts";

function elementOf({ element, source_spans = [] }: Entry): ContractElement {
  const citations = source_spans.map(({ source_id: provenance, quote, start, end }, at) => {
    return { id: `citation-${at + 1}`, provenance, quote, start, end };
  });
  return { ...element, citations };
}

/** `entries` are those of one variant, perhaps from several sources. */
function variantOf(entries: Entry[], { span }: Review): Variant {
  const [facts, ...others] = entries.map(({ variant: { elements: _, ...rest } }) => rest);
  if (!others.every((other) => isSame(other, facts))) {
    const message =
      `the approved candidates differ on the state, width, theme or language of the variant "${facts.id}"`;
    refuseReview("review_invalid", message, span);
  }
  const elements = entries.map(elementOf);
  const fault = faultIn(facts, elements);
  if (fault) refuseReview("review_invalid", fault.message, span, "approve it too, or reject its children");
  return { ...facts, elements };
}

function contractOf({ admission, generated }: Draft, approved: Entry[], review: Review): Contract {
  const used = new Set(approved.map(({ source }) => source));
  const provenance = admission.sources.filter(({ id }) => used.has(id)).map(({ id, kind, uri, sha256 }): Provenance => {
    return { id, kind, uri, digest: sha256, status: "reviewed", confidence: 100 };
  });
  const variants = [...Map.groupBy(approved, ({ variant }) => variant.id).values()].map((one) =>
    variantOf(one, review)
  );
  return { name: generated.name, version: generated.version, context: generated.context, provenance, variants };
}

/** A contract finds its documents from its own folder, which need not be that of the configuration. */
function misplaced({ provenance }: Contract, path: string): Diagnostic[] {
  return provenance.flatMap(({ uri, digest }) => {
    const file = fileUnder(dirname(path), uri);
    if (file && digestOf(readBytes(file)) === digest) return [];
    const message = `${displayPath(path)} will not load until its source is at ${uri}, from its folder`;
    return warning("test.contract.provenance_path_invalid", message);
  });
}

/** Writes both files, or neither if one is refused. */
export function publishReview(
  draft: Draft,
  review: Review,
  { output, audit }: { output: Output; audit: Output },
  warnings: Diagnostic[],
): Contract {
  if (resolve(output.path) === resolve(audit.path)) {
    throw problem("usage", "the contract and the audit need a file each", { kind: "usage" });
  }
  const { admission, generated } = draft;
  admitCandidates(generated.candidates, generated.context, admission);
  const entries = entriesOf(generated.candidates);
  const approved = approvedIn(review, entries);
  const conflicts = resolvedBy(review, conflictsAmong(entries), approved);
  const contract = contractOf(draft, approved, review);
  const contract_acl = contractText(contract);
  const choices = {
    reviewer: review.reviewer,
    decisions: review.decisions.map(({ candidate_id, action }) => ({ candidate_id, action })),
    conflict_resolutions: conflicts.length > 0 ? conflicts.map(({ resolution }) => resolution) : undefined,
  };
  warnings.push(...misplaced(contract, resolve(output.path)));
  checkOutput(output);
  const reviewed = { ...generated, conflicts };
  writeOutput(
    audit,
    workflowText({ stage: "reviewed", admission, generated: reviewed, review: choices, contract_acl }),
  );
  writeOutput(output, contract_acl);
  return contract;
}
