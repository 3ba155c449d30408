/** Replays stored runs against today's files, and keeps what differed. */
import { problem } from "../../core/diagnostic.ts";
import { join } from "../../core/path.ts";
import { type Replayed, requestDiff } from "../../report/diff/replay.ts";
import { UNFINISHED_BATCH } from "../../run/archive/batch.ts";
import { type Batch, type BatchRow, rowLabel } from "../../run/archive/rows.ts";
import { openRun } from "../../run/archive/read.ts";
import type { Job } from "../../run/batch/schedule.ts";
import { replayOf } from "../../run/replay.ts";
import type { Run, RunOptions, RunReport } from "../../run/run.ts";
import { startAgain, type Today } from "./starters.ts";

export class ReplaySession {
  readonly replays: Replayed[] = [];

  constructor(private readonly today: Today, private readonly newRun: (options: RunOptions) => Run) {}

  async replay(location: string, label?: string): Promise<RunReport> {
    const stored = openRun(location);
    const { run, replayer } = replayOf(stored, this.newRun);
    const report = await startAgain(stored, this.today, () => run);
    this.replays.push({
      run: stored.metadata.runId,
      plan: label ?? stored.metadata.planName,
      outcome: report.result.outcome,
      recorded_outcome: stored.result.outcome,
      error: report.result.error,
      matched_requests: replayer.matched,
      differences: replayer.divergences.map(requestDiff),
    });
    return report;
  }

  /** A job for each test of the batch in `folder`. One that should have run, but has no recording, is an error. */
  jobsOf(batch: Batch, folder: string): Job[] {
    const refusal = (why: string) => problem("not-replayable", `${batch.metadata.batchId} cannot be replayed: ${why}`);
    if (batch.unfinished) throw refusal(UNFINISHED_BATCH);
    if (!batch.runs.some(({ runId }) => runId)) throw refusal("it holds no run to replay");
    return batch.runs.filter(({ duplicateOf, skipReason }) => !duplicateOf && !skipReason).map((row) => {
      const { planName, layers, permutation } = row;
      return { planName, layers, permutation, run: () => this.#replayRow(row, folder) };
    });
  }

  #replayRow(row: BatchRow, folder: string): Promise<RunReport> {
    if (row.runId) return this.replay(join(folder, row.runId), rowLabel(row));
    const why = row.error ?? "it was not started after a failure";
    return Promise.reject(problem("not-replayable", `the batch has no recording of this test: ${why}`));
  }
}
