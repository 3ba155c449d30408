/**
 * What a worker keeps of its jobs. `jobs/<id>/job.json` is a job's record. Beside it, `payload/` holds its input
 * while it runs, and then its report and its evidence, and is removed long before the record is.
 */
import { messageOf, problem } from "../../core/diagnostic.ts";
import { fileProblem, kindOf, listFolder, tryLockFile, writeAtomically } from "../../core/files.ts";
import { displayPath, join } from "../../core/path.ts";
import { decodeJson, exactly, listOf } from "../../core/shape/mod.ts";
import { writeJsonFile } from "../../run/archive/write.ts";
import { ARTIFACT, INDEX_ENTRY, type IndexEntry } from "../../suites/acl/remote/artifacts.ts";
import type { RemoteArtifact, RetentionPolicy } from "../../suites/acl/remote/artifacts.ts";
import { hasEnded } from "../../suites/acl/remote/jobs.ts";
import type { InputFile } from "../../suites/acl/remote/limits.ts";
import { object } from "../../suites/acl/suite/tagged.ts";

const VERSION = 1;
const RECORD_FILE = object("job.json", { version: exactly(VERSION), entry: INDEX_ENTRY });
const ARTIFACTS_FILE = object("artifacts.json", { version: exactly(VERSION), artifacts: listOf(ARTIFACT) });

/** The parts of a job's state that are null until it has them. Decoding leaves them out. */
export const UNSET = { started_at_ms: null, finished_at_ms: null, result: null, error: null };

/** Where the parts of one job lie. */
export function placesOf(root: string, jobId: string) {
  const folder = join(root, "jobs", jobId);
  const payload = join(folder, "payload");
  return {
    folder,
    record: join(folder, "job.json"),
    artifacts: join(folder, "artifacts.json"),
    payload,
    input: join(payload, "input"),
    archives: join(payload, "archives"),
    evidence: join(payload, "evidence"),
    report: join(payload, "report.json"),
  };
}
export type JobPlaces = ReturnType<typeof placesOf>;

export function removeAll(folder: string): void {
  if (kindOf(folder)) Deno.removeSync(folder, { recursive: true });
}

export class JobStore {
  readonly #entries = new Map<string, IndexEntry>();
  readonly #lock: Deno.FsFile;

  /** Takes the folder for this process alone. A record that cannot be read is left where it is, and `warn` is told. */
  constructor(readonly root: string, readonly retention: RetentionPolicy, warn: (message: string) => void) {
    const lock = tryLockFile(join(root, "worker.lock"));
    if (!lock) {
      const message = `another worker is using ${displayPath(root)}`;
      throw problem("test.worker.remote.state_locked", message, { advice: "give each its own --state-root" });
    }
    this.#lock = lock;
    try {
      Deno.mkdirSync(join(root, "jobs"), { recursive: true, mode: 0o700 });
    } catch (cause) {
      throw fileProblem("create", join(root, "jobs"), cause);
    }
    for (const { name } of listFolder(join(root, "jobs"))) {
      try {
        const { entry } = decodeJson(RECORD_FILE, JSON.parse(Deno.readTextFileSync(placesOf(root, name).record)));
        this.#entries.set(name, { ...entry, job: { ...UNSET, ...entry.job } });
      } catch (thrown) {
        warn(`${displayPath(placesOf(root, name).folder)} is left out: ${messageOf(thrown)}`);
      }
    }
  }

  get entries(): IndexEntry[] {
    return [...this.#entries.values()];
  }

  get(jobId: string): IndexEntry | undefined {
    return this.#entries.get(jobId);
  }

  /** Stores all of a new job, or none of it. */
  create(entry: IndexEntry, files: readonly InputFile[]): void {
    const places = placesOf(this.root, entry.job.job_id);
    // This fails if the folder is there already, so that nothing of another job is taken over or removed.
    Deno.mkdirSync(places.folder);
    try {
      this.save(entry);
      for (const { path, bytes } of files) writeAtomically(join(places.input, path), bytes);
    } catch (thrown) {
      this.#forget(entry);
      throw thrown;
    }
  }

  save(entry: IndexEntry): void {
    this.#entries.set(entry.job.job_id, entry);
    writeJsonFile(placesOf(this.root, entry.job.job_id).record, { version: VERSION, entry });
  }

  saveArtifacts(jobId: string, artifacts: readonly RemoteArtifact[]): void {
    writeJsonFile(placesOf(this.root, jobId).artifacts, { version: VERSION, artifacts });
  }

  artifactsOf({ job, artifact_count }: IndexEntry): RemoteArtifact[] {
    if (artifact_count === 0) return [];
    const file = JSON.parse(Deno.readTextFileSync(placesOf(this.root, job.job_id).artifacts));
    return decodeJson(ARTIFACTS_FILE, file).artifacts.map((one) => ({ ...one, path: one.path ?? null }));
  }

  /** Removes what is past the retention, oldest first. A job that has not ended is never touched. */
  prune(): void {
    const { max_retained_jobs, max_retained_bytes, max_retention_age_ms } = this.retention;
    const { max_indexed_jobs, max_index_age_ms } = this.retention;
    const newestFirst = this.entries.filter(({ job }) => hasEnded(job)).sort((a, b) =>
      b.indexed_at_ms - a.indexed_at_ms
    );
    let bytes = 0;
    for (const [newer, entry] of newestFirst.entries()) {
      const age = Date.now() - entry.indexed_at_ms;
      if (entry.payload_state === "retained") {
        // No request can read a job's input, so only its artifacts are kept, and counted.
        removeAll(placesOf(this.root, entry.job.job_id).input);
        bytes += entry.artifact_bytes;
      }
      const isKept = newer < max_retained_jobs && bytes <= max_retained_bytes && age <= max_retention_age_ms;
      if (newer >= max_indexed_jobs || age > max_index_age_ms) this.#forget(entry);
      else if (!isKept && entry.payload_state === "retained") {
        // In this order, a crash in between leaves the rest to the next pruning.
        removeAll(placesOf(this.root, entry.job.job_id).payload);
        this.save({ ...entry, payload_state: "pruned" });
      }
    }
  }

  close(): void {
    this.#lock.close();
  }

  #forget({ job }: IndexEntry): void {
    const places = placesOf(this.root, job.job_id);
    removeAll(places.payload);
    removeAll(places.folder);
    this.#entries.delete(job.job_id);
  }
}
