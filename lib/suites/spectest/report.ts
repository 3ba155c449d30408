/** SpecTest's `report.json`, made from the archives, so that it hides what they hide. */
import { type Output, reserveOutput, writeJsonOutput } from "../../core/output.ts";
import { basename, resolve } from "../../core/path.ts";
import { Secrets } from "../../core/secrets.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import { type Batch, type BatchRow, isExcused, quarantineText } from "../../run/archive/rows.ts";
import type { StepRecord } from "../../run/record.ts";
import { splitCall } from "./call.ts";
import { type StepDetails, TRUNCATED } from "./scenario.ts";
import { DEFAULT, type Targets } from "./targets.ts";

function recordOf(step: StepRecord, { metadata }: StoredRun) {
  const { call, expect, setup } = step.details?.spectest as StepDetails;
  const { request, response, triage } = step;
  return {
    scenario_id: metadata.planName,
    scenario_name: (metadata.plan as { name: string }).name,
    call,
    method: splitCall(call).method,
    endpoint: request?.url ?? splitCall(call).address,
    passed: step.passed,
    status_code: response?.status ?? 0,
    expected_code: expect,
    latency_ms: step.durationMs,
    is_setup: setup === undefined ? undefined : true,
    setup_name: setup,
    fail_reason: step.error ?? step.failure,
    ai_diagnosis: triage && `Root cause: ${triage.rootCause} | Fix: ${triage.suggestedFix}`,
    triage,
    request_payload: request?.body?.text,
    response_body: response?.body && response.body.text + (response.truncated ? `\n${TRUNCATED}` : ""),
    extracted: step.outputs,
    warnings: step.warnings,
  };
}

export function reportOf(
  file: string,
  given: Targets,
  batch: Batch,
  tests: readonly (BatchRow & { run?: StoredRun })[],
  /** With `--only-changed`: the update that selected the scenarios. */
  updateNumber?: number,
) {
  const secrets = new Secrets();
  for (const url of Object.values(given)) secrets.addUrl(url);
  const targets = Object.fromEntries(Object.entries(given).map(([alias, url]) => [alias, secrets.hide(url)]));
  const records = tests.flatMap(({ run }) => run?.steps.map((step) => recordOf(step.load(), run)) ?? []);
  const passed = tests.filter(({ outcome }) => outcome === "passed").length;
  const skipped = tests.filter(({ outcome }) => outcome === "skipped").length;
  const excused = tests.filter(isExcused).length;
  const passedChecks = records.filter((record) => record.passed).length;
  return {
    version: batch.metadata.version,
    suite_name: basename(file),
    target_url: targets[DEFAULT] ?? Object.values(targets)[0],
    targets,
    total_scenarios: tests.length,
    passed_scenarios: passed,
    failed_scenarios: tests.length - passed - skipped - excused,
    skipped_scenarios: skipped,
    quarantined_scenarios: excused || undefined,
    total_checks: records.length,
    passed_checks: passedChecks,
    failed_checks: records.length - passedChecks,
    total_duration: batch.result.totalDurationMs * 1e6,
    selection_mode: updateNumber === undefined ? "all" : "latest_update",
    update_n: updateNumber,
    batch_id: batch.metadata.batchId,
    scenarios: tests.map(({ planName, outcome, error, skipReason, quarantine }) => ({
      id: planName,
      outcome,
      reason: error ?? skipReason,
      quarantine: quarantine && quarantineText(quarantine),
    })),
    records,
  };
}

function outputIn(folder: string, name: string, force: boolean): Output {
  return { path: resolve(folder, name), signature: /^\{\n[^]*\n {2}"batch_id": "batch-/, force };
}

/** Removes those of an earlier run. Throws if a file of the user's is in their place. */
export function reserveJsonReports(folder: string, force: boolean): void {
  reserveOutput(outputIn(folder, "report.json", force));
  reserveOutput(outputIn(folder, "summary.json", force));
}

export function writeJsonReports(folder: string, report: ReturnType<typeof reportOf>, force: boolean): void {
  writeJsonOutput(outputIn(folder, "report.json", force), report);
  writeJsonOutput(outputIn(folder, "summary.json", force), { ...report, records: undefined });
}
