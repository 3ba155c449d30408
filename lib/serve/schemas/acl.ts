/** What the `aat acl` commands print with `--json`. */
import {
  anyOf,
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  object,
  objectOf,
  orNull,
  string,
} from "../../core/shape/mod.ts";
import { ANALYSIS } from "../../suites/acl/distributed/formats.ts";
import { QUEUE, REPAIR_OUTPUTS } from "./acl_repairs.ts";
import { texts } from "./parts.ts";

const status = exactly("passed", "failed", "timed_out", "cancelled");
const failure = object({ "code message": string });
const output = object({ summary: string, "data? page_context?": anything, evidence: listOf(objectOf(anything)) });

const scenario = object({
  "id name surface quarantine?": string,
  status,
  duration_ms: integer,
  steps: listOf(
    object({ id: string, status, "duration_ms attempts": integer, output: orNull(output), error: orNull(failure) }),
  ),
  "error cleanup_error": orNull(failure),
});

const surface = object({
  available: boolean,
  executable: orNull(string),
  "fix?": string,
  "actions expectations layout_relations?": texts,
});

const session: Keys = {
  "schema_version event_count started_at_ms": integer,
  "session surface url goal artifacts_dir events_path": string,
  status: exactly("active", "passed", "failed", "aborted"),
  "success_criteria allowed_origins browser_allowed_domains": texts,
  "auto_resolve_repairs?": boolean,
  "latest_observation finished_at_ms": orNull(integer),
  summary: orNull(string),
};

const replyKeys: Keys = {
  protocol_revision: integer,
  "session next? artifacts_dir? report_path?": string,
  status: session.status,
  "observation_id?": orNull(integer),
  "output?": output,
  "error?": failure,
  "saved?": object({ path: string, variables: texts }),
};
const reply = object(replyKeys);
const advice: Keys = { ...replyKeys, protocol: string, authority: exactly("advisory") };

const agentStatus = exactly("succeeded", "failed", "policy_denied", "budget_exceeded", "timed_out", "cancelled");
const agentError = orNull(object({ "code message": string, retryable: boolean }));
const usage = object({ "input_tokens output_tokens cost_microusd": integer });
const turn = object({
  "turn llm_duration_ms": integer,
  observation: output,
  decision: orNull(objectOf(anything)),
  decision_digest: string,
  request_id: orNull(string),
  usage,
  output: orNull(output),
  error: agentError,
});
const agentReport = object({
  "protocol run_id config surface initial_url": string,
  "allowed_origins allowed_domains": texts,
  "started_at_ms finished_at_ms": integer,
  result: object({
    provider: object({ "provider model": string }),
    prompt_version: string,
    status: agentStatus,
    summary: orNull(string),
    usage,
    turns: listOf(turn),
    error: agentError,
  }),
  verification: listOf(object({ id: string, output: orNull(output), error: orNull(failure) })),
  cleanup_error: orNull(failure),
});

/** The commands of `aat acl agent` that answer with a reply. */
const AGENT_ACTIONS = ("start observe inspect act click hover focus double-click context-click fill type insert-text " +
  "check uncheck select drag press wheel viewport screenshot finish abort open snapshot").split(" ");

const platform = object({ "id platform status reason?": string, "semantic window_vision lifecycle": boolean });

const devEvent = { "protocol project url server session": string };

export const ACL_OUTPUTS: Keys = {
  "acl run": object({ "run_id suite archive_path?": string, status, scenarios: listOf(scenario) }),
  "acl distributed run": ANALYSIS,
  "acl check": anyOf(
    object({ name: string, version: integer, scenarios: listOf(objectOf(anything)) }),
    object({ kind: string }),
  ),
  "acl capabilities": object({
    version: string,
    protocol_revision: integer,
    surfaces: object({ "web tui gui": surface }),
  }),
  "acl gui-certification": object({ profiles: listOf(platform) }),
  "acl gui-certify": object({
    status: exactly("passed", "failed"),
    execution_profile: platform,
    artifacts_root: string,
    "observation?": object({ summary: string, "semantic_element_count visual_evidence_count": integer }),
    "failure?": object({ "code message": string, retryable: boolean }),
  }),
  "acl init": object({ "protocol project package_manager script url config testkit": string }),
  "acl doctor": object({
    "protocol status cli_version project": string,
    checks: listOf(object({ "id summary fix?": string, status: exactly("passed", "warning", "failed") })),
    "passed warnings failed": integer,
  }),
  "acl dev": anyOf(
    object({
      ...devEvent,
      event: exactly("ready"),
      artifacts_dir: string,
      "testkit repair_bridge": orNull(objectOf(anything)),
    }),
    object({ "protocol project": string, event: exactly("repair_batch"), ...QUEUE }),
    object({ ...devEvent, event: exactly("stopped"), "reason cleanup": string }),
  ),
  ...Object.fromEntries(AGENT_ACTIONS.map((name) => [`acl agent ${name}`, reply])),
  ...REPAIR_OUTPUTS,
  "acl agent ground": object(advice),
  "acl agent audit": object({ ...advice, report_protocol: string, projected_to_review: boolean }),
  "acl agent run": object({ "protocol run_id report_path": string, status: agentStatus, report: agentReport }),
  "acl contract generate": object({
    stage: exactly("generated"),
    "output contract": string,
    "candidates conflicts unresolved_decisions": integer,
  }),
  "acl contract review": object({ stage: exactly("reviewed"), "output audit contract": string }),
  "acl agent show": object({ ...session, protocol_revision: integer, "next?": string }),
  "acl agent list": object({ protocol_revision: integer, sessions: listOf(object(session)) }),
  "acl agent schema": object({ protocol_revision: integer, action_schema: objectOf(anything) }),
};
