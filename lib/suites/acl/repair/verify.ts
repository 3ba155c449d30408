/** Verifies a repair: the page afresh, the project's checks and the proof suite, and then one line in the ledger. */
import { counted, shorten } from "../../../core/text.ts";
import type { Evidence, Verification } from "../ledger/entries.ts";
import { tryLockVerification } from "../ledger/locks.ts";
import { checkChangedFiles, repeated, requestDigest } from "../ledger/moves.ts";
import { currentAttempt, type RepairRecord } from "../ledger/record.ts";
import { checkId, checkText, repairProblem } from "../ledger/states.ts";
import { checkRequest, projectChecks, type VerifyRequest } from "./admission.ts";
import { environmentRedactor, runCheck } from "./checks.ts";
import type { RepairClient, RepairReply } from "./client.ts";
import { sliceOf } from "./slice.ts";

/** An error that an earlier attempt brought in was there when this one started, and is new all the same. */
function newErrors(record: RepairRecord, before: Evidence, after: Evidence): Evidence["errors"] {
  const broughtIn = record.attempts.flatMap(({ verification }) => verification?.newErrors ?? []);
  const baseline = currentAttempt(record)?.baseline;
  const among = (kind: "console" | "page"): string[] => {
    const known = [...before.errors[kind], ...baseline?.errors[kind] ?? []];
    return after.errors[kind].filter((error) => !known.includes(error) || broughtIn.includes(error));
  };
  return { console: among("console"), page: among("page") };
}

/** Why a verification fails, in words for the person and the assistant. */
function faultsOf(found: Omit<Verification, "passed" | "summary">): string[] {
  const { targetFound, successCriteriaPassed, newErrors, checks, aclProof } = found;
  const failed = checks.filter(({ status }) => status === "failed");
  const faults = [
    !targetFound && "the marked element is not on the page",
    successCriteriaPassed === false && "the success criteria are not met",
    newErrors.length > 0 && `the page has ${counted(newErrors.length, "new error")}: ${newErrors[0]}`,
    ...failed.map(({ command }) => `the check ${command} failed`),
    aclProof?.passed === false && `the proof failed at ${aclProof.summary}`,
  ].filter((fault) => fault !== false);
  return faults.length === 0 && !aclProof ? ["no proof was run"] : faults;
}

async function gather(
  client: RepairClient,
  record: RepairRecord,
  request: VerifyRequest,
  signal: AbortSignal,
): Promise<Omit<Verification, "passed" | "summary">> {
  const { findingId, changedFiles, criteriaPassed = null, candidate } = request;
  const available = projectChecks(client.root, record, request);
  const checks = environmentRedactor().record([...request.checks ?? []]);
  const isLost = criteriaPassed === false || checks.some(({ status }) => status === "failed");
  const { examined } = await client.ask({
    kind: "review",
    job: "examine",
    examination: { findingId, candidate, isLost },
  });
  const { attempt_id: attemptId, before_evidence: before } = record;
  if (!examined || !before || attemptId === null) {
    throw repairProblem("evidence_missing", "there is no evidence to compare");
  }
  const errors = newErrors(record, before, examined.after);
  const allErrors = [...errors.page, ...errors.console];
  const { slice, selected } = sliceOf(record, changedFiles, available, allErrors.length > 0);
  for (const check of selected) checks.push(await runCheck(check, signal));
  return {
    findingId,
    attemptId,
    beforeRevision: before.contextRevision,
    afterRevision: examined.after.contextRevision,
    targetFound: examined.targetFound,
    successCriteriaPassed: criteriaPassed,
    newConsoleErrors: errors.console.length,
    newPageErrors: errors.page.length,
    newErrors: allErrors,
    changedFiles,
    checks,
    aclCandidate: examined.candidate,
    aclProof: examined.proof,
    beforeEvidence: before,
    afterEvidence: examined.after,
    verificationSlice: slice,
  };
}

/** Killed before its one line is written, it has changed nothing, and the same request can be made again. */
async function verifyOnce(client: RepairClient, request: VerifyRequest, signal: AbortSignal): Promise<RepairRecord> {
  const { ledger } = client;
  const { findingId, requestId } = request;
  const summary = environmentRedactor().text(request.summary);
  client.checkActive();
  using _running = ledger.update(() => {
    checkRequest(ledger.recordOf(findingId), request);
    const lock = tryLockVerification(ledger.folder);
    if (lock) return lock;
    throw repairProblem("workspace_busy", `"${findingId}" is being verified by another command`);
  });
  const record = ledger.recordOf(findingId);
  const { sequence } = record;
  const found = await gather(client, record, request, signal);
  const faults = faultsOf(found);
  const passed = faults.length === 0;
  signal.throwIfAborted();
  ledger.update(() => {
    if (record.sequence !== sequence || ledger.requests.has(requestId)) {
      throw repairProblem("state_changed", `"${findingId}" moved on while it was verified, and is ${record.status}`);
    }
    ledger.move(record, {
      status: passed ? "review_ready" : "verification_failed",
      actor: "a3s-test",
      request_id: requestId,
      request_digest: requestDigest(request),
      summary,
      message: shorten(passed ? `Verified. ${summary}` : `Verification failed: ${faults.join("; ")}.`, 2000),
      verification: { ...found, passed, summary },
    });
  });
  return record;
}

export async function verify(client: RepairClient, request: VerifyRequest, signal: AbortSignal): Promise<RepairReply> {
  const { ledger, state } = client;
  checkId("a request's id", request.requestId);
  checkText("a summary", request.summary);
  checkChangedFiles(request.changedFiles);
  const record = repeated(ledger, request) ?? await verifyOnce(client, request, signal);
  ledger.update(() => {
    const isThisPass = record.status === "review_ready" &&
      ledger.requests.get(request.requestId)?.sequence === record.sequence;
    if (!state.auto_resolve_repairs || !isThisPass) return;
    ledger.move(record, { status: "resolved", actor: "a3s-test", summary: "Verified, and resolved without review." });
  });
  return await client.concluded(record);
}
