/** The file of a draft, which after a review becomes the audit. A digest shows whether it was edited. */
import { type Problem, problem, type Source } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { isObject, tryParseJson } from "../../../core/json.ts";
import { displayPath } from "../../../core/path.ts";
import { anything, decodeJson, exactly, listOf } from "../../../core/shape/mod.ts";
import type { Infer } from "../../../core/shape/shape.ts";
import { CANDIDATE, CONTEXT, DECISION, SOURCE, SOURCE_DIGEST } from "../provider/generation.ts";
import { count, IDENTITY, TOKEN_USAGE } from "../provider/protocol.ts";
import { object, text } from "../suite/tagged.ts";

const WORKFLOW_PROTOCOL = "a3s.test.contract-workflow/1";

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

/** Numbers count with the digits that the file gives them. */
function integrityOf(file: Record<string, unknown>): string {
  const { protocol, stage, admission, generated, review = null, contract_acl = null } = file;
  return digestOf(JSON.stringify({ protocol, stage, admission, generated, review, contract_acl }));
}

export function workflowText({ stage, admission, generated, review, contract_acl }: Workflow): string {
  const head = { protocol: WORKFLOW_PROTOCOL, stage };
  const body = { admission, generated, review, contract_acl };
  return `${JSON.stringify({ ...head, integrity_sha256: integrityOf({ ...head, ...body }), ...body }, null, 2)}\n`;
}

export function readDraft({ path, text }: Source): Draft {
  const invalid = (reason: string, advice?: string): Problem =>
    problem("test.agent.contract_generation.workflow_invalid", `${displayPath(path)} ${reason}`, { advice });
  const file = tryParseJson(text);
  if (!isObject(file) || file.protocol !== WORKFLOW_PROTOCOL) throw invalid(`is no draft of ${WORKFLOW_PROTOCOL}`);
  if (file.stage !== "generated") throw invalid("is the audit of a review, not a draft");
  if (file.integrity_sha256 !== integrityOf(file)) {
    throw invalid(
      "has been edited",
      "generate it again; a review can approve and reject, and you can edit the contract",
    );
  }
  return decodeJson(DRAFT, file);
}
