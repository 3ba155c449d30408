/** What the commands that run plans, or read their archives, print with `--json`. */
import { anyOf, anything, count, type Fields, flag, list, map, object, orNull, text, word } from "../../core/schema.ts";
import { notice, orProblem, outcome, place, texts } from "./parts.ts";

const values = map(anything);
const knownIssue = { "until reason url?": text, "applied? expired? resolved?": flag };
const knownIssues = list(object({ "step_id node": text, ...knownIssue }));
const skips = list(object({ "node cleanup_for released_by? when?": text, reason: word("released", "when") }));
const oas = object({ mode: text, "validated_requests validated_responses violations": count });

const step = object({
  "name node grpc_status? skipped? error? repeat_stop? cleanup_for? when_error?": text,
  "status duration_ms retries requests? assertions_passed assertions_failed": count,
  passed: flag,
  "retried_on? failed_assertions? warnings?": texts,
  "display_outputs?": list(object({ "label name": text, value: anything })),
  "known_issue?": object(knownIssue),
  "fuzz?": object({
    "id target mode input? strategy? judged_as? finding? setup? shrinks?": text,
    "value?": anything,
    "spec_violations?": texts,
    "fails?": flag,
  }),
  "source?": place,
});

const state = object({
  version: word("1"),
  redacted: flag,
  "outcome stoppedAt? baseUrl": text,
  auth: object({ headers: map(text) }),
  steps: list(object({ "stepId node baseUrl": text, headers: map(text), "inputs outputs": values })),
  values,
});

const run = object({
  outcome,
  "error? archive_path? stopped_at?": text,
  steps: orNull(list(step)),
  "cleanup?": list(step),
  "cleanup_skipped?": skips,
  summary: object({
    "total_steps passed_steps failed_steps duration_ms cleanup_failures?": count,
    "issues?": object({ oas: count }),
    "fuzz?": object({ "cases failing": count, "findings setups": map(count) }),
  }),
  "attempts? seed?": count,
  "retried? ended_early?": flag,
  "known_issues? known_issues_resolved?": knownIssues,
  "findings?": list(object({
    "finding target step_id case_id sent got shrunk? curl? repeat? saved_plan?": text,
    fails: flag,
    cases: texts,
  })),
  "state?": state,
  "diagnostics?": list(notice),
});

const batch = object({
  outcome,
  "batch_id? error? archive_path?": text,
  runs: list(object({
    "plan_name error? archive_path permutation? duplicate_of?": text,
    outcome,
    "step_count passed_steps failed_steps duration_ms attempts? known_issues? cleanup_failures?": count,
    "layers?": texts,
    "skipped?": flag,
  })),
  summary: object({
    "total_plans passed_plans failed_plans error_plans aborted_plans? skipped_plans? duration_ms": count,
  }),
  "seed?": count,
  "diagnostics?": list(notice),
});

const rows = list(object({
  "index status? duration_ms": count,
  "step_id node grpc_status? skipped? parent? cleanup_for?": text,
  "passed verification?": flag,
  "outputs?": texts,
}));

const shownRun = object({
  "run archive_path plan? error?": text,
  outcome,
  "unfinished?": flag,
  "duration_ms attempt? total_attempts? seed?": count,
  "other_attempts?": texts,
  "oas?": oas,
  "steps cleanup?": rows,
  "cleanup_skipped?": skips,
  "known_issues?": knownIssues,
});

const shownStep = object({
  "step_id node cleanup_for? method? url? grpc_status? error? failure? repeat_stop?": text,
  "passed cleanup?": flag,
  "status? duration_ms retries? request_body_bytes? response_body_bytes?": count,
  "retried_on? warnings?": texts,
  "inputs? outputs? oas_validation?": values,
  "validation?": object({ passed: flag, results: list(values) }),
  "redirects? resolutions?": list(values),
  "iterations?": list(object({ "url?": text, "status?": count, "until_met?": flag })),
  "source?": place,
});

const shownBatch = object({
  "batch path": text,
  outcome,
  "total_runs passed_runs failed_runs error_runs aborted_runs? skipped_runs? duration_ms": count,
  "oas?": oas,
  runs: list(object({
    "run? plan duplicate_of? error?": text,
    outcome,
    "steps passed failed duration_ms": count,
    "layers?": texts,
    "skipped?": flag,
  })),
  "cleanup?": list(object({ node: text, "ran failed skipped_released skipped_when": count })),
  "cleanup_failures?": list(values),
  "unreadable?": texts,
});

const shown = {
  description:
    "A run, a step, a batch, --curl, --shape, or a part of every step. A part of one step is the API's own JSON.",
  ...anyOf(
    shownRun,
    shownStep,
    shownBatch,
    object({ "step_id curl": text }),
    list(object({ "path type items? sample?": text, "present? of?": count })),
    list(object({ "step_id node": text, value: anything })),
  ),
};

const replayed = object({
  "run? plan recorded_outcome? error?": text,
  outcome,
  "matched_requests?": count,
  "differences?": list(
    object({ step_id: text, request: count, change: word("changed", "added", "removed"), diff: texts }),
  ),
});

const change = object({
  kind: word("outcome", "step", "result", "status", "shape", "value", "timing"),
  "step? path? before? after?": text,
});

const recovery = object({
  "run plan? error?": text,
  state: word("recovered", "incomplete", "owed", "live", "checkpoint", "forgotten", "error"),
  items: list(object({
    state: word("cleaned", "already-gone", "owed", "held", "failed", "may-exist"),
    "node step? sent detail?": text,
  })),
});

const share = object({ "total covered": count, percent: { type: "number" } });
const statuses = list(object({ status: text, calls: count }));
const version = word(1);

export const RUN_OUTPUTS: Fields = {
  "run plan": run,
  "run batch": batch,
  "run merge": batch,
  "run show": shown,
  "run replay": orProblem(object({ version, outcome, runs: list(replayed) }), { outcome }),
  "run diff": orProblem(
    object({ version, "before after": text, tests: list(object({ name: text, changes: list(change) })) }),
  ),
  "run clean": object({ dry_run: flag, "deleted saved": texts, errors: count }),
  "run rebuild-summaries": object({ "rebuilt errors": count }),
  "recover": orProblem(object({ version, dry_run: flag, runs: list(recovery) })),
  "export": orProblem(object({ type: word("run", "batch"), "name path": text })),
  "import": orProblem(object({ type: word("run", "batch"), "name ref path": text })),
  "coverage": orProblem(object({
    version,
    summary: object({ "operations statuses": share }),
    operations: list(object({ "operation operation_id?": text, calls: count, "statuses other_statuses": statuses })),
    unmatched: texts,
  })),
};
