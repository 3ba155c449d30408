/** The file of a draft, which after a review becomes the audit. A digest shows whether it was edited. */
import { type Problem, problem, type Source } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { isObject, type Json, type JsonObject, numberFromText, tryParseJson } from "../../../core/json.ts";
import { displayPath } from "../../../core/path.ts";
import { anything, decodeJson, exactly, listOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { CANDIDATE, type Candidate, CONTEXT, DECISION, ELEMENT_MEMBERS } from "../provider/generation.ts";
import { type Proposal, SOURCE, SOURCE_DIGEST } from "../provider/generation.ts";
import { count, IDENTITY, TOKEN_USAGE } from "../provider/protocol.ts";
import { object, text } from "../suite/tagged.ts";

export const WORKFLOW_PROTOCOL = "a3s.test.contract-workflow/1";

const DRAFT = object("the draft", {
  protocol: exactly(WORKFLOW_PROTOCOL),
  stage: exactly("generated"),
  integrity_sha256: text,
  admission: object("the admission", {
    sources: listOf(SOURCE),
    ...{ max_cost_microusd: count, timeout_ms: count, max_sources: count, max_source_bytes: count },
    ...{ max_candidates: count, max_elements: count, max_string_bytes: count },
  }),
  generated: object("what was generated", {
    name: text,
    version: exactly(1),
    context: CONTEXT,
    provenance: listOf(SOURCE_DIGEST),
    candidates: listOf(CANDIDATE),
    conflicts: listOf(anything),
    unresolved_decisions: listOf(DECISION),
    usage: TOKEN_USAGE,
    provider: IDENTITY,
    "request_id?": text,
  }),
});
export type Draft = Infer<typeof DRAFT>;

export interface Workflow {
  stage: "generated" | "reviewed";
  admission: object;
  generated: Omit<Draft["generated"], "conflicts"> & { conflicts: object[] };
  review?: object;
  contract_acl?: string;
}

/** A3S Test writes every key of an element, and a whole coordinate as `1.0`. */
function proposalJson({ element, confidence, source_spans, design_region, unresolved_decision_ids }: Proposal): object {
  const given: Record<string, unknown> = element;
  const keys = Object.keys(ELEMENT_MEMBERS).map((key) => key.replace("?", ""));
  const asFloat = (value: unknown): unknown => Number.isInteger(value) ? numberFromText(`${value}.0`) : value;
  return {
    element: Object.fromEntries(keys.map((key) => [key, given[key] ?? null])),
    confidence,
    source_spans,
    design_region: design_region &&
      Object.fromEntries(Object.entries(design_region).map(([key, value]) => [key, asFloat(value)])),
    unresolved_decision_ids,
  };
}

function candidateJson(candidate: Candidate): object {
  const variants = candidate.variants.map((variant) => ({ ...variant, elements: variant.elements.map(proposalJson) }));
  return { ...candidate, variants };
}

function integrityOf(file: Record<string, unknown>): string {
  const { protocol, stage, admission, generated, review = null, contract_acl = null } = file;
  return digestOf(JSON.stringify({ protocol, stage, admission, generated, review, contract_acl }));
}

export function workflowText({ stage, admission, generated, review, contract_acl }: Workflow): string {
  const head = { protocol: WORKFLOW_PROTOCOL, stage };
  const written = { ...generated, candidates: generated.candidates.map(candidateJson) };
  const body = { admission, generated: written, review, contract_acl };
  return `${JSON.stringify({ ...head, integrity_sha256: integrityOf({ ...head, ...body }), ...body }, null, 2)}\n`;
}

export function readDraft({ path, text }: Source): Draft {
  const invalid = (reason: string, advice?: string): Problem =>
    problem("test.agent.contract_generation.workflow_invalid", `${displayPath(path)} ${reason}`, { advice });
  const json: Json | undefined = tryParseJson(text);
  if (!isObject(json) || json.protocol !== WORKFLOW_PROTOCOL) throw invalid(`is no draft of ${WORKFLOW_PROTOCOL}`);
  const file: JsonObject = json;
  if (file.stage !== "generated") throw invalid("is the audit of a review, not a draft");
  if (file.integrity_sha256 !== integrityOf(file)) {
    throw invalid(
      "has been edited",
      "generate it again; a review can approve and reject, and you can edit the contract",
    );
  }
  return decodeJson(DRAFT, file);
}
