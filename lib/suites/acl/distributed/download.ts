/**
 * Fetches the files of a finished job. Nothing is handed on unless it has the size and the digest that were promised.
 */
import { digestOf } from "../../../core/digest.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { PAGE_LIMITS, type RemoteArtifact } from "../remote/artifacts.ts";
import type { Snapshot } from "../remote/jobs.ts";
import { invalidReply, WorkerProblem } from "./client.ts";
import type { Worker } from "./workers.ts";

export function invalidReport(message: string): WorkerProblem {
  return new WorkerProblem("test.distributed.report_invalid", message);
}

export class Downloads {
  readonly #about: { job_id: string; dispatch_id: string; expected_request_digest: string };

  /** After `interrupt`, files are still fetched, but a request that fails is not sent again. */
  constructor(
    readonly worker: Worker,
    { job_id, dispatch_id, request_digest }: Snapshot,
    readonly interrupt: AbortSignal,
  ) {
    this.#about = { job_id, dispatch_id, expected_request_digest: request_digest };
  }

  /** By path. `scenarios` is how many the job had, each of which adds its archive to the list. */
  async listEvidence(scenarios: number): Promise<Map<string, RemoteArtifact>> {
    const { client, artifacts: { limits } } = this.worker;
    const pageSize = Math.min(limits.max_artifact_page_size, PAGE_LIMITS.max_artifact_page_size);
    const mostPages = Math.ceil((limits.max_artifacts_per_job + scenarios + 1) / pageSize);
    const found = new Map<string, RemoteArtifact>();
    let cursor: string | null | undefined;
    for (let pages = 0; pages < mostPages; pages++) {
      const command = { operation: "list_artifacts", ...this.#about, limit: pageSize, cursor } as const;
      const { page } = await client.persistently(() => client.askArtifacts(command, "artifacts"), this.interrupt);
      for (const artifact of page.artifacts) if (artifact.path) found.set(artifact.path, artifact);
      cursor = page.next_cursor;
      if (!cursor) return found;
    }
    throw invalidReply("its list of the job's files is longer than its own limit");
  }

  async read({ path, sha256, bytes: size }: RemoteArtifact): Promise<Uint8Array> {
    const { client, artifacts: { limits } } = this.worker;
    const name = path ?? "the report";
    if (size > limit("IMPORT_BYTES")) throw overLimit("IMPORT_BYTES", name);
    const artifact = path ? { kind: "evidence", path, sha256 } as const : { kind: "report", sha256 } as const;
    const max_bytes = Math.min(limits.max_chunk_bytes, PAGE_LIMITS.max_chunk_bytes);
    const whole = new Uint8Array(size);
    for (let offset = 0; offset < size;) {
      const command = { operation: "read", ...this.#about, artifact, offset, max_bytes } as const;
      const { chunk } = await client.persistently(() => client.askArtifacts(command, "chunk"), this.interrupt);
      const bytes = Uint8Array.fromBase64(chunk.contents_base64);
      const end = offset + bytes.length;
      if (chunk.offset !== offset || end === offset || end > size || chunk.eof !== (end === size)) {
        throw invalidReport(`${name} does not have the size that was promised`);
      }
      whole.set(bytes, offset);
      offset = end;
    }
    if (digestOf(whole) !== sha256) throw invalidReport(`${name} does not match its digest`);
    return whole;
  }
}
