/** A worker's jobs, from when they are accepted until they end. One runs at a time, and only while its lease lasts. */
import { clearAlarm, setAlarm } from "../../core/alarm.ts";
import { messageOf } from "../../core/diagnostic.ts";
import type { IndexEntry } from "../../suites/acl/remote/artifacts.ts";
import type { JobState, Snapshot } from "../../suites/acl/remote/jobs.ts";
import type { Executed, Task } from "./execute.ts";
import { jobProblem, remoteErrorOf } from "./refusal.ts";
import type { JobStore } from "./store.ts";

/** Why a job was ended early, with the state that this leaves it in. */
const STOPS = {
  cancelled: { state: "cancelled", message: "the job was cancelled" },
  lease_expired: { state: "cancelled", message: "the job's lease lapsed: its coordinator stopped renewing it" },
  deadline_exceeded: { state: "timed_out", message: "the job's deadline passed" },
  shutdown_interrupted: { state: "interrupted", message: "the worker was stopped during the job" },
} as const satisfies Record<string, { state: JobState; message: string }>;
type Stop = keyof typeof STOPS;

type Ending = Pick<Snapshot, "state" | "result" | "error">;

export function stoppedBy(stop: Stop): Ending {
  const { state, message } = STOPS[stop];
  return { state, error: remoteErrorOf(jobProblem(stop, message)) };
}

interface ActiveJob {
  task: Task;
  entry: IndexEntry;
  controller: AbortController;
  onExpiry(): void;
  stop?: Stop;
}

export interface QueueOptions {
  store: JobStore;
  execute(task: Task, signal: AbortSignal): Promise<Executed>;
  /** Hears of each change of a job's state. */
  onChange(job: Snapshot): void;
  warn(message: string): void;
}

export class JobQueue {
  /** By id, in the order that they came. */
  readonly #active = new Map<string, ActiveJob>();
  #running?: Promise<void>;

  constructor(readonly options: QueueOptions) {}

  get waiting(): number {
    return [...this.#active.values()].filter(({ entry }) => entry.job.state === "queued").length;
  }

  add(task: Task, entry: IndexEntry): void {
    const onExpiry = (): void => {
      const { lease_expires_at_ms, deadline_ms } = active.entry.job;
      this.stop(task.job_id, lease_expires_at_ms < deadline_ms ? "lease_expired" : "deadline_exceeded");
    };
    const active: ActiveJob = { task, entry, controller: new AbortController(), onExpiry };
    this.#active.set(task.job_id, active);
    setAlarm(onExpiry, task.lease_expires_at_ms - Date.now());
    this.#startNext();
  }

  /** Does nothing to a job that has been stopped. */
  renew(jobId: string, lease_expires_at_ms: number): void {
    const active = this.#active.get(jobId);
    if (!active || active.stop) return;
    setAlarm(active.onExpiry, lease_expires_at_ms - Date.now());
    this.#update(active, { lease_expires_at_ms });
  }

  /** A running job ends only once its browsers and programs have. */
  stop(jobId: string, stop: Stop): void {
    const active = this.#active.get(jobId);
    if (!active || active.stop) return;
    active.stop = stop;
    if (active.entry.job.state === "queued") return this.#end(active, stoppedBy(stop));
    this.#update(active, { state: "cancelling" });
    active.controller.abort();
  }

  async stopAll(): Promise<void> {
    for (const jobId of [...this.#active.keys()]) this.stop(jobId, "shutdown_interrupted");
    await this.#running;
  }

  #startNext(): void {
    const [next] = this.#active.values();
    if (this.#running || !next) return;
    this.#running = this.#run(next).finally(() => {
      this.#running = undefined;
      this.#startNext();
    });
  }

  async #run(active: ActiveJob): Promise<void> {
    this.#update(active, { state: "running", started_at_ms: Date.now() });
    let ending: Ending;
    try {
      const { result, artifacts } = await this.options.execute(active.task, active.controller.signal);
      this.options.store.saveArtifacts(active.task.job_id, artifacts);
      active.entry.artifact_count = artifacts.length;
      active.entry.artifact_bytes = artifacts.reduce((sum, { bytes }) => sum + bytes, 0);
      ending = { state: result.status, result };
    } catch (thrown) {
      ending = { state: "failed", error: remoteErrorOf(thrown) };
    }
    this.#end(active, { ...ending, ...active.stop && stoppedBy(active.stop) });
  }

  #end(active: ActiveJob, ending: Ending): void {
    clearAlarm(active.onExpiry);
    this.#active.delete(active.task.job_id);
    active.entry.indexed_at_ms = Date.now();
    this.#update(active, { ...ending, finished_at_ms: active.entry.indexed_at_ms });
  }

  /** A full disk must not keep a job from ending. After a restart, that job reads as interrupted. */
  #update({ entry }: ActiveJob, change: Partial<Snapshot>): void {
    entry.job = { ...entry.job, ...change };
    try {
      this.options.store.save(entry);
    } catch (thrown) {
      this.options.warn(messageOf(thrown));
    }
    if (change.state) this.options.onChange(entry.job);
  }
}
