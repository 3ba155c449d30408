/** What the commands that run plans, or read their archives, print with `--json`. */
import {
  anyOf,
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  number,
  object,
  objectOf,
  orNull,
  string,
} from "../../core/shape/mod.ts";
import { notice, orProblem, outcome, place, texts } from "./parts.ts";

const values = objectOf(anything);
const knownIssue = { "until reason url?": string, "applied? expired? resolved?": boolean };
const knownIssues = listOf(object({ "step_id node": string, ...knownIssue }));
const skips = listOf(object({ "node cleanup_for released_by? when?": string, reason: exactly("released", "when") }));
const oas = object({ mode: string, "validated_requests validated_responses violations": integer });

const step = object({
  "name node grpc_status? skipped? error? repeat_stop? cleanup_for? when_error?": string,
  "status duration_ms retries requests? messages? assertions_passed assertions_failed": integer,
  passed: boolean,
  "retried_on? failed_assertions? warnings?": texts,
  "display_outputs?": listOf(object({ "label name": string, value: anything })),
  "known_issue?": object(knownIssue),
  "fuzz?": object({
    "id target mode input? strategy? judged_as? finding? setup? shrinks?": string,
    "value?": anything,
    "spec_violations?": texts,
    "fails?": boolean,
  }),
  "source?": place,
});

const state = object({
  version: exactly("1"),
  redacted: boolean,
  "outcome stoppedAt? baseUrl": string,
  auth: object({ headers: objectOf(string) }),
  steps: listOf(object({ "stepId node baseUrl": string, headers: objectOf(string), "inputs outputs": values })),
  values,
});

const finding = object({
  "finding target step_id case_id sent got shrunk? curl? repeat? saved_plan? explanation?": string,
  "sequence?": texts,
  fails: boolean,
  cases: texts,
});

const run = object({
  outcome,
  "error? archive_path? stopped_at?": string,
  steps: orNull(listOf(step)),
  "cleanup?": listOf(step),
  "cleanup_skipped?": skips,
  summary: object({
    "total_steps passed_steps failed_steps duration_ms cleanup_failures?": integer,
    "issues?": object({ oas: integer }),
    "fuzz?": object({ "cases failing": integer, "findings setups": objectOf(integer) }),
  }),
  "attempts? seed?": integer,
  "retried? ended_early?": boolean,
  "known_issues? known_issues_resolved?": knownIssues,
  "findings?": listOf(finding),
  "state?": state,
  "diagnostics?": listOf(notice),
});

const standing = {
  "quarantine?": object({ "reason owner issue": string, expires_at_ms: integer, excused: boolean }),
  "flaky?": object({ "failed runs": integer }),
  "change?": exactly("regression", "fixed"),
};

const pastTest = object({
  "id latest?": string,
  "median_ms?": integer,
  flake: object({
    "observations passed test_failed infrastructure_failed timed_out cancelled": integer,
    flaky: boolean,
  }),
});

const batch = object({
  outcome,
  "batch_id? error? archive_path?": string,
  runs: listOf(object({
    "plan_name error? archive_path permutation? duplicate_of?": string,
    outcome,
    "step_count passed_steps failed_steps duration_ms attempts? known_issues? cleanup_failures?": integer,
    "layers?": texts,
    "skipped?": boolean,
    ...standing,
  })),
  summary: object({
    "total_plans passed_plans failed_plans error_plans aborted_plans? skipped_plans? duration_ms": integer,
    "quarantined_plans?": integer,
  }),
  "seed?": integer,
  "diagnostics?": listOf(notice),
});

const rows = listOf(object({
  "index status? duration_ms": integer,
  "step_id node grpc_status? skipped? parent? cleanup_for?": string,
  "passed verification?": boolean,
  "outputs?": texts,
}));

const shownRun = object({
  "run archive_path plan? error?": string,
  outcome,
  "unfinished?": boolean,
  "duration_ms attempt? total_attempts? seed?": integer,
  "other_attempts?": texts,
  "oas?": oas,
  "steps cleanup?": rows,
  "cleanup_skipped?": skips,
  "known_issues?": knownIssues,
});

const shownStep = object({
  "step_id node cleanup_for? method? url? grpc_status? error? failure? repeat_stop? stream? via?": string,
  "passed cleanup?": boolean,
  "status? duration_ms retries? request_body_bytes? response_body_bytes? message_count?": integer,
  "retried_on? warnings?": texts,
  "inputs? outputs? oas_validation? stream_end?": values,
  "validation?": object({ passed: boolean, results: listOf(values) }),
  "redirects? resolutions?": listOf(values),
  "iterations?": listOf(object({ "url?": string, "status?": integer, "until_met?": boolean })),
  "source?": place,
});

const shownBatch = object({
  "batch path": string,
  outcome,
  "total_runs passed_runs failed_runs error_runs aborted_runs? skipped_runs? quarantined_runs? duration_ms": integer,
  "oas?": oas,
  runs: listOf(object({
    "run? plan duplicate_of? error?": string,
    outcome,
    "steps passed failed duration_ms": integer,
    "layers?": texts,
    "skipped?": boolean,
    ...standing,
  })),
  "cleanup?": listOf(object({ node: string, "ran failed skipped_released skipped_when": integer })),
  "cleanup_failures?": listOf(values),
  "unreadable?": texts,
});

const shownForms = anyOf(
  shownRun,
  shownStep,
  shownBatch,
  object({ "step_id curl": string }),
  listOf(object({ "path type items? sample?": string, "present? of?": integer })),
  listOf(object({ "step_id node": string, value: anything })),
);
const SHOWN =
  "A run, a step, a batch, --curl, --shape, or a part of every step. A part of one step is the API's own JSON.";
const shown = { ...shownForms, schema: () => ({ description: SHOWN, ...shownForms.schema() }) };

const replayed = object({
  "run? plan recorded_outcome? error?": string,
  outcome,
  "matched_requests?": integer,
  "differences?": listOf(
    object({ step_id: string, request: integer, change: exactly("changed", "added", "removed"), diff: texts }),
  ),
});

const change = object({
  kind: exactly("outcome", "step", "result", "status", "shape", "value", "timing"),
  "step? path? before? after?": string,
});

const recovery = object({
  "run plan? error?": string,
  state: exactly("recovered", "incomplete", "owed", "live", "checkpoint", "forgotten", "error"),
  items: listOf(object({
    state: exactly("cleaned", "already-gone", "owed", "held", "failed", "may-exist"),
    "node step? sent detail?": string,
  })),
});

const share = object({ "total covered": integer, percent: number });
const statuses = listOf(object({ status: string, calls: integer }));
const version = exactly(1);

export const RUN_OUTPUTS: Keys = {
  "run plan": run,
  "run batch": batch,
  "run merge": batch,
  "run history": orProblem(object({ runs: integer, "pinned?": string, tests: listOf(pastTest) })),
  "fuzz": batch,
  "explore": orProblem(
    object({
      outcome,
      "error? archive_path?": string,
      "seed? duration_ms requests sequences operations": integer,
      "unreached left_out": listOf(object({ "operation reason": string })),
      notes: texts,
      findings: listOf(finding),
      "leftovers?": listOf(object({ "step_id? reason": string })),
    }),
    { outcome },
  ),
  "run show": shown,
  "run replay": orProblem(object({ version, outcome, runs: listOf(replayed) }), { outcome }),
  "run diff": orProblem(
    object({ version, "before after": string, tests: listOf(object({ name: string, changes: listOf(change) })) }),
  ),
  "run clean": object({ dry_run: boolean, "deleted saved": texts, errors: integer }),
  "run rebuild-summaries": object({ "rebuilt errors": integer }),
  "recover": orProblem(object({ version, dry_run: boolean, runs: listOf(recovery) })),
  "learn": orProblem(object({
    version,
    summary: object({ "operations covered_before covered requests duration_ms": integer }),
    operations: listOf(
      object({
        "operation node reason?": string,
        state: exactly("covered", "learnt", "failed", "left-out", "untried"),
      }),
    ),
    departures: listOf(object({ "node at? rule found? message": string, in: exactly("request", "response") })),
    findings: listOf(object({ "operation plan reason": string })),
    "set_aside failing": listOf(object({ "plan reason": string })),
    "written problems": texts,
  })),
  "export": orProblem(object({ type: exactly("run", "batch"), "name path": string })),
  "import": orProblem(object({ type: exactly("run", "batch"), "name ref path": string })),
  "coverage": orProblem(object({
    version,
    summary: object({ "operations statuses": share }),
    operations: listOf(
      object({ "operation operation_id?": string, "calls successes": integer, "statuses other_statuses": statuses }),
    ),
    unmatched: texts,
  })),
};
