// Findings as a page sends them, and sessions whose ledgers hold them, with no browser.
import { sessionFolder } from "../../lib/suites/acl/agent/store.ts";
import { Ledger } from "../../lib/suites/acl/ledger/ledger.ts";
import { makeMove } from "../../lib/suites/acl/ledger/moves.ts";

export const node = (id, more = {}) => ({ id, tag: "button", state: { visible: true }, locators: [], ...more });

export function finding(id, { nodes = [], ...more } = {}) {
  const now = new Date().toISOString();
  const viewport = { width: 800, height: 600, dpr: 1 };
  return {
    id,
    instruction: "Mend it",
    intent: "fix",
    severity: "important",
    target: { kind: "node", nodeIds: nodes.map(({ id }) => id) },
    createdAt: now,
    submittedAt: now,
    batchId: `batch-${id}`,
    pageId: "page",
    url: "http://127.0.0.1:1/cart",
    contextRevision: 1,
    status: "queued",
    context: { route: "/cart", title: "", viewport, nodes, nearbyNodes: [], facts: {}, untrusted: true },
    ...more,
  };
}

/** An active session in which each finding is queued, with its evidence. */
export function sessionWith(folder, session, ...findings) {
  const state = { schema_version: 1, session, status: "active", success_criteria: [], event_count: 0 };
  folder.write({ [`.a3s-test/agent-sessions/${session}/session.json`]: JSON.stringify(state) });
  const ledger = new Ledger(sessionFolder(folder.path, session));
  const evidence = { context: { nodes: [] }, screenshot: { path: "before.png" } };
  ledger.update(() => {
    for (const finding of findings) {
      ledger.append({ kind: "submitted", session, finding, timestamp_ms: Date.now() });
      ledger.append({ kind: "before_evidence", session, finding_id: finding.id, evidence });
    }
  });
  return ledger;
}

/** An assistant's move, under the attempt "try". */
export function move(ledger, command, findingId, more = {}, others = []) {
  const request = { command, findingId, requestId: crypto.randomUUID(), attemptId: "try", ...more };
  return makeMove(ledger, request, { others: () => others });
}

/** For `assert.throws`. */
export const refusal = (code) => ({ code: `test.session.repair_${code}` });
