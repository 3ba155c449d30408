/** Findings that were sent together, and how they stand as a whole. */
import type { RepairStatus } from "../context/findings.ts";
import type { Ledger } from "./ledger.ts";
import type { RepairRecord } from "./record.ts";
import { isTerminal } from "./states.ts";

export interface Batch {
  id: string;
  findingIds: string[];
  status: string;
  results: { findingId: string; status: RepairStatus }[];
}

/** What a watch answers with. */
export interface Queue {
  session: string;
  repairs: RepairRecord[];
  batches: Batch[];
  ledger_path: string;
}

function statusOf(statuses: readonly RepairStatus[]): string {
  const allAre = (wanted: RepairStatus): boolean => statuses.every((status) => status === wanted);
  const hasFailed = (status: RepairStatus): boolean => status === "failed" || status === "verification_failed";
  const isOver = (status: RepairStatus): boolean =>
    hasFailed(status) || isTerminal(status) || status === "review_ready";
  if (allAre("resolved")) return "resolved";
  if (statuses.some(hasFailed) && statuses.every(isOver)) return "completed_with_failures";
  if (statuses.includes("needs_input")) return "needs_input";
  if (allAre("review_ready")) return "review_ready";
  return allAre("queued") ? "queued" : "in_progress";
}

/** Those that an assistant can claim, oldest first. */
export function claimable(ledger: Ledger): RepairRecord[] {
  return [...ledger.records.values()].filter(({ status, before_evidence }) => status === "queued" && before_evidence);
}

/** With `only`, the batches are those of these repairs, and not all of the session's. */
export function queueOf(ledger: Ledger, repairs: RepairRecord[], only: boolean): Queue {
  const grouped = Map.groupBy(ledger.records.values(), ({ finding }) => finding.batchId);
  const wanted = new Set(repairs.map(({ finding }) => finding.batchId));
  const batches = [...grouped].filter(([id]) => !only || wanted.has(id)).map(([id, records]) => ({
    id,
    findingIds: records.map(({ finding }) => finding.id),
    status: statusOf(records.map(({ status }) => status)),
    results: records.map(({ finding, status }) => ({ findingId: finding.id, status })),
  }));
  return { session: ledger.session, repairs, batches, ledger_path: ledger.path };
}
