/** Runs one shard, and gives a result for each of its scenarios, whatever becomes of its worker. */
import { messageOf, Problem } from "../../../core/diagnostic.ts";
import { kindOf, rename } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { importRecord } from "../../../run/archive/bundle.ts";
import { openRun, summarize } from "../../../run/archive/read.ts";
import { type BatchRow, emptyRow, rowOf } from "../../../run/archive/rows.ts";
import type { TestOutcome } from "../../../run/batch/history.ts";
import { decisiveFailure, outcomeOf } from "../execute/results.ts";
import { archivePathOf } from "../remote/artifacts.ts";
import type { Snapshot } from "../remote/jobs.ts";
import { checkBound } from "../remote/limits.ts";
import type { Bundle } from "./bundle.ts";
import { WorkerProblem } from "./client.ts";
import { Dispatch } from "./dispatch.ts";
import { Downloads, invalidReport } from "./download.ts";
import type { ShardIssue } from "./formats.ts";
import type { Assignment } from "./plan.ts";
import { type ReportedScenario, verifyReport } from "./report.ts";

export interface Observed {
  outcome: TestOutcome;
  failureCode?: string;
  /** Its row in the run's batch, which has its id and its duration. */
  row: BatchRow;
}

export interface ShardResult {
  observed: Observed[];
  issue?: ShardIssue;
}

export interface ShardContext {
  bundle: Bundle;
  runId: string;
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
  const countsAs = outcome === "infrastructure_failed" || outcome === "timed_out" ? outcome : undefined;
  return { outcome, failureCode, row: { ...row, countsAs } };
}

/** What a job that ended with an error makes of the scenarios that it did not finish. */
function outcomeOfStop({ state, error }: Snapshot): TestOutcome {
  if (state === "timed_out" || state === "interrupted") return state;
  return error?.code === "test.worker.remote.cancelled" ? "cancelled" : "infrastructure_failed";
}

/** Unpacks a scenario's archive under its run's id, and gives its row. */
function unpack(bytes: Uint8Array, { id, status, duration_ms }: ReportedScenario, directory: string): BatchRow {
  const { path } = importRecord(bytes, archivePathOf(id), directory);
  const summary = summarize(openRun(path));
  const isFree = /^run-[\w-]+$/.test(summary.runId) && !kindOf(join(directory, summary.runId));
  if (!isFree || summary.planName !== id || (summary.outcome === "passed") !== (status === "passed")) {
    Deno.removeSync(path, { recursive: true });
    throw invalidReport(`the archive of ${id} does not agree with the report`);
  }
  rename(path, join(directory, summary.runId));
  return { ...rowOf({ planName: id }, summary), durationMs: duration_ms };
}

/** Fetches and checks the report and the archives of a job that has ended. */
async function collect({ shard, worker }: Assignment, job: Snapshot, context: ShardContext): Promise<Observed[]> {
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
  for (const scenario of scenarios) {
    const outcome = outcomeOf(scenario);
    const failure = decisiveFailure(scenario);
    const archive = evidence.get(archivePathOf(scenario.id));
    // A scenario that never started has no archive.
    const row = archive ? unpack(await downloads.read(archive), scenario, context.directory) : {
      ...emptyRow({ planName: scenario.id }, ROW_OUTCOMES[outcome], failure?.message),
      durationMs: scenario.duration_ms,
    };
    results.push(observed(outcome, failure?.code, row));
  }
  return results;
}

export async function runShard(assignment: Assignment, context: ShardContext): Promise<ShardResult> {
  const { shard, worker } = assignment;

  /** Gives each scenario `outcome`, but for those among `finished`. */
  function cutShort(outcome: TestOutcome, { code, message }: Problem, finished: Observed[] = []): ShardResult {
    const done = new Set(finished.map(({ row }) => row.planName));
    const rest = shard.scenario_ids.filter((id) => !done.has(id)).map((planName) => {
      const why = `worker "${shard.worker_instance}": ${message}`;
      return observed(outcome, code, emptyRow({ planName }, ROW_OUTCOMES[outcome], why));
    });
    const issue = { shard_index: shard.index, worker_instance: shard.worker_instance, code, message };
    return {
      observed: [...finished, ...rest],
      issue: context.interrupt.aborted && outcome === "cancelled" ? undefined : issue,
    };
  }

  try {
    const job = await new Dispatch(assignment, context.runId, context.bundle.input).run(context.interrupt);
    if (!job.error) return { observed: await collect(assignment, job, context) };
    const outcome = outcomeOfStop(job);
    // What ended before a deadline or a Ctrl-C stands. A job that lost its lease or its worker proves nothing.
    const mayKeepSome = job.result?.status === "cancelled" && (outcome === "timed_out" || outcome === "cancelled");
    const reported = mayKeepSome ? await collect(assignment, job, context) : [];
    return cutShort(
      outcome,
      worker.client.problemFrom(job.error),
      reported.filter((one) => one.outcome !== "cancelled"),
    );
  } catch (thrown) {
    if (context.interrupt.aborted) {
      return cutShort("cancelled", new WorkerProblem("test.distributed.cancelled", "interrupted"));
    }
    const fault = thrown instanceof Problem ? thrown : invalidReport(messageOf(thrown));
    return cutShort("infrastructure_failed", fault);
  }
}
