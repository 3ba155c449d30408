/** What `--json` prints for a run and for a batch. Keys are only ever added. */
import { join } from "../core/path.ts";
import { ARCHIVE_FILE } from "../run/archive/write.ts";
import { type BatchRow, isExcused } from "../run/archive/rows.ts";
import type { BatchReport } from "../run/batch/schedule.ts";
import type { Listener } from "../run/events.ts";
import type { CleanupSkip } from "../run/outcome.ts";
import type { StepRecord } from "../run/record.ts";
import type { Redactor } from "../run/redaction.ts";
import type { RunReport } from "../run/run.ts";

/** A copy of one of our own flat objects with its keys in snake_case. */
export function snakeKeys(object: object): Record<string, unknown> {
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [snake(key), value]));
}

export function skipsJson(skips: readonly CleanupSkip[] | undefined): object[] | undefined {
  return skips?.map(snakeKeys);
}

function stepJson(step: StepRecord): object {
  const checks = step.validation?.results ?? [];
  const failed = checks.filter((check) => !check.passed);
  return {
    name: step.stepId,
    node: step.node,
    status: step.response?.status ?? 0,
    grpc_status: step.response?.grpcCode,
    duration_ms: step.durationMs,
    passed: step.passed,
    skipped: step.skipped,
    error: step.error ?? step.failure?.replace(/^returned /, ""),
    retries: step.retryCount ?? 0,
    retried_on: step.retriedOn,
    requests: step.iterations?.length,
    messages: step.messages?.length,
    repeat_stop: step.repeatStop,
    assertions_passed: checks.length - failed.length,
    assertions_failed: failed.length,
    failed_assertions: failed.length > 0 ? failed.map(({ type, message }) => `${type}: ${message}`) : undefined,
    display_outputs: step.displayOutputs,
    warnings: step.warnings,
    known_issue: step.knownIssue,
    fuzz: step.fuzz && snakeKeys(step.fuzz),
    cleanup_for: step.cleanupFor,
    when_error: step.whenError,
    source: step.passed ? undefined : failed[0]?.source ?? step.source,
  };
}

/** What {@link stepJson} needs of a step, so that a long run does not keep all that it sent and got. */
function withoutBodies(step: StepRecord): StepRecord {
  const { request: _request, attempts: _attempts, inputs: _inputs, outputs: _outputs, resolutions: _, ...rest } = step;
  return {
    ...rest,
    response: step.response && { ...step.response, headers: {}, body: undefined },
    iterations: step.iterations?.map(({ durationMs }) => ({ durationMs })),
    messages: step.messages?.map(({ direction }) => ({ direction, type: "" })),
  };
}

/** Listens to a run, or to each attempt of one, and gives its document. */
export function runJsonCollector(): { listener: Listener; document(report: RunReport): object } {
  let records: StepRecord[] = [];
  let redactor: Redactor | undefined;
  return {
    listener(event, runsRedactor) {
      redactor = runsRedactor;
      if (event.type === "run-start") records = [];
      else if (event.type === "step-end") records.push(withoutBodies(event.step));
    },
    document(report) {
      const shown = redactor?.record(records) ?? records;
      const steps = shown.filter(({ phase }) => phase !== "cleanup").map(stepJson);
      return runJson(report, steps, shown.filter(({ phase }) => phase === "cleanup").map(stepJson));
    },
  };
}

function runJson(report: RunReport, steps: object[], cleanup: object[]): object {
  const { result, summary, cleanupSkipped, knownIssues, knownIssuesResolved, directory } = report;
  return {
    outcome: result.outcome,
    error: result.error,
    steps,
    cleanup: cleanup.length > 0 ? cleanup : undefined,
    cleanup_skipped: skipsJson(cleanupSkipped),
    summary: {
      total_steps: summary.stepCount,
      passed_steps: summary.passedCount,
      failed_steps: summary.failedCount,
      duration_ms: summary.durationMs,
      issues: summary.issues,
      cleanup_failures: summary.cleanupFailures,
      fuzz: summary.fuzz,
    },
    archive_path: directory && join(directory, ARCHIVE_FILE),
    attempts: (summary.attempt ?? 1) > 1 ? summary.attempt : undefined,
    retried: (summary.attempt ?? 1) > 1 || undefined,
    stopped_at: result.stoppedAt,
    ended_early: result.endedEarly,
    seed: result.seed,
    known_issues: knownIssues?.map(snakeKeys),
    known_issues_resolved: knownIssuesResolved?.map(snakeKeys),
    findings: result.findings?.map(snakeKeys),
  };
}

/** For a run that could not start. */
export function runErrorJson(error: string): object {
  return {
    outcome: "error",
    error,
    steps: null,
    summary: { total_steps: 0, passed_steps: 0, failed_steps: 0, duration_ms: 0 },
  };
}

/** What a batch's quarantine and history say of a test. */
export function standingJson(row: BatchRow): object {
  const { quarantine, flaky, change } = row;
  return { quarantine: quarantine && { ...snakeKeys(quarantine), excused: isExcused(row) }, flaky, change };
}

function rowJson(row: BatchRow, directory: string | undefined): object {
  return {
    plan_name: row.planName,
    outcome: row.outcome,
    step_count: row.stepCount,
    passed_steps: row.passedCount,
    failed_steps: row.failedCount,
    duration_ms: row.durationMs,
    error: row.error,
    archive_path: directory && row.runId ? join(directory, row.runId, ARCHIVE_FILE) : "",
    attempts: row.attempts,
    layers: row.layers,
    permutation: row.permutation,
    skipped: row.skipped,
    duplicate_of: row.duplicateOf,
    known_issues: row.knownIssues,
    cleanup_failures: row.cleanupFailures,
    ...standingJson(row),
  };
}

export function batchJson({ batch: { metadata, runs, result }, directory }: Omit<BatchReport, "faults">): object {
  return {
    outcome: result.outcome,
    batch_id: metadata.batchId,
    runs: runs.map((row) => rowJson(row, directory)),
    summary: {
      total_plans: result.totalRuns,
      passed_plans: result.passedRuns,
      failed_plans: result.failedRuns,
      error_plans: result.errorRuns,
      aborted_plans: result.abortedRuns,
      skipped_plans: result.skippedRuns,
      quarantined_plans: result.quarantinedRuns,
      duration_ms: result.totalDurationMs,
    },
    archive_path: directory,
    seed: metadata.seed,
  };
}

/** For a batch that could not start. */
export function batchErrorJson(error: string): object {
  const summary = { total_plans: 0, passed_plans: 0, failed_plans: 0, error_plans: 0, duration_ms: 0 };
  return { outcome: "error", error, runs: [], summary, archive_path: "" };
}

/** The document of `aat explore`. It leaves out the steps, of which there are thousands. */
export function exploreJson({ result, directory }: RunReport, summary: object): object {
  const { outcome, error, seed, durationMs, findings = [], leftovers } = result;
  return {
    ...snakeKeys({ outcome, error, seed, durationMs, ...summary }),
    findings: findings.map(snakeKeys),
    leftovers: leftovers?.map(snakeKeys),
    archive_path: directory && join(directory, ARCHIVE_FILE),
  };
}
