/** Runs and updates that go on in the background, one at a time, since they share a suite and its reports. */
import { untilAborted } from "../../core/clock.ts";
import { messageOf, Problem, problem } from "../../core/diagnostic.ts";
import { own } from "../../core/json.ts";
import { diagnosticsText } from "../../core/place.ts";
import type { JobError, SuiteJob } from "../../report/pages/views/suite.ts";

/** SpecTest's codes, by ours. */
const ERROR_CODES: Record<string, string> = {
  "outside-folder": "path_outside_root",
  "file-not-found": "not_found",
  "no-log": "not_found",
  "integrity-conflict": "integrity_conflict",
  "no-model": "llm_required",
  "locked": "locked_entity",
  "unknown-job": "job_not_found",
};

export function jobErrorOf(thrown: unknown): JobError {
  if (!(thrown instanceof Problem)) return { code: "job_failed", message: messageOf(thrown), retryable: false };
  const isRuntime = thrown.kind === "runtime";
  return {
    code: own(ERROR_CODES, thrown.code) ?? (isRuntime ? "job_failed" : "invalid_input"),
    message: diagnosticsText(thrown.diagnostics),
    retryable: isRuntime,
  };
}

/** It sets the job's `result`, and throws if the job fails. */
export type JobWork = (job: SuiteJob, signal: AbortSignal) => Promise<void>;

const MOST_JOBS_KEPT = 100;

export class Jobs {
  #all = new Map<string, { job: SuiteJob; stop: AbortController; ended: Promise<void> }>();
  #last: Promise<void> = Promise.resolve();
  #count = 0;

  get list(): SuiteJob[] {
    return [...this.#all.values()].map(({ job }) => job);
  }

  start(kind: SuiteJob["kind"], work: JobWork): SuiteJob {
    const job: SuiteJob = {
      id: `job-${++this.#count}`,
      kind,
      status: "queued",
      started_at: new Date().toISOString(),
      events: [],
    };
    const stop = new AbortController();
    this.#last = this.#last.then(() => perform(job, work, stop.signal));
    this.#all.set(job.id, { job, stop, ended: this.#last });
    for (const old of this.list.slice(0, -MOST_JOBS_KEPT)) if (old.finished_at) this.#all.delete(old.id);
    return job;
  }

  get(id: string): SuiteJob {
    return this.#entry(id).job;
  }

  /** Gives false for a job that had ended. */
  cancel(id: string): boolean {
    const { job, stop } = this.#entry(id);
    stop.abort();
    return job.finished_at === undefined;
  }

  /** Waits until the job has ended, or the signal aborts. */
  async wait(id: string, signal: AbortSignal): Promise<void> {
    await Promise.race([this.#entry(id).ended, untilAborted(signal)]);
  }

  async cancelAll(): Promise<void> {
    for (const { stop } of this.#all.values()) stop.abort();
    await this.#last;
  }

  #entry(id: string) {
    const entry = this.#all.get(id);
    if (!entry) throw problem("unknown-job", `there is no job "${id}"`);
    return entry;
  }
}

async function perform(job: SuiteJob, work: JobWork, signal: AbortSignal): Promise<void> {
  try {
    signal.throwIfAborted();
    job.status = "running";
    await work(job, signal);
    job.status = "succeeded";
  } catch (thrown) {
    job.status = signal.aborted ? "cancelled" : "failed";
    job.error = signal.aborted
      ? { code: "cancelled", message: "the job was cancelled", retryable: true }
      : jobErrorOf(thrown);
  }
  job.finished_at = new Date().toISOString();
}
