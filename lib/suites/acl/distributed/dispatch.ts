/** Gives a worker its job, keeps the lease on it, and waits for its end. */
import { systemClock } from "../../../core/clock.ts";
import { hasEnded, type JobCommand, requestDigestOf, type Snapshot, type Submission } from "../remote/jobs.ts";
import { invalidReply, WorkerProblem } from "./client.ts";
import type { Assignment } from "./plan.ts";

/** Beyond its own cleanup time, how long a worker gets to end a job and list its evidence. */
const GRACE_MS = 30_000;
const CANCEL_MS = 5000;

function submissionOf({ shard, worker }: Assignment, runId: string, input: Submission["input"]): Submission {
  const { index, predicted_duration_ms: _, required_host_permission_digest, ...required } = shard;
  const { jobTimeoutMs, leaseMs } = worker.client.timing;
  const now = Date.now();
  return {
    job_id: `${runId}-${index}`,
    dispatch_id: `dispatch-${crypto.randomUUID()}`,
    issued_at_ms: now,
    deadline_ms: now + jobTimeoutMs,
    lease_expires_at_ms: now + leaseMs,
    required_host_permission_digest: required_host_permission_digest ?? undefined,
    ...required,
    input,
  };
}

export class Dispatch {
  readonly #job: Submission;
  readonly #digest: string;

  constructor(readonly assignment: Assignment, runId: string, input: Submission["input"]) {
    this.#job = submissionOf(assignment, runId, input);
    this.#digest = requestDigestOf(this.#job);
  }

  /**
   * Gives the job as it ended. An interrupt cancels it, and so does any failure to follow it. `onSent` is called once
   * it has been sent, or could not be.
   */
  async run(interrupt: AbortSignal, onSent: () => void): Promise<Snapshot> {
    const following = new AbortController();
    try {
      // A worker answers an exact repeat with the same job, so it is safe to submit again.
      await this.#insist({ operation: "submit", job: this.#job }, interrupt).finally(onSent);
      this.#keepLease(following.signal);
      return await this.#waitForEnd(this.#job.deadline_ms, interrupt);
    } catch (thrown) {
      const cancel = { operation: "cancel", ...this.#keys, reason: "its coordinator stopped" } as const;
      const cancelled = await this.#ask(cancel, AbortSignal.timeout(CANCEL_MS)).catch(() => undefined);
      if (!cancelled || !interrupt.aborted) throw thrown;
      return await this.#waitForEnd(Date.now(), following.signal);
    } finally {
      following.abort();
    }
  }

  get #keys() {
    return { job_id: this.#job.job_id, dispatch_id: this.#job.dispatch_id };
  }

  async #ask(command: JobCommand, signal: AbortSignal): Promise<Snapshot> {
    const { job } = await this.assignment.worker.client.askJobs(command, "job", signal);
    const isOurs = job.job_id === this.#job.job_id && job.dispatch_id === this.#job.dispatch_id;
    if (!isOurs || job.request_digest !== this.#digest) throw invalidReply("it answered about another job");
    return job;
  }

  #insist(command: JobCommand, signal: AbortSignal): Promise<Snapshot> {
    return this.assignment.worker.client.persistently(() => this.#ask(command, signal), signal);
  }

  /** No renewal waits for the one before. If they all fail, the worker ends the job, and its status says so. */
  #keepLease(until: AbortSignal): void {
    const { leaseMs } = this.assignment.worker.client.timing;
    const renew = (): void => {
      const lease_expires_at_ms = Math.min(Date.now() + leaseMs, this.#job.deadline_ms);
      this.#ask({ operation: "renew_lease", ...this.#keys, lease_expires_at_ms }, until).catch(() => {});
    };
    const timer = setInterval(renew, leaseMs / 3);
    until.addEventListener("abort", () => clearInterval(timer));
    renew();
  }

  /** `stopsAt` is when the worker should begin to end the job. */
  async #waitForEnd(stopsAt: number, signal: AbortSignal): Promise<Snapshot> {
    const { client, descriptor } = this.assignment.worker;
    const giveUpAt = stopsAt + descriptor.limits.cleanup_timeout_ms + GRACE_MS;
    while (true) {
      const job = await this.#insist({ operation: "status", ...this.#keys }, signal);
      if (hasEnded(job)) return job;
      if (Date.now() > giveUpAt) {
        throw new WorkerProblem("test.distributed.status_unavailable", "it did not end the job in time");
      }
      await systemClock.sleep(client.timing.pollIntervalMs, signal);
    }
  }
}
