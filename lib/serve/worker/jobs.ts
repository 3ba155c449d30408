/** Answers the commands of the job protocol. */
import type { IndexEntry } from "../../suites/acl/remote/artifacts.ts";
import type { JobKeys } from "../../suites/acl/remote/fields.ts";
import { hasEnded, type JobCommand, type JobOutcome, requestDigestOf } from "../../suites/acl/remote/jobs.ts";
import type { Snapshot, Submission, WorkerDescriptor } from "../../suites/acl/remote/jobs.ts";
import { checkBound } from "../../suites/acl/remote/limits.ts";
import { admit, CLOCK_SKEW_MS } from "./admission.ts";
import { type JobQueue, stoppedBy } from "./queue.ts";
import { jobProblem } from "./refusal.ts";
import { type JobStore, UNSET } from "./store.ts";

export class JobService {
  #isClosed = false;

  /** A job that was under way when the worker last ended is neither resumed nor guessed at. */
  constructor(readonly worker: WorkerDescriptor, readonly store: JobStore, readonly queue: JobQueue) {
    const now = Date.now();
    for (const entry of store.entries.filter(({ job }) => !hasEnded(job))) {
      const job = { ...entry.job, ...stoppedBy("shutdown_interrupted"), finished_at_ms: now };
      store.save({ ...entry, job, indexed_at_ms: now });
    }
  }

  answer(command: JobCommand): JobOutcome {
    if (command.operation === "inspect") return { type: "descriptor", worker: this.worker };
    if (command.operation === "submit") return { type: "job", job: this.#submit(command.job) };
    const entry = this.#find(command);
    if (command.operation === "cancel") this.queue.stop(command.job_id, "cancelled");
    if (command.operation === "renew_lease") this.#renew(entry.job, command.lease_expires_at_ms);
    return { type: "job", job: entry.job };
  }

  /** Takes no more jobs, and resolves when those that it has are ended. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.queue.stopAll();
  }

  #find({ job_id, dispatch_id }: JobKeys): IndexEntry {
    const entry = this.store.get(job_id);
    if (!entry) throw jobProblem("job_not_found", `this worker has no job ${job_id}`);
    if (entry.job.dispatch_id !== dispatch_id) throw jobProblem("dispatch_conflict", `${job_id} has another dispatch`);
    return entry;
  }

  #renew(job: Snapshot, until: number): void {
    if (hasEnded(job)) return;
    if (until < job.lease_expires_at_ms || until > job.deadline_ms) {
      throw jobProblem("lease_invalid", "a lease can only be made longer, and only up to the deadline");
    }
    checkBound(this.worker.limits, "max_lease_ms", until - Date.now() - CLOCK_SKEW_MS, "the lease");
    this.queue.renew(job.job_id, until);
  }

  #submit(submission: Submission): Snapshot {
    const { input, ...rest } = submission;
    const { job_id, dispatch_id, deadline_ms, lease_expires_at_ms } = submission;
    const request_digest = requestDigestOf(submission);
    const known = this.store.get(job_id)?.job;
    if (known?.request_digest === request_digest) return known;
    for (const { job } of this.store.entries) {
      // The id names a folder, and some systems ignore case.
      if (job.job_id.toLowerCase() === job_id.toLowerCase()) {
        throw jobProblem("job_conflict", `${job_id} is another job's id`);
      }
      if (job.dispatch_id === dispatch_id) {
        throw jobProblem("dispatch_conflict", `${dispatch_id} is another job's dispatch`);
      }
    }
    if (this.#isClosed) throw jobProblem("service_closed", "this worker is stopping");
    const files = admit(submission, this.worker);
    if (this.queue.waiting >= this.worker.limits.max_queued_jobs) {
      throw jobProblem("queue_full", "this worker's queue is full; --max-queued-jobs sets its length");
    }
    const now = Date.now();
    const times = { submitted_at_ms: now, deadline_ms, lease_expires_at_ms };
    const job: Snapshot = { job_id, dispatch_id, request_digest, state: "queued", ...times, ...UNSET };
    const entry: IndexEntry = {
      job,
      payload_state: "retained",
      indexed_at_ms: now,
      artifact_count: 0,
      artifact_bytes: 0,
    };
    this.store.create(entry, files);
    this.queue.add({ ...rest, manifest: input.manifest }, entry);
    return job;
  }
}
