/** What `aat triage` prints with `--json`, and `aat spectest run`, whose records hold the same verdicts. */
import { anything, count, type Fields, flag, list, map, object, text, word } from "../../core/schema.ts";
import { orProblem, texts } from "./parts.ts";

const verdict: Fields = { "classification rootCause suggestedFix": text, evidence: texts, by: word("rules", "model") };

const record = object({
  "scenario_id scenario_name call method endpoint": text,
  "passed is_setup?": flag,
  "status_code expected_code latency_ms": count,
  "setup_name? fail_reason? ai_diagnosis? request_payload? response_body?": text,
  "triage?": object(verdict),
  "extracted?": map(anything),
  "warnings?": texts,
});

export const TRIAGE_AND_SPECTEST_OUTPUTS: Fields = {
  "triage": orProblem(
    object({
      id: text,
      failures: list(object({ "runId test stepId": text, ...verdict })),
      unjudged: list(object({ "test error": text })),
    }),
  ),
  "spectest run": orProblem(
    object({
      "version suite_name target_url selection_mode batch_id": text,
      targets: map(text),
      "total_scenarios passed_scenarios failed_scenarios skipped_scenarios": count,
      "total_checks passed_checks failed_checks total_duration": count,
      scenarios: list(object({ "id outcome reason?": text })),
      records: list(record),
    }),
  ),
};
