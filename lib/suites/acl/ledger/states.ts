/** The states of a finding, the moves between them, and the rules for ids and texts. */
import { type Problem, problem } from "../../../core/diagnostic.ts";
import { isPlainName } from "../../../core/path.ts";
import { utf8 } from "../../../core/text.ts";
import type { RepairStatus } from "../context/findings.ts";

export const MOVES: Record<RepairStatus, readonly RepairStatus[]> = {
  queued: ["claimed", "needs_input", "cancelled", "failed"],
  claimed: ["repairing", "needs_input", "cancelled", "failed", "queued"],
  repairing: ["verifying", "needs_input", "failed"],
  verifying: ["review_ready", "verification_failed", "needs_input", "failed"],
  needs_input: ["queued", "cancelled", "failed"],
  verification_failed: ["queued", "cancelled", "failed"],
  reopened: ["queued", "cancelled", "failed"],
  review_ready: ["resolved", "dismissed", "reopened"],
  resolved: ["reopened"],
  dismissed: ["reopened"],
  cancelled: ["reopened"],
  failed: ["reopened"],
};

/** An assistant holds it, under a lease. */
export function isActive(status: RepairStatus): boolean {
  return status === "claimed" || status === "repairing" || status === "verifying";
}

export function isTerminal(status: RepairStatus): boolean {
  return status === "resolved" || status === "dismissed" || status === "cancelled" || status === "failed";
}

export const LEASE_MS = 300_000;
export const LONGEST_LEASE_MS = 900_000;
export const LONGEST_TEXT = 8192;

export function repairProblem(code: string, message: string, advice?: string): Problem {
  return problem(`test.session.repair_${code}`, message, { advice });
}

/** An id names a folder and stands in suggested commands, so it can be neither `..` nor like a flag. */
export function isId(text: string): boolean {
  return /^[\w.][\w.-]{0,127}$/.test(text) && isPlainName(text);
}

export function checkId(noun: string, text: string): void {
  if (isId(text)) return;
  throw repairProblem("invalid", `${noun} is 1 to 128 ASCII letters, digits, ".", "_" or "-", and no "-" comes first`);
}

export function checkText(noun: string, text: string | undefined): void {
  if (text === undefined || (text.trim() !== "" && utf8(text).length <= LONGEST_TEXT)) return;
  throw repairProblem("invalid", `${noun} must be 1 to ${LONGEST_TEXT} bytes of text`);
}

/** Whether a path is relative, and stays inside the folder that it starts from. */
export function isPlainPath(path: string): boolean {
  return path.split(/[\\/]/).every((part) => part === "." || isPlainName(part));
}
