/** Where a repair stands and what comes next, from the ledger alone. */
import type { Actor, RepairStatus } from "../context/findings.ts";
import type { Evidence, Verification } from "../ledger/entries.ts";
import { hasExpired, type RepairRecord } from "../ledger/record.ts";
import { isId, isTerminal } from "../ledger/states.ts";

const MOST_MAPPINGS = 200;

export interface Resume {
  action: string;
  actor: Actor | null;
  mcp_tool: string | null;
  /** It holds only ids and placeholders, never text from a page. */
  cli_command: string | null;
  requires_active_session: boolean;
  reason: string;
}

/** The steps that are an assistant's. */
const STEPS: Partial<Record<RepairStatus, { action: string; command: string; flags?: string; reason: string }>> = {
  queued: { action: "claim", command: "claim", reason: "It waits for an assistant." },
  claimed: { action: "start_editing", command: "progress", reason: "Say so before you edit any file." },
  repairing: {
    action: "report_change",
    command: "complete",
    flags: "--changed-file <path>",
    reason: "Edit the source, then report the files that changed.",
  },
  verifying: {
    action: "verify",
    command: "verify",
    flags: "--changed-file <path> --success-criteria-passed <true|false> --summary <text>",
    reason: "Verify it, with the files that were reported.",
  },
};

/** Those that are a person's, in the overlay. */
const WAITS: Partial<Record<RepairStatus, { action: string; reason: string }>> = {
  needs_input: { action: "await_input", reason: "A person has to reply." },
  review_ready: { action: "await_review", reason: "A person has to accept, dismiss or reopen it." },
  verification_failed: { action: "reopen_or_stop", reason: "Verification failed, and a person may reopen it." },
};

export function resumeOf(session: string, record: RepairRecord): Resume {
  const { finding: { id }, status, attempt_id: attempt } = record;
  const inspect = `aat acl agent repair-inspect ${id} --session ${session} --json`;
  const idle = { mcp_tool: null, cli_command: inspect, requires_active_session: false };
  const step = STEPS[status];
  const wait = WAITS[status];
  if (hasExpired(record, Date.now())) {
    const reason = "The lease has run out; aat acl agent repair-inbox says how to recover it.";
    return { action: "inspect_only", actor: null, ...idle, reason };
  }
  if (wait) return { ...wait, actor: "human", ...idle };
  if (isTerminal(status)) {
    return { action: "complete", actor: null, ...idle, cli_command: null, reason: `It is ${status}.` };
  }
  if (!step) return { action: "inspect_only", actor: null, ...idle, reason: "It is about to be queued again." };
  const attemptFlag = attempt !== null && status !== "verifying" && `--attempt-id ${isId(attempt) ? attempt : "<id>"}`;
  const words = [`aat acl agent repair-${step.command} ${id} --session ${session} --request-id <id>`, attemptFlag];
  return {
    action: step.action,
    actor: "agent",
    mcp_tool: `test_repair_${step.command}`,
    cli_command: [...words, step.flags, "--json"].filter(Boolean).join(" "),
    requires_active_session: true,
    reason: step.reason,
  };
}

/** What an inbox's item and a loop both start with. */
export function headOf(session: string, record: RepairRecord) {
  const { finding, sequence, status, updated_at_ms, attempt_id, lease_expires_at_ms, summary, message } = record;
  const ids = { session, finding_id: finding.id, batch_id: finding.batchId };
  const { instruction, successCriteria = null, intent: kind, severity } = finding;
  const intent = { instruction, success_criteria: successCriteria, kind, severity };
  return { ...ids, sequence, status, updated_at_ms, attempt_id, lease_expires_at_ms, summary, message, intent };
}

/** Only the object's own keys change. */
function snakeCased(object: object): Record<string, unknown> {
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [snake(key), value]));
}

function briefEvidence(evidence: Evidence | null | undefined): object | null {
  return evidence ? snakeCased({ ...evidence, context: undefined }) : null;
}

function briefVerification(verification: Verification | null | undefined): object | null {
  if (!verification) return null;
  const { aclCandidate: _candidate, aclProof: _proof, beforeEvidence, afterEvidence, ...rest } = verification;
  return snakeCased({
    ...rest,
    beforeEvidence: briefEvidence(beforeEvidence),
    afterEvidence: briefEvidence(afterEvidence),
  });
}

function promotionOf(verification: Verification | null | undefined): object {
  const candidate = verification?.aclCandidate ?? null;
  const proof = verification?.aclProof ?? null;
  if (proof) return { status: proof.passed ? "proof_passed" : "proof_failed", candidate, proof };
  return { status: candidate === null ? "not_generated" : "candidate_generated", candidate, proof };
}

function sourceMappingOf({ finding: { context } }: RepairRecord): object {
  const mapped = context.nodes.filter(({ sourceMapping }) => sourceMapping !== undefined);
  const sound = mapped.filter(({ sourceMapping }) => Array.isArray(sourceMapping?.candidates));
  return {
    component_source: context.component?.source ?? null,
    targets: sound.slice(0, MOST_MAPPINGS).map(({ id, sourceMapping }) => ({ node_id: id, mapping: sourceMapping })),
    truncated: sound.length > MOST_MAPPINGS,
    malformed: sound.length < mapped.length,
  };
}

export function loopOf(session: string, record: RepairRecord) {
  const { finding, before_evidence, change, verification, attempts } = record;
  const head = headOf(session, record);
  return {
    protocol: "a3s.test.repair-loop-record/1",
    ...head,
    intent: {
      ...head.intent,
      target: finding.target,
      design_reference: finding.designReference ?? null,
      page_id: finding.pageId,
      url: finding.url,
      context_revision: finding.contextRevision,
      created_at: finding.createdAt,
      submitted_at: finding.submittedAt,
    },
    source_mapping: sourceMappingOf(record),
    before_evidence: briefEvidence(before_evidence),
    change: change ? snakeCased(change) : null,
    verification: briefVerification(verification),
    acl_promotion: promotionOf(verification),
    replies: record.replies,
    attempts: attempts.map((attempt) => ({
      ...snakeCased({ ...attempt, baseline: undefined }),
      before_evidence: briefEvidence(attempt.beforeEvidence),
      change: attempt.change ? snakeCased(attempt.change) : null,
      verification: briefVerification(attempt.verification),
      acl_promotion: promotionOf(attempt.verification),
    })),
    resume: resumeOf(session, record),
  };
}
