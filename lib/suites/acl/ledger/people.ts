/** What a person does in the overlay: reply, accept, dismiss and reopen. */
import type { HumanAction, RepairStatus } from "../context/findings.ts";
import type { Ledger } from "./ledger.ts";
import { checkId, checkText, isTerminal, repairProblem } from "./states.ts";

/** The states that an action leads through. It has none where it makes no sense. */
function pathOf({ action, message }: HumanAction, from: RepairStatus): RepairStatus[] {
  if (action === "reply") return from === "needs_input" && message !== undefined ? ["queued"] : [];
  if (action !== "reopen") return from === "review_ready" ? [action === "accept" ? "resolved" : "dismissed"] : [];
  if (from === "verification_failed") return ["queued"];
  return from === "review_ready" || isTerminal(from) ? ["reopened", "queued"] : [];
}

/** Only within the ledger's `update`. An action that was applied before is passed over. */
export function applyHumanAction(ledger: Ledger, action: HumanAction): void {
  const { requestId, findingId, message, timestamp } = action;
  if (ledger.requests.has(requestId)) return;
  checkId("a request's id", requestId);
  checkText("a reply", message);
  const record = ledger.recordOf(findingId);
  const [status, following] = pathOf(action, record.status);
  // A page offers a refused action again after each reload. By then it would accept a repair that nobody has seen.
  const isStale = !(Date.parse(timestamp) >= record.updated_at_ms);
  if (status === undefined || isStale) {
    throw repairProblem("human_action_invalid", `"${action.action}" does not fit "${findingId}", now ${record.status}`);
  }
  ledger.move(record, { status, actor: "human", request_id: requestId, message });
  if (following) ledger.move(record, { status: following, actor: "human" });
}
