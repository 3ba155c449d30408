/** Runs one shard, and gives a result for each of its scenarios, whatever becomes of its worker. */
import { messageOf, Problem } from "../../../core/diagnostic.ts";
import type { TestOutcome } from "../../../run/batch/history.ts";
import type { Snapshot } from "../remote/jobs.ts";
import { WorkerProblem } from "./client.ts";
import { collect, type Destination, type Observed, unobserved } from "./collect.ts";
import { Dispatch } from "./dispatch.ts";
import { invalidReport } from "./download.ts";
import type { ShardIssue } from "./formats.ts";
import type { Assignment } from "./plan.ts";

export interface ShardResult {
  observed: Observed[];
  issue?: ShardIssue;
}

export interface ShardContext extends Destination {
  runId: string;
  /** Called once the job has been sent, or could not be. */
  onSent(): void;
}

/** What a job that ended with an error makes of the scenarios that it did not finish. */
function outcomeOfStop({ state, error }: Snapshot): TestOutcome {
  if (state === "timed_out" || state === "interrupted") return state;
  return error?.code === "test.worker.remote.cancelled" ? "cancelled" : "infrastructure_failed";
}

export async function runShard(assignment: Assignment, context: ShardContext): Promise<ShardResult> {
  const { shard, worker } = assignment;

  /** Gives each scenario `outcome`, but for those among `finished`. */
  function cutShort(outcome: TestOutcome, { code, message }: Problem, finished: Observed[] = []): ShardResult {
    const done = new Set(finished.map(({ row }) => row.planName));
    const why = `worker "${shard.worker_instance}": ${message}`;
    const rest = shard.scenario_ids.filter((id) => !done.has(id)).map((id) => unobserved(id, outcome, code, why));
    const issue = { shard_index: shard.index, worker_instance: shard.worker_instance, code, message };
    return {
      observed: [...finished, ...rest],
      issue: context.interrupt.aborted && outcome === "cancelled" ? undefined : issue,
    };
  }

  try {
    const job = await new Dispatch(assignment, context.runId, context.bundle.input).run(
      context.interrupt,
      context.onSent,
    );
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
