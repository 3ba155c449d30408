/** The protocol of a provider that drafts contracts from documents. */
import { integerFrom, listOf, oneOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { MODES, SEVERITIES, THEMES } from "../contract/model.ts";
import { object, text } from "../suite/tagged.ts";
import { count, IDENTITY, percent, type Protocol, RECT, TERMS, TOKEN_USAGE, truth } from "./protocol.ts";

const positive = integerFrom(1);
const kind = oneOf(["prd", "design"]);

export const CONTEXT = object("the context", { mode: oneOf(MODES), audience: listOf(text), primary_outcome: text });

export const SOURCE = object("a source", {
  id: text,
  kind,
  uri: text,
  path: text,
  sha256: text,
  "media_type?": text,
  "width?": positive,
  "height?": positive,
});
export type DraftSource = Infer<typeof SOURCE>;

export const SOURCE_DIGEST = object("a source's digest", { source_id: text, kind, uri: text, sha256: text });

const spans = listOf(object("a span", { source_id: text, quote: text, start: count, end: count }));

export const DECISION = object("a decision", {
  id: text,
  question: text,
  status: oneOf(["unresolved"]),
  "source_spans?": spans,
});
export type Decision = Infer<typeof DECISION>;

const ELEMENT_MEMBERS = {
  id: text,
  ...{ "test_id?": text, "component_id?": text, "role?": text, "name?": text, "description?": text },
  required: truth,
  ...{ "visible?": truth, "enabled?": truth, "checked?": truth, "selected?": truth, "expanded?": truth },
  ...{ "readonly?": truth, "form_required?": truth, "invalid?": truth, "parent?": text },
  severity: oneOf(SEVERITIES),
};

const proposal = object("a candidate element", {
  element: object("an element", ELEMENT_MEMBERS),
  confidence: percent,
  "source_spans?": spans,
  "design_region?": object("a region", {
    source_id: text,
    coordinate_space: oneOf(["image_pixels", "normalized"]),
    ...RECT,
    "parent_candidate_id?": text,
  }),
  "unresolved_decision_ids?": listOf(text),
});
export type Proposal = Infer<typeof proposal>;

const variant = object("a variant", {
  id: text,
  state: text,
  "min_width?": positive,
  "max_width?": positive,
  "theme?": oneOf(THEMES),
  "language?": text,
  elements: listOf(proposal),
});
export type ProposedVariant = Infer<typeof variant>;

/** All that the provider proposes on the strength of one source. */
export const CANDIDATE = object("a candidate", {
  source_id: text,
  context: CONTEXT,
  variants: listOf(variant),
  "unresolved_decisions?": listOf(DECISION),
});
export type Candidate = Infer<typeof CANDIDATE>;

const response = object("the response", {
  identity: IDENTITY,
  source_digests: listOf(SOURCE_DIGEST),
  candidates: listOf(CANDIDATE),
  usage: TOKEN_USAGE,
  "request_id?": text,
});

export const GENERATION: Protocol<Infer<typeof response>> = {
  id: "a3s.test.contract-generation-provider/1",
  family: "contract_generation",
  authority: "candidate_only",
  request: object("the request", { contract_name: text, context: CONTEXT, sources: listOf(SOURCE), ...TERMS }),
  response,
};
