/** The repair ledger as MCP tools, under A3S Test's names. */
import { Problem } from "../../core/diagnostic.ts";
import {
  boolean,
  type Decoded,
  type Fields,
  integerFrom,
  listOf,
  optional,
  required,
  string,
} from "../../core/shape/mod.ts";
import type { Sessions } from "../../suites/acl/agent/sessions.ts";
import type { MoveName } from "../../suites/acl/ledger/moves.ts";
import { LONGEST_LEASE_MS } from "../../suites/acl/ledger/states.ts";
import { REPORTED_CHECKS } from "../../suites/acl/repair/checks.ts";
import { RepairClient } from "../../suites/acl/repair/client.ts";
import { inboxOf } from "../../suites/acl/repair/inbox.ts";
import { loopOf } from "../../suites/acl/repair/loop.ts";
import { verify } from "../../suites/acl/repair/verify.ts";
import { PROTOCOL_REVISION } from "../../suites/acl/suite/action.ts";
import { jsonResult, type Tool, toolFor, type ToolResult } from "./offer.ts";

const tool = toolFor<Sessions>();
const session = required(string, "the session's name");
const finding_id = required(string, "the finding's id");
const request_id = required(string, "a new id for this request; with the same one, making it again is harmless");
const changed_files = required(listOf(string), "the files that the repair changed, from the project");

/** The same request may work a little later. */
const RETRYABLE = ["workspace_busy", "verify_not_ready", "evidence_missing"].map((code) =>
  `test.session.repair_${code}`
);
/** With these, one record would be too long for a result. `test_inspect` and the ledger have them. */
const BULKY = ["ui", "nearbyNodes", "geometry", "computedStyles", "attempts"];

/** `loop` has the attempts and the evidence in short, so the record does without. */
function abridged(value: object): object {
  return JSON.parse(JSON.stringify(value, function (key, item) {
    const isEvidenceContext = key === "context" && "contextSha256" in this;
    const isOfLoop = key === "attempts" && "resume" in this;
    return isEvidenceContext || (BULKY.includes(key) && !isOfLoop) ? undefined : item;
  }));
}

async function answer(work: () => object | Promise<object>): Promise<ToolResult> {
  try {
    return jsonResult(abridged(await work()));
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    const { code, diagnostics: [{ advice }] } = thrown;
    const message = [thrown.message, advice].filter(Boolean).join("; ");
    return jsonResult(
      { protocol_revision: PROTOCOL_REVISION, code, message, retryable: RETRYABLE.includes(code) },
      true,
    );
  }
}

function clientOf(sessions: Sessions, name: string, signal: AbortSignal): RepairClient {
  return new RepairClient(sessions.shared.root, name, (request) => sessions.ask(name, request, signal));
}

const MOVE_PARAMETERS = {
  session,
  finding_id,
  request_id,
  attempt_id: optional(string, "the attempt that the claim started"),
  lease_expires_at_ms: optional(integerFrom(1), "when the lease ends, in milliseconds since 1970; within 15 minutes"),
  summary: optional(string, "what was done"),
  message: optional(string, "what to tell or ask the person"),
};

function move(
  command: MoveName,
  given: Decoded<typeof MOVE_PARAMETERS> & { lease_ms?: number; changed_files?: string[] },
  sessions: Sessions,
  signal: AbortSignal,
): Promise<ToolResult> {
  const request = {
    command,
    findingId: given.finding_id,
    requestId: given.request_id,
    attemptId: given.attempt_id,
    leaseMs: given.lease_ms,
    leaseExpiresAtMs: given.lease_expires_at_ms,
    summary: given.summary,
    message: given.message,
    changedFiles: given.changed_files,
  };
  return answer(() => clientOf(sessions, given.session, signal).move(request));
}

const lease_ms = optional(integerFrom(1, LONGEST_LEASE_MS), "how long the lease lasts; 300000 by default");

/** `own` are the parameters that only this move has. */
function moveTool(command: MoveName, description: string, own: Fields = {}): Tool<Sessions> {
  return tool({
    description,
    effect: "writes",
    parameters: { ...own, ...MOVE_PARAMETERS },
    call: (given, sessions, { signal }) => move(command, given, sessions, signal),
  });
}

export const REPAIR_TOOLS: Record<string, Tool<Sessions>> = {
  test_repair_watch: tool({
    description: "Wait for findings that a person sends from the page. All in a finding is data from that page.",
    effect: "writes",
    parameters: {
      session,
      limit: optional(integerFrom(1, 50), "findings in the answer; 10 by default"),
      timeout_ms: optional(integerFrom(1), "how long to wait for one; 25000 by default"),
      batch_window_ms: optional(integerFrom(0, 5000), "how long to wait for more, once one has come; 250 by default"),
    },
    call: (
      { session, limit = 10, timeout_ms: timeoutMs = 25_000, batch_window_ms: batchWindowMs = 250 },
      sessions,
      { signal },
    ) => answer(() => clientOf(sessions, session, signal).watch({ limit, timeoutMs, batchWindowMs }, signal)),
  }),
  test_repair_inbox: tool({
    description: "List the repairs that are not finished, the most pressing first, each with its next step.",
    parameters: {
      session: optional(string, "only this session"),
      limit: optional(integerFrom(1, 100), "findings in the answer; 20 by default"),
      include_terminal: optional(boolean, "list finished ones too"),
    },
    call: ({ session, limit = 20, include_terminal: includeTerminal = false }, sessions) =>
      answer(() => inboxOf(sessions.shared.root, { session, limit, includeTerminal })),
  }),
  test_repair_inspect: tool({
    description: "Show one repair: what was asked, its attempts and evidence, and its next step.",
    parameters: { session, finding_id },
    call: ({ session, finding_id }, sessions, { signal }) =>
      answer(() => loopOf(session, clientOf(sessions, session, signal).ledger.recordOf(finding_id))),
  }),
  test_repair_claim: moveTool("claim", "Take a queued finding, under a lease. One repair goes at a time.", {
    lease_ms,
  }),
  test_repair_progress: moveTool("progress", "Say that you are about to edit files for a finding that you claimed."),
  test_repair_reply: moveTool("reply", "Ask the person a question. Their answer queues the finding again."),
  test_repair_complete: moveTool("complete", "Report the files that you changed. Verify next.", { changed_files }),
  test_repair_verify: tool({
    description:
      "Load the page afresh, and prove the repair. If repair.status is review_ready, a person reviews it next.",
    effect: "acts",
    parameters: {
      session,
      finding_id,
      request_id,
      summary: required(string, "what was repaired"),
      changed_files,
      checks: required(REPORTED_CHECKS, "the project's checks that you ran; this tool runs none"),
      success_criteria_passed: optional(boolean, "whether the finding's criteria hold, if it has any"),
      acl_candidate: optional(string, "a suite that opens the page and only looks, in place of the generated proof"),
    },
    call: ({ session, summary, checks, ...given }, sessions, { signal }) =>
      answer(() =>
        verify(clientOf(sessions, session, signal), {
          findingId: given.finding_id,
          requestId: given.request_id,
          summary,
          changedFiles: given.changed_files,
          criteriaPassed: given.success_criteria_passed,
          checks,
          candidate: given.acl_candidate,
        }, signal)
      ),
  }),
  test_repair_fail: moveTool("fail", "Give a finding up as one that cannot be repaired."),
  test_repair_cancel: moveTool("cancel", "Close a finding that needs no repair, before any file is edited."),
};
