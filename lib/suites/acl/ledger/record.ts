/** What is known of one finding, which is all that its lines in the ledger add up to. */
import type { Actor, Finding, RepairStatus } from "../context/findings.ts";
import type { Baseline, Evidence, Transition, Verification } from "./entries.ts";
import { isActive } from "./states.ts";

export interface Change {
  attemptId: string;
  reportedAtMs: number;
  changedFiles: string[];
  summary: string | null;
}

export interface Reply {
  requestId: string;
  actor: Actor;
  timestampMs: number;
  message: string;
}

export interface Attempt {
  id: string;
  startedAtMs: number;
  finishedAtMs: number | null;
  status: RepairStatus;
  replies: Reply[];
  verification: Verification | null;
  beforeEvidence: Evidence | null;
  /** There is none if the page could not be loaded then. */
  baseline?: Baseline;
  change?: Change;
}

export interface RepairRecord {
  finding: Finding;
  status: RepairStatus;
  sequence: number;
  attempt_id: string | null;
  lease_expires_at_ms: number | null;
  updated_at_ms: number;
  summary: string | null;
  message: string | null;
  /** The latest, which may be an earlier attempt's. */
  verification?: Verification;
  attempts: Attempt[];
  /** All that was said of it, within attempts and between them. */
  replies: Reply[];
  before_evidence?: Evidence;
  change?: Change;
}

export function newRecord(finding: Finding, now: number): RepairRecord {
  const blank = { attempt_id: null, lease_expires_at_ms: null, summary: null, message: null };
  return { finding, status: "queued", sequence: 0, updated_at_ms: now, ...blank, attempts: [], replies: [] };
}

/** The attempt that holds the finding, or that it has just left. */
export function currentAttempt({ attempts, attempt_id }: RepairRecord): Attempt | undefined {
  return attempts.find(({ id }) => id === attempt_id);
}

export function hasExpired({ status, lease_expires_at_ms: expiry }: RepairRecord, now: number): boolean {
  return isActive(status) && (expiry === null || expiry <= now);
}

function applyToAttempt(attempt: Attempt, event: Transition): void {
  const { timestamp_ms: now, changed_files: changedFiles, summary } = event;
  if (changedFiles) attempt.change = { attemptId: attempt.id, reportedAtMs: now, changedFiles, summary };
  if (event.verification) attempt.verification = event.verification;
  if (!isActive(event.status)) attempt.finishedAtMs ??= now;
  // An attempt keeps how it ended, when the finding goes on to another.
  const isRequeued = event.status === "queued" || event.status === "reopened";
  if (!isRequeued || isActive(attempt.status)) attempt.status = event.status;
}

export function applyTransition(record: RepairRecord, event: Transition): void {
  const { status, sequence, attempt_id, lease_expires_at_ms, timestamp_ms: now, summary, message } = event;
  if (status === "claimed" && attempt_id !== null) {
    const beforeEvidence = record.before_evidence ?? null;
    const blank = { finishedAtMs: null, replies: [], verification: null };
    record.attempts.push({
      id: attempt_id,
      startedAtMs: now,
      status,
      ...blank,
      beforeEvidence,
      baseline: event.baseline,
    });
  }
  const attempt = record.attempts.find(({ id }) => id === (attempt_id ?? record.attempt_id));
  if (attempt) applyToAttempt(attempt, event);
  if (message !== null) {
    const reply = { requestId: event.request_id, actor: event.actor, timestampMs: now, message };
    record.replies.push(reply);
    attempt?.replies.push(reply);
  }
  Object.assign(record, { status, sequence, attempt_id, lease_expires_at_ms, updated_at_ms: now, summary, message });
  record.finding.status = status;
  record.verification = event.verification ?? record.verification;
  record.change = status === "queued" ? undefined : attempt?.change;
  if (status === "queued") record.before_evidence = undefined;
}
