/** What the `aat acl agent repair-…` commands print with `--json`. What comes from a page is left open. */
import {
  anyObject,
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  object,
  orNull,
  string,
} from "../../core/shape/mod.ts";
import { MOVES } from "../../suites/acl/ledger/states.ts";
import { texts } from "./parts.ts";

const status = exactly(...Object.keys(MOVES));
const standing: Keys = {
  status,
  "sequence updated_at_ms": integer,
  "attempt_id summary message": orNull(string),
  lease_expires_at_ms: orNull(integer),
};

const record = object({
  ...standing,
  "finding verification? before_evidence? change?": anyObject,
  "attempts replies": listOf(anyObject),
});

const resume = object({
  "action reason": string,
  "actor mcp_tool cli_command": orNull(string),
  requires_active_session: boolean,
});

const head: Keys = { ...standing, "session finding_id batch_id": string, intent: anyObject };

const loop = object({
  ...head,
  protocol: string,
  source_mapping: object({ component_source: anything, targets: listOf(anyObject), "truncated malformed": boolean }),
  "before_evidence change verification": orNull(anyObject),
  acl_promotion: object({
    status: exactly("not_generated", "candidate_generated", "proof_failed", "proof_passed"),
    candidate: orNull(string),
    proof: orNull(object({ "path summary": string, passed: boolean })),
  }),
  "attempts replies": listOf(anyObject),
  resume,
});

export const QUEUE: Keys = {
  protocol_revision: integer,
  "session ledger_path": string,
  repairs: listOf(record),
  batches: listOf(
    object({ "id status": string, findingIds: texts, results: listOf(object({ findingId: string, status })) }),
  ),
};

const moved = object({ protocol_revision: integer, session: string, repair: record, loop, next: orNull(string) });
const MOVING = ["claim", "progress", "reply", "complete", "verify", "fail", "cancel"];

export const REPAIR_OUTPUTS: Keys = {
  "acl agent repair-watch": object(QUEUE),
  "acl agent repair-inspect": loop,
  "acl agent repair-inbox": object({
    "protocol scope": string,
    session: orNull(string),
    "include_terminal truncated": boolean,
    "sessions_scanned total": integer,
    items: listOf(object({ ...head, lease_state: exactly("none", "active", "expired"), next: resume })),
  }),
  ...Object.fromEntries(MOVING.map((name) => [`acl agent repair-${name}`, moved])),
};
