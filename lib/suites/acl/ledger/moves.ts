/** What an assistant does to a finding. Each request has an id, so that making it again is harmless. */
import { shortDigest } from "../../../core/digest.ts";
import { sortedJson } from "../../../core/json.ts";
import type { Baseline } from "./entries.ts";
import type { Ledger } from "./ledger.ts";
import { hasExpired, type RepairRecord } from "./record.ts";
import { checkId, checkText, isActive, isPlainPath, LEASE_MS, LONGEST_LEASE_MS, repairProblem } from "./states.ts";
import { recoverLeases } from "./upkeep.ts";

/** Each command, with the state that it leads to. */
export const COMMANDS = {
  claim: "claimed",
  progress: "repairing",
  reply: "needs_input",
  complete: "verifying",
  fail: "failed",
  cancel: "cancelled",
} as const;
export type MoveName = keyof typeof COMMANDS;

const MOST_FILES = 200;

export interface MoveRequest {
  command: MoveName;
  findingId: string;
  requestId: string;
  attemptId?: string;
  leaseMs?: number;
  leaseExpiresAtMs?: number;
  summary?: string;
  message?: string;
  changedFiles?: string[];
}

export function requestDigest(request: object): string {
  return shortDigest(sortedJson(JSON.parse(JSON.stringify(request))));
}

/** The finding as it is now, if this very request was made before. */
export function repeated(ledger: Ledger, request: { requestId: string }): RepairRecord | undefined {
  const earlier = ledger.requests.get(request.requestId);
  if (!earlier) return undefined;
  if (earlier.request_digest !== requestDigest(request)) {
    const message = `the request id "${request.requestId}" was already used, for another request`;
    throw repairProblem("idempotency_conflict", message, "give each request an id of its own");
  }
  const record = ledger.recordOf(earlier.finding_id);
  // The record would hand this caller the attempt of another assistant.
  if (isActive(record.status) && record.attempt_id !== earlier.attempt_id) {
    throw repairProblem("attempt_invalid", `another attempt has taken over "${earlier.finding_id}" since this request`);
  }
  return record;
}

export function checkChangedFiles(files: readonly string[]): void {
  if (files.length > MOST_FILES) throw repairProblem("change_invalid", `at most ${MOST_FILES} files can be reported`);
  const bad = files.find((file) => !isPlainPath(file));
  if (bad === undefined) return;
  throw repairProblem("change_invalid", `${JSON.stringify(bad)} must be a path from the project, without ".."`);
}

export function checkLease(record: RepairRecord): void {
  if (!hasExpired(record, Date.now())) return;
  const advice = "stop editing; aat acl agent repair-inbox says what comes next";
  throw repairProblem("lease_expired", `the lease on "${record.finding.id}" has run out`, advice);
}

function expiryOf({ command, leaseMs, leaseExpiresAtMs }: MoveRequest): number | undefined {
  const now = Date.now();
  const expiry = leaseExpiresAtMs ?? (command === "claim" ? now + (leaseMs ?? LEASE_MS) : undefined);
  if (leaseMs !== undefined && (command !== "claim" || leaseExpiresAtMs !== undefined)) {
    throw repairProblem("lease_invalid", "a lease's length is for a claim, and in place of a time at which it ends");
  }
  if (expiry === undefined || (expiry > now && expiry <= now + LONGEST_LEASE_MS)) return expiry;
  const code = command === "claim" ? "claim_invalid" : "lease_invalid";
  throw repairProblem(code, `a lease must end in the future, within ${LONGEST_LEASE_MS / 60_000} minutes`);
}

/** Two repairs at once would edit the same files, and each would be verified with the other's edits. */
function checkSlotIsFree(ledger: Ledger, others: readonly Ledger[]): void {
  for (const other of others) other.update(() => recoverLeases(other), ledger);
  for (const { session, records } of [ledger, ...others]) {
    const busy = records.values().find(({ status }) => isActive(status));
    if (!busy) continue;
    const message = `"${busy.finding.id}" of the session "${session}" is ${busy.status}; one repair goes at a time`;
    throw repairProblem("workspace_busy", message, "claim again once that one is verified, or its lease has run out");
  }
}

/** Gives the id of the attempt that the claim starts. */
function checkClaim(ledger: Ledger, record: RepairRecord, request: MoveRequest, others: () => Ledger[]): string {
  const { findingId, attemptId = `attempt-${request.requestId}` } = request;
  if (request.attemptId !== undefined) checkId("an attempt's id", attemptId);
  recoverLeases(ledger);
  if (record.status !== "queued") {
    throw repairProblem("transition_invalid", `"${findingId}" is ${record.status}; only a queued finding is claimed`);
  }
  checkSlotIsFree(ledger, others());
  if (!record.before_evidence) {
    const advice = "run aat acl agent repair-watch, which captures it";
    throw repairProblem("evidence_missing", `the page has not been captured for "${findingId}" yet`, advice);
  }
  if (record.attempts.some(({ id }) => id === attemptId)) {
    throw repairProblem("attempt_invalid", `"${findingId}" has had an attempt "${attemptId}" already`);
  }
  return attemptId;
}

function checkMove({ command, requestId, summary, message, changedFiles = [] }: MoveRequest): void {
  checkId("a request's id", requestId);
  checkText("a summary", summary);
  checkText("a message", message);
  checkChangedFiles(changedFiles);
  if (command === "reply" && message === undefined && summary === undefined) {
    throw repairProblem("invalid", "a reply needs a message, with the question for the person");
  }
}

/** With no attempt named, anybody may move a finding that nobody holds. */
function checkHolder(record: RepairRecord, { findingId, attemptId }: MoveRequest): void {
  const isNeeded = isActive(record.status) || attemptId !== undefined;
  if (isNeeded && attemptId !== record.attempt_id) {
    const message = `"${findingId}" is ${record.status}, and this request is not from the attempt that holds it`;
    throw repairProblem("attempt_invalid", message, "give the attempt id that your claim returned");
  }
  checkLease(record);
}

/** What a claim needs from outside the ledger. */
export interface Surroundings {
  /** The ledgers of the workspace's other open sessions. */
  others(): Ledger[];
  baseline?: Baseline;
}

export function makeMove(ledger: Ledger, request: MoveRequest, { others, baseline }: Surroundings): RepairRecord {
  const { command, findingId, requestId, summary, message, changedFiles = [] } = request;
  checkMove(request);
  return ledger.update(() => {
    const earlier = repeated(ledger, request);
    if (earlier) return earlier;
    const record = ledger.recordOf(findingId);
    const expiry = expiryOf(request);
    if (command !== "claim") checkHolder(record, request);
    ledger.move(record, {
      status: COMMANDS[command],
      actor: "agent",
      request_id: requestId,
      request_digest: requestDigest(request),
      attempt_id: command === "claim" ? checkClaim(ledger, record, request, others) : undefined,
      lease_expires_at_ms: expiry,
      summary,
      message,
      changed_files: command === "complete" ? changedFiles : undefined,
      baseline,
    });
    return record;
  });
}
