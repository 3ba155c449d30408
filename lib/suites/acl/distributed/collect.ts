/** Brings home what a job that has ended left on its worker: its report, and each scenario's archive. */
import { kindOf, rename } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { importRecord } from "../../../run/archive/bundle.ts";
import { openRun, summarize } from "../../../run/archive/read.ts";
import { type BatchRow, emptyRow, rowOf } from "../../../run/archive/rows.ts";
import type { TestOutcome } from "../../../run/batch/history.ts";
import { countsAsOf, decisiveFailure, outcomeOf } from "../execute/results.ts";
import { archivePathOf } from "../remote/artifacts.ts";
import type { Snapshot } from "../remote/jobs.ts";
import { checkBound } from "../remote/limits.ts";
import type { Bundle } from "./bundle.ts";
import { Downloads, invalidReport } from "./download.ts";
import type { Assignment } from "./plan.ts";
import { type ReportedScenario, verifyReport } from "./report.ts";

export interface Observed {
  outcome: TestOutcome;
  failureCode?: string;
  /** Its row in the run's batch, which has its id and its duration. */
  row: BatchRow;
}

export interface Destination {
  bundle: Bundle;
  /** The batch's folder, into which each scenario's archive is unpacked. */
  directory: string;
  interrupt: AbortSignal;
}

const ROW_OUTCOMES: Record<TestOutcome, BatchRow["outcome"]> = {
  passed: "passed",
  test_failed: "failed",
  infrastructure_failed: "error",
  interrupted: "error",
  timed_out: "error",
  cancelled: "aborted",
};

function observed(outcome: TestOutcome, failureCode: string | undefined, row: BatchRow): Observed {
  return { outcome, failureCode, row: { ...row, countsAs: countsAsOf(outcome) } };
}

/** For a scenario of which there is no result, because of `why`. */
export function unobserved(planName: string, outcome: TestOutcome, code: string, why: string): Observed {
  return observed(outcome, code, emptyRow({ planName }, ROW_OUTCOMES[outcome], why));
}

/** Unpacks a scenario's archive under its run's id, and gives its row. */
function unpack(bytes: Uint8Array, { id, status }: ReportedScenario, directory: string): BatchRow {
  const { path } = importRecord(bytes, archivePathOf(id), directory);
  const summary = summarize(openRun(path));
  const isFree = /^run-[\w-]+$/.test(summary.runId) && !kindOf(join(directory, summary.runId));
  if (!isFree || summary.planName !== id || (summary.outcome === "passed") !== (status === "passed")) {
    Deno.removeSync(path, { recursive: true });
    throw invalidReport(`the archive of ${id} does not agree with the report`);
  }
  rename(path, join(directory, summary.runId));
  return rowOf({ planName: id }, summary);
}

/** A scenario that never started has no archive. */
function observedFrom(scenario: ReportedScenario, archive: Uint8Array | undefined, directory: string): Observed {
  const outcome = outcomeOf(scenario);
  const failure = decisiveFailure(scenario);
  const row = archive
    ? unpack(archive, scenario, directory)
    : emptyRow({ planName: scenario.id }, ROW_OUTCOMES[outcome], failure?.message);
  return observed(outcome, failure?.code, { ...row, durationMs: scenario.duration_ms });
}

/** Throws unless all of it can be believed. */
export async function collect({ shard, worker }: Assignment, job: Snapshot, context: Destination): Promise<Observed[]> {
  const { result } = job;
  if (!result) throw invalidReport("the job ended with no report");
  if (!job.error && job.state !== result.status) throw invalidReport("the job's state is not that of its report");
  checkBound(worker.descriptor.limits, "max_report_bytes", result.report.bytes, "the report");
  const { suite } = context.bundle;
  const ids = new Set(shard.scenario_ids);
  const downloads = new Downloads(worker, job, context.interrupt);
  const report = await downloads.read({ kind: "report", ...result.report });
  const scenarios = verifyReport(report, result, suite.name, suite.scenarios.filter(({ id }) => ids.has(id)));
  const evidence = await downloads.listEvidence(scenarios.length);
  const results: Observed[] = [];
  try {
    for (const scenario of scenarios) {
      const archive = evidence.get(archivePathOf(scenario.id));
      results.push(observedFrom(scenario, archive && await downloads.read(archive), context.directory));
    }
    return results;
  } catch (thrown) {
    // None of this shard is believed now, so none of its archives may be shown as a pass.
    for (const { row } of results) {
      if (row.runId) Deno.removeSync(join(context.directory, row.runId), { recursive: true });
    }
    throw thrown;
  }
}
