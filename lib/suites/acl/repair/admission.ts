/** What a verification is asked with, and the reasons to refuse it before the browser is touched. */
import { kindOf } from "../../../core/files.ts";
import { displayPath, resolve } from "../../../core/path.ts";
import type { CheckResult } from "../ledger/entries.ts";
import { checkLease } from "../ledger/moves.ts";
import type { RepairRecord } from "../ledger/record.ts";
import { repairProblem } from "../ledger/states.ts";
import type { ProjectCheck } from "../project/checks.ts";
import { PROFILE_FILE, readProfile } from "../project/profile.ts";
import { readCandidate } from "../review/candidate.ts";
import { sliceOf } from "./slice.ts";

const MOST_CHECKS = 50;

export interface VerifyRequest {
  findingId: string;
  requestId: string;
  summary: string;
  changedFiles: string[];
  /** The assistant's own word on the finding's criteria. */
  criteriaPassed?: boolean;
  /** Checks that the assistant has run, in place of the project's. */
  checks?: CheckResult[];
  /** The profile, from the workspace. */
  config?: string;
  /** The text of a proof suite. */
  candidate?: string;
}

/** A refusal costs no attempt. */
export function checkRequest(record: RepairRecord, request: VerifyRequest): void {
  const { finding, status, change } = record;
  if (status !== "verifying") {
    const advice = status === "repairing" ? "report the change with repair-complete first" : undefined;
    throw repairProblem("transition_invalid", `"${finding.id}" is ${status}, so there is nothing to verify`, advice);
  }
  checkLease(record);
  const reported = JSON.stringify(change?.changedFiles ?? []);
  if (JSON.stringify(request.changedFiles) !== reported) {
    throw repairProblem("change_mismatch", `the changed files must be those reported, in order: ${reported}`);
  }
  if (request.criteriaPassed === undefined && (finding.successCriteria || finding.target.layout)) {
    throw repairProblem("invalid", "the finding has success criteria: say whether they passed");
  }
  if ((request.checks?.length ?? 0) > MOST_CHECKS) {
    throw repairProblem("invalid", `over ${MOST_CHECKS} checks are reported`);
  }
  if (request.candidate !== undefined) readCandidate(request.candidate, finding);
}

/** The profile's checks, unless the assistant reports its own. */
export function projectChecks(root: string, record: RepairRecord, request: VerifyRequest): ProjectCheck[] {
  if (request.checks) return [];
  const path = resolve(root, request.config ?? PROFILE_FILE);
  const checks = request.config !== undefined || kindOf(path) ? readProfile(path, []).checks : [];
  if (checks.length > 0 || sliceOf(record, request.changedFiles, checks, false).slice.scope === "focused") {
    return checks;
  }
  const message = `what else this change touches is not known, and ${displayPath(path)} has no checks to run`;
  const advice =
    "add a check to its verification block, or report those that you ran with --checks-json ('[]' for none)";
  throw repairProblem("checks_missing", message, advice);
}
