/** The repairs of a workspace, the most pressing first. It needs no browser. */
import { compareText } from "../../../core/text.ts";
import { listStates, readState, sessionFolder } from "../agent/store.ts";
import type { RepairStatus } from "../context/findings.ts";
import { Ledger } from "../ledger/ledger.ts";
import { hasExpired, type RepairRecord } from "../ledger/record.ts";
import { isActive, isTerminal } from "../ledger/states.ts";
import { headOf, type Resume, resumeOf } from "./loop.ts";

export interface InboxOptions {
  session?: string;
  limit: number;
  includeTerminal: boolean;
}

const FOR_A_PERSON: readonly RepairStatus[] = ["needs_input", "review_ready", "verification_failed"];
const TERMINAL_RANK = 5;

function rankOf(record: RepairRecord, now: number): number {
  const { status } = record;
  if (isActive(status)) return hasExpired(record, now) ? 0 : 1;
  if (status === "queued") return 2;
  if (FOR_A_PERSON.includes(status)) return 3;
  return isTerminal(status) ? TERMINAL_RANK : 4;
}

function reconciling(session: string): Resume {
  return {
    action: "reconcile_lease",
    actor: "a3s-test",
    mcp_tool: "test_repair_watch",
    cli_command: `aat acl agent repair-watch --session ${session} --limit 1 --timeout-ms 1 --batch-window-ms 0 --json`,
    requires_active_session: true,
    reason: "The lease has run out, and a watch recovers it.",
  };
}

function itemOf(session: string, record: RepairRecord, now: number) {
  const isExpired = hasExpired(record, now);
  return {
    ...headOf(session, record),
    lease_state: isExpired ? "expired" : isActive(record.status) ? "active" : "none",
    next: isExpired ? reconciling(session) : resumeOf(session, record),
  };
}

export function inboxOf(root: string, { session, limit, includeTerminal }: InboxOptions) {
  const now = Date.now();
  const states = session === undefined ? listStates(root) : [readState(root, session)];
  const found = states.flatMap((state) =>
    [...new Ledger(sessionFolder(root, state.session)).records.values()]
      .filter(({ status }) => includeTerminal || !isTerminal(status))
      .map((record) => ({ rank: rankOf(record, now), item: itemOf(state.session, record, now) }))
  );
  found.sort(({ rank, item: a }, { rank: otherRank, item: b }) =>
    rank - otherRank || (rank === TERMINAL_RANK ? -1 : 1) * (a.updated_at_ms - b.updated_at_ms) ||
    compareText(a.session, b.session) || compareText(a.finding_id, b.finding_id)
  );
  return {
    protocol: "a3s.test.repair-inbox/1",
    scope: session === undefined ? "workspace" : "session",
    session: session ?? null,
    include_terminal: includeTerminal,
    sessions_scanned: states.length,
    total: found.length,
    truncated: found.length > limit,
    items: found.slice(0, limit).map(({ item }) => item),
  };
}
