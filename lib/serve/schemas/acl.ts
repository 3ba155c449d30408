/** What the `aat acl` commands print with `--json`. */
import { anyOf, anything, count, type Fields, flag, list, map, object, orNull, text, word } from "../../core/schema.ts";
import { texts } from "./parts.ts";

const status = word("passed", "failed", "timed_out", "cancelled");
const failure = object({ "code message": text });
const output = object({ "summary warning?": text, "data?": anything, evidence: list(map(anything)) });

const scenario = object({
  "id name surface": text,
  status,
  duration_ms: count,
  steps: list(
    object({ id: text, status, "duration_ms attempts": count, output: orNull(output), error: orNull(failure) }),
  ),
  "error cleanup_error": orNull(failure),
});

const surface = object({
  available: flag,
  executable: orNull(text),
  "fix?": text,
  "actions expectations layout_relations?": texts,
});

const session: Fields = {
  "schema_version event_count started_at_ms": count,
  "session surface url goal artifacts_dir events_path": text,
  status: word("active", "passed", "failed", "aborted"),
  "success_criteria allowed_origins browser_allowed_domains": texts,
  "latest_observation finished_at_ms": orNull(count),
  summary: orNull(text),
};

const reply = object({
  protocol_revision: count,
  "session next? artifacts_dir? report_path?": text,
  status: session.status,
  "observation_id?": orNull(count),
  "output?": output,
  "error?": failure,
  "saved?": object({ path: text, variables: texts }),
});

/** The commands of `aat acl agent` that answer with a reply. */
const AGENT_ACTIONS = ("start observe act click hover focus double-click context-click fill type insert-text " +
  "check uncheck select drag press wheel viewport screenshot finish abort open snapshot").split(" ");

const devEvent = { "protocol project url server session": text };

export const ACL_OUTPUTS: Fields = {
  "acl run": object({ "run_id suite archive_path?": text, status, scenarios: list(scenario) }),
  "acl check": object({ name: text, version: count, scenarios: list(map(anything)) }),
  "acl capabilities": object({ version: text, protocol_revision: count, surfaces: object({ "web tui": surface }) }),
  "acl init": object({ "protocol project package_manager script url config testkit": text }),
  "acl doctor": object({
    "protocol status cli_version project": text,
    checks: list(object({ "id summary fix?": text, status: word("passed", "warning", "failed") })),
    "passed warnings failed": count,
  }),
  "acl dev": anyOf(
    object({ ...devEvent, event: word("ready"), artifacts_dir: text, repair_bridge: { type: "null" } }),
    object({ ...devEvent, event: word("stopped"), "reason cleanup": text }),
  ),
  ...Object.fromEntries(AGENT_ACTIONS.map((name) => [`acl agent ${name}`, reply])),
  "acl agent show": object({ ...session, protocol_revision: count, "next?": text }),
  "acl agent list": object({ protocol_revision: count, sessions: list(object(session)) }),
  "acl agent schema": object({ protocol_revision: count, action_schema: map(anything) }),
};
