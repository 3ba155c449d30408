/** The moves that nobody asks for: leases that have run out, findings that conflict, and a session that ends. */
import type { Finding } from "../context/findings.ts";
import type { Rect } from "../context/protocol.ts";
import type { Ledger } from "./ledger.ts";
import { isBeingVerified } from "./locks.ts";
import { hasExpired, type RepairRecord } from "./record.ts";
import { isActive } from "./states.ts";

/** Before any edit, another assistant can start afresh. After one, a person has to look at the files first. */
function release(ledger: Ledger, record: RepairRecord, why: string): void {
  if (record.status === "claimed") return ledger.move(record, { status: "queued", actor: "a3s-test", summary: why });
  const message = `${why} Files may be half edited: look at them, then reply to queue this again.`;
  ledger.move(record, { status: "needs_input", actor: "a3s-test", summary: why, message });
}

/** Like all here, only within the ledger's `update`. */
export function recoverLeases(ledger: Ledger): void {
  for (const record of ledger.records.values()) {
    // Reopening is two moves, and a process may have been killed between them.
    if (record.status === "reopened") ledger.move(record, { status: "queued", actor: "a3s-test" });
    if (!hasExpired(record, Date.now())) continue;
    if (record.status === "verifying" && isBeingVerified(ledger.folder)) continue;
    release(ledger, record, "The assistant's lease ran out.");
  }
}

export function releaseAll(ledger: Ledger): void {
  for (const record of ledger.records.values()) {
    if (isActive(record.status)) release(ledger, record, "The session ended during the repair.");
  }
}

/** Where a finding's region lies in the document. */
export function regionOf({ target: { region, regionScroll = { x: 0, y: 0 } } }: Finding): Rect | undefined {
  return region && { ...region, x: region.x + regionScroll.x, y: region.y + regionScroll.y };
}

export function overlap(a: Rect | undefined, b: Rect | undefined): boolean {
  if (!a || !b) return false;
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function declares(one: Finding, other: Finding): boolean {
  return one.relations?.some(({ findingId }) => findingId === other.id) === true;
}

/** Why two findings cannot both be repaired unasked, if so. */
function conflictOf(one: Finding, other: Finding): string | undefined {
  if (declares(one, other) || declares(other, one)) return "they were marked as conflicting";
  if (one.batchId !== other.batchId) return undefined;
  const nodeIds = new Set(one.target.nodeIds);
  if (other.target.nodeIds.some((id) => nodeIds.has(id))) return "both are about the same element";
  if (overlap(regionOf(one), regionOf(other))) return "their areas overlap";
  const file = one.context.component?.source?.file;
  if (file !== undefined && file === other.context.component?.source?.file) return "both are about the same file";
}

/** Only findings that have never moved are compared. Otherwise a person's answer would bring the same question back. */
export function settleConflicts(ledger: Ledger): void {
  const fresh = [...ledger.records.values()].filter(({ sequence }) => sequence === 0);
  for (const record of fresh) {
    for (const other of fresh) {
      const reason = other === record ? undefined : conflictOf(record.finding, other.finding);
      if (reason === undefined) continue;
      const summary = `This conflicts with ${other.finding.id}: ${reason}.`;
      const message = `${summary} Reply with what should be done.`;
      ledger.move(record, { status: "needs_input", actor: "a3s-test", summary, message });
      break;
    }
  }
}
