/** Holds a provider's candidates to their sources: nothing gets into a draft that a source does not bear out. */
import { type Json, mapStrings, sortedJson } from "../../../core/json.ts";
import { compareText, shorten } from "../../../core/text.ts";
import { type Context, isQuotedFrom } from "../contract/model.ts";
import { faultIn } from "../contract/rules.ts";
import { fitsIn, wrongAnswer } from "../provider/answer.ts";
import { type Candidate, type Decision, type DraftSource, GENERATION, type Proposal } from "../provider/generation.ts";
import { liesWithin, WHOLE } from "../provider/protocol.ts";
import { isId } from "../syntax/blocks.ts";
import { entriesOf } from "./candidates.ts";
import { type Admission, openSources } from "./config.ts";

/** A source with its bytes. */
type Opened = DraftSource & { bytes: Uint8Array };

function refuse(fault: string): never {
  throw wrongAnswer(GENERATION, fault);
}

function quoted(text: string): string {
  return shorten(JSON.stringify(text), 80);
}

export function isSame(a: object, b: object): boolean {
  return sortedJson(a as Json) === sortedJson(b as Json);
}

function admitIds(noun: string, ids: readonly string[]): void {
  const seen = new Set<string>();
  for (const id of ids) {
    if (!isId(id)) refuse(`${quoted(id)} is no id for ${noun}`);
    if (seen.has(id)) refuse(`${quoted(id)} is the id of ${noun} twice`);
    seen.add(id);
  }
}

function admitSpans(owner: string, spans: Proposal["source_spans"], source: Opened): void {
  for (const span of spans ?? []) {
    if (source.kind === "prd" && span.source_id === source.id && isQuotedFrom(source.bytes, span)) continue;
    refuse(
      `"${owner}" quotes ${quoted(span.quote)}, which is not bytes ${span.start} to ${span.end} of "${source.id}"`,
    );
  }
}

function admitEvidence({ element, source_spans, design_region: region }: Proposal, source: Opened): void {
  const { id } = element;
  admitSpans(id, source_spans, source);
  if (source.kind === "prd") {
    if (region || !source_spans?.length) refuse(`"${id}" comes from a PRD, so it needs a quote and has no region`);
    return;
  }
  if (region?.source_id !== source.id) refuse(`"${id}" comes from a design, so it needs a region of "${source.id}"`);
  const { width = 0, height = 0 } = source;
  if (!liesWithin(region, region.coordinate_space === "normalized" ? WHOLE : { width, height })) {
    refuse(`the region of "${id}" is not inside the image`);
  }
  if (region.parent_candidate_id !== undefined && region.parent_candidate_id !== element.parent) {
    refuse(`"${id}" and its region name different parents`);
  }
}

function admitCandidate({ variants, unresolved_decisions: decisions = [] }: Candidate, source: Opened): void {
  if (variants.length === 0) refuse(`the candidate for "${source.id}" has no variant`);
  admitIds("a variant", variants.map(({ id }) => id));
  admitIds("a decision", decisions.map(({ id }) => id));
  for (const { id, source_spans } of decisions) admitSpans(id, source_spans, source);
  const decisionIds = new Set(decisions.map(({ id }) => id));
  for (const variant of variants) {
    const elements = variant.elements.map(({ element }) => element);
    if (elements.length === 0) refuse(`the variant "${variant.id}" has no element`);
    admitIds("an element", elements.map(({ id }) => id));
    const fault = faultIn(variant, elements);
    if (fault) refuse(`in the variant "${variant.id}", ${fault.message}`);
    for (const proposal of variant.elements) {
      admitEvidence(proposal, source);
      const unknown = proposal.unresolved_decision_ids?.find((id) => !decisionIds.has(id));
      if (unknown !== undefined) {
        refuse(`"${proposal.element.id}" depends on a decision ${quoted(unknown)} that is not there`);
      }
    }
  }
}

/** Each open question once, sorted by id. */
export function decisionsOf(candidates: readonly Candidate[]): Decision[] {
  const byId = new Map<string, Decision>();
  for (const decision of candidates.flatMap(({ unresolved_decisions = [] }) => unresolved_decisions)) {
    if (!isSame(byId.get(decision.id) ?? decision, decision)) {
      refuse(`two different decisions are called "${decision.id}"`);
    }
    byId.set(decision.id, decision);
  }
  return [...byId.values()].sort((a, b) => compareText(a.id, b.id));
}

/** It reads the sources again, and throws if they have changed. */
export function admitCandidates(candidates: Candidate[], context: Context, admission: Admission): void {
  const { sources, max_candidates, max_elements, max_string_bytes } = admission;
  const documents = openSources(admission);
  const entries = entriesOf(candidates);
  if (candidates.length === 0) refuse("it has no candidate");
  if (candidates.length > max_candidates) refuse(`it has more than max_candidates (${max_candidates})`);
  if (entries.length > max_elements) refuse(`it has more than max_elements (${max_elements})`);
  mapStrings(candidates as Json, (text) => {
    return fitsIn(text, max_string_bytes)
      ? text
      : refuse(`a text is blank, or over max_string_bytes (${max_string_bytes})`);
  });
  for (const candidate of candidates) {
    const source = sources.find(({ id }) => id === candidate.source_id);
    const bytes = documents.get(candidate.source_id);
    if (!source || !bytes) refuse(`there is no source ${quoted(candidate.source_id)}`);
    if (!isSame(candidate.context, context)) refuse(`the candidate for "${source.id}" has another context`);
    admitCandidate(candidate, { ...source, bytes });
  }
  if (new Set(entries.map(({ id }) => id)).size < entries.length) refuse("one source has the same element twice");
}
