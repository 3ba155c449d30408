/**
 * Answers the commands of the artifact protocol. It reads only files that a finished job listed, and only unchanged.
 */
import { digestOfFile, shortDigest } from "../../core/digest.ts";
import { containedFile, readRange } from "../../core/files.ts";
import { join, relative } from "../../core/path.ts";
import { compareText } from "../../core/text.ts";
import type { ArtifactCommand, ArtifactOutcome, ArtifactsDescriptor } from "../../suites/acl/remote/artifacts.ts";
import type { IndexEntry, RemoteArtifact, ReportQuery } from "../../suites/acl/remote/artifacts.ts";
import { hasEnded } from "../../suites/acl/remote/jobs.ts";
import { artifactProblem } from "./refusal.ts";
import { type JobStore, placesOf } from "./store.ts";

type Command<Operation> = Extract<ArtifactCommand, { operation: Operation }>;

/**
 * A page of `items`, which are in the order of their keys. A cursor holds the last key, so items that come or go do not
 * shift it, and a digest of what was asked, so it cannot be used for another list.
 */
function pageOf<T>(
  items: readonly T[],
  keyOf: (item: T) => string,
  { asked, limit, cursor }: { asked: unknown; limit: number; cursor?: string | null },
): { items: T[]; next_cursor: string | null } {
  const prefix = `${shortDigest(JSON.stringify(asked))}:`;
  if (cursor && !cursor.startsWith(prefix)) throw artifactProblem("cursor_mismatch", "the cursor is of another list");
  const keyed = items.map((item) => ({ item, key: prefix + keyOf(item) })).sort((a, b) => compareText(a.key, b.key));
  const rest = keyed.filter(({ key }) => !cursor || key > cursor);
  const next_cursor = rest.length > limit ? rest[limit - 1].key : null;
  return { items: rest.slice(0, limit).map(({ item }) => item), next_cursor };
}

function matches({ job, indexed_at_ms }: IndexEntry, query: ReportQuery): boolean {
  return hasEnded(job) &&
    (!query.states?.length || query.states.includes(job.state)) &&
    (!query.suite || query.suite === job.result?.suite) &&
    (!query.run_id || query.run_id === job.result?.run_id) &&
    indexed_at_ms > (query.finished_after_ms ?? 0) &&
    indexed_at_ms < (query.finished_before_ms ?? Infinity);
}

/** Sorts the newest job first. */
function reportKey({ job, indexed_at_ms }: IndexEntry): string {
  return `${Number.MAX_SAFE_INTEGER - indexed_at_ms}:${job.job_id}`;
}

export class ArtifactService {
  /** The file that was last found to match its digest, so that a large one is not hashed again for each chunk. */
  #verified?: string;
  /** The list of the job that was last asked about, since its files are read one after another. */
  #listed?: { entry: IndexEntry; artifacts: RemoteArtifact[] };

  constructor(readonly service: ArtifactsDescriptor, readonly store: JobStore) {}

  async answer(command: ArtifactCommand): Promise<ArtifactOutcome> {
    if (command.operation === "inspect") return { type: "descriptor", service: this.service };
    if (command.operation === "list_reports") {
      const { limit, cursor, ...asked } = command.query;
      const found = this.store.entries.filter((entry) => matches(entry, command.query));
      const { items, next_cursor } = pageOf(found, reportKey, { asked, limit, cursor });
      return { type: "reports", page: { reports: items, next_cursor } };
    }
    const entry = this.#find(command);
    if (this.#listed?.entry !== entry) this.#listed = { entry, artifacts: this.store.artifactsOf(entry) };
    const { artifacts } = this.#listed;
    const { job_id, dispatch_id, request_digest } = entry.job;
    const ofJob = { job_id, dispatch_id, request_digest };
    if (command.operation === "read") {
      return { type: "chunk", chunk: { ...ofJob, ...await this.#read(entry, artifacts, command) } };
    }
    const keyOf = ({ path }: RemoteArtifact): string => path ?? "";
    const { items, next_cursor } = pageOf(artifacts, keyOf, { ...command, asked: request_digest });
    return { type: "artifacts", page: { ...ofJob, artifacts: items, next_cursor } };
  }

  #find({ job_id, dispatch_id, expected_request_digest }: Command<"list_artifacts" | "read">): IndexEntry {
    const entry = this.store.get(job_id);
    if (!entry || !hasEnded(entry.job)) throw artifactProblem("job_not_found", `no job ${job_id} has ended here`);
    if (entry.job.dispatch_id !== dispatch_id) {
      throw artifactProblem("dispatch_mismatch", `${job_id} has another dispatch`);
    }
    if (entry.job.request_digest !== expected_request_digest) {
      throw artifactProblem("request_mismatch", `${job_id} was submitted with another request`);
    }
    return entry;
  }

  async #read(entry: IndexEntry, artifacts: readonly RemoteArtifact[], command: Command<"read">) {
    const { artifact: wanted, offset, max_bytes } = command;
    if (entry.payload_state === "pruned") {
      throw artifactProblem("payload_pruned", "the job's files are past the retention");
    }
    const wantedPath = wanted.kind === "evidence" ? wanted.path : null;
    const artifact = artifacts.find(({ path }) => path === wantedPath);
    if (!artifact) throw artifactProblem("not_found", "the job has no such artifact");
    if (artifact.sha256 !== wanted.sha256) throw artifactProblem("digest_mismatch", "the artifact has another digest");
    if (offset > artifact.bytes) throw artifactProblem("chunk_invalid", "the offset is past the end of the artifact");
    using file = Deno.openSync(await this.#unchangedFile(entry, artifact));
    const bytes = readRange(file, offset, Math.min(max_bytes, artifact.bytes - offset));
    return { artifact, offset, contents_base64: bytes.toBase64(), eof: offset + bytes.length === artifact.bytes };
  }

  async #unchangedFile({ job }: IndexEntry, { path, sha256 }: RemoteArtifact): Promise<string> {
    const { folder, report, evidence } = placesOf(this.store.root, job.job_id);
    const file = containedFile(folder, relative(folder, path ? join(evidence, path) : report));
    if (!file) throw artifactProblem("file_invalid", "the artifact's file is gone, or leads out of the job's folder");
    const { ino, size, mtime, ctime } = Deno.statSync(file);
    const stamp = JSON.stringify([file, sha256, ino, size, mtime, ctime]);
    if (stamp !== this.#verified && await digestOfFile(file) !== sha256) {
      throw artifactProblem("digest_mismatch", "the artifact's file has changed since the job ended");
    }
    this.#verified = stamp;
    return file;
  }
}
