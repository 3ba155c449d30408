/** What `distributed plan` and `distributed run --json` print. */
import { boolean, exactly, type Infer, listOf, oneOf, orNull, string } from "../../../core/shape/mod.ts";
import { HISTORY_RUN, TEST_OUTCOME } from "../../../run/batch/history.ts";
import { amount, digest, id, lanes, surface } from "../remote/fields.ts";
import { object } from "../suite/tagged.ts";

export const DISTRIBUTED_PROTOCOL = "a3s.test.distributed-run/2";

/** From best to worst, each with its exit code. */
export const RUN_CODES = { passed: 0, failed: 1, infrastructure_failed: 2, timed_out: 124, cancelled: 130 };

const SHARD = object("a shard", {
  index: amount,
  worker_instance: id,
  required_image_digest: digest,
  required_inventory_digest: digest,
  required_surfaces: listOf(surface),
  required_host_permission_digest: orNull(digest),
  max_parallel_scenarios: lanes,
  predicted_duration_ms: amount,
  scenario_ids: listOf(id),
});
export type Shard = Infer<typeof SHARD>;

const OF_PLAN = { protocol: exactly(DISTRIBUTED_PROTOCOL), plan_id: id, plan_digest: digest };

export const PLAN = object("a plan", {
  ...OF_PLAN,
  suite: string,
  suite_digest: digest,
  created_at_ms: amount,
  shards: listOf(SHARD),
  quarantines: listOf(
    object("a quarantine", { scenario_id: id, reason: string, owner: string, issue: string, expires_at_ms: amount }),
  ),
});
export type Plan = Infer<typeof PLAN>;

const SHARD_ISSUE = object("a shard's issue", {
  shard_index: amount,
  worker_instance: id,
  code: string,
  message: string,
});
export type ShardIssue = Infer<typeof SHARD_ISSUE>;

const NOT_THE_PRODUCT = { infrastructure_failed: amount, timed_out: amount, cancelled: amount };

const SCENARIO = object("a scenario's result", {
  id,
  outcome: TEST_OUTCOME,
  disposition: oneOf(["required", "quarantined_failure", "quarantined_pass"]),
  duration_ms: amount,
  failure_code: orNull(string),
  change: oneOf(["new", "unchanged", "regression", "fixed", "infrastructure_change"]),
  flake: object("a scenario's latest outcomes", {
    observations: amount,
    passed: amount,
    test_failed: amount,
    ...NOT_THE_PRODUCT,
    flaky: boolean,
  }),
});
export type ScenarioAnalysis = Infer<typeof SCENARIO>;

export const ANALYSIS = object("a run's result", {
  ...OF_PLAN,
  run_id: id,
  suite: string,
  suite_digest: digest,
  started_at_ms: amount,
  finished_at_ms: amount,
  status: oneOf(["passed", "failed", "infrastructure_failed", "timed_out", "cancelled"]),
  baseline_run_id: orNull(string),
  counts: object("counts", {
    passed: amount,
    failed: amount,
    quarantined_failed: amount,
    quarantined_passed: amount,
    ...NOT_THE_PRODUCT,
  }),
  scenarios: listOf(SCENARIO),
  removed_scenarios: listOf(id),
  shard_issues: listOf(SHARD_ISSUE),
  history_record: HISTORY_RUN,
  "archive_path?": string,
});
export type Analysis = Infer<typeof ANALYSIS>;
