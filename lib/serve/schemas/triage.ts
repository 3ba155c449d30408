/** What `aat triage` prints with `--json`, and `aat spectest run`, whose records hold the same verdicts. */
import {
  anything,
  boolean,
  exactly,
  integer,
  type Keys,
  listOf,
  object,
  objectOf,
  string,
} from "../../core/shape/mod.ts";
import { orProblem, texts } from "./parts.ts";

const verdict: Keys = {
  "classification rootCause suggestedFix": string,
  evidence: texts,
  by: exactly("rules", "model"),
};

const record = object({
  "scenario_id scenario_name call method endpoint": string,
  "passed is_setup?": boolean,
  "status_code expected_code latency_ms": integer,
  "setup_name? fail_reason? ai_diagnosis? request_payload? response_body?": string,
  "triage?": object(verdict),
  "extracted?": objectOf(anything),
  "warnings?": texts,
});

export const TRIAGE_AND_SPECTEST_OUTPUTS: Keys = {
  "triage": orProblem(
    object({
      id: string,
      failures: listOf(object({ "runId test stepId": string, ...verdict })),
      unjudged: listOf(object({ "test error": string })),
    }),
  ),
  "spectest run": orProblem(
    object({
      "version suite_name target_url selection_mode batch_id": string,
      targets: objectOf(string),
      "total_scenarios passed_scenarios failed_scenarios skipped_scenarios quarantined_scenarios?": integer,
      "total_checks passed_checks failed_checks total_duration update_n?": integer,
      scenarios: listOf(object({ "id outcome reason? quarantine?": string })),
      records: listOf(record),
    }),
  ),
};
