/** The protocol by which the report and the evidence of a finished job are listed and read. */
import { boolean, exactly, type Infer, integerFrom, listOf, oneOf, orNull, string } from "../../../core/shape/mod.ts";
import { object, tagged, taggedBy } from "../suite/tagged.ts";
import { amount, digest, id, IDENTITY, JOB_KEYS, REMOTE_ERROR } from "./fields.ts";
import { JOB_STATE, SNAPSHOT } from "./jobs.ts";

export const ARTIFACTS_PROTOCOL = "a3s.test.remote-artifacts/1";
export const ARTIFACTS_PATH = "/v1/artifacts";
export const PAGE_LIMITS = { max_report_page_size: 100, max_artifact_page_size: 256, max_chunk_bytes: 2 ** 20 };

/** The path, among a job's evidence, of a scenario's whole archive. No scenario's own folder has a dot in its name. */
export function archivePathOf(scenarioId: string): string {
  return `${scenarioId}.aar`;
}

const RETENTION = object("a retention policy", {
  max_retained_jobs: amount,
  max_retained_bytes: amount,
  max_retention_age_ms: amount,
  max_indexed_jobs: amount,
  max_index_age_ms: amount,
});
export type RetentionPolicy = Infer<typeof RETENTION>;

export const ARTIFACTS_DESCRIPTOR = object("an artifact service", {
  protocol: exactly(ARTIFACTS_PROTOCOL),
  worker: IDENTITY,
  inventory_digest: digest,
  retention: RETENTION,
  limits: object("its limits", {
    max_report_page_size: amount,
    max_artifact_page_size: amount,
    max_chunk_bytes: amount,
    max_artifacts_per_job: amount,
  }),
});
export type ArtifactsDescriptor = Infer<typeof ARTIFACTS_DESCRIPTOR>;

export const ARTIFACT = object("an artifact", {
  kind: oneOf(["report", "evidence"]),
  "path?": orNull(string),
  sha256: digest,
  bytes: amount,
  media_type: string,
});
export type RemoteArtifact = Infer<typeof ARTIFACT>;

export const INDEX_ENTRY = object("a job's record", {
  job: SNAPSHOT,
  payload_state: oneOf(["retained", "pruned"]),
  indexed_at_ms: amount,
  artifact_count: amount,
  artifact_bytes: amount,
});
export type IndexEntry = Infer<typeof INDEX_ENTRY>;

const QUERY = object("a query", {
  "states?": listOf(JOB_STATE),
  "suite?": orNull(string),
  "run_id?": orNull(string),
  "finished_after_ms?": orNull(amount),
  "finished_before_ms?": orNull(amount),
  limit: integerFrom(1, PAGE_LIMITS.max_report_page_size),
  "cursor?": orNull(string),
});
export type ReportQuery = Infer<typeof QUERY>;

const ABOUT_JOB = { ...JOB_KEYS, expected_request_digest: digest };
const COMMAND = taggedBy("operation", "operation", {
  inspect: {},
  list_reports: { query: QUERY },
  list_artifacts: {
    ...ABOUT_JOB,
    limit: integerFrom(1, PAGE_LIMITS.max_artifact_page_size),
    "cursor?": orNull(string),
  },
  read: {
    ...ABOUT_JOB,
    artifact: taggedBy("kind", "kind", { report: { sha256: digest }, evidence: { path: string, sha256: digest } }),
    offset: amount,
    max_bytes: integerFrom(1, PAGE_LIMITS.max_chunk_bytes),
  },
});
export type ArtifactCommand = Infer<typeof COMMAND>;

const OF_JOB = { ...JOB_KEYS, request_digest: digest };
const NEXT_PAGE = { "next_cursor?": orNull(string) };
const OUTCOME = tagged("outcome", {
  descriptor: { service: ARTIFACTS_DESCRIPTOR },
  reports: { page: object("a page", { reports: listOf(INDEX_ENTRY), ...NEXT_PAGE }) },
  artifacts: { page: object("a page", { ...OF_JOB, artifacts: listOf(ARTIFACT), ...NEXT_PAGE }) },
  chunk: {
    chunk: object("a chunk", { ...OF_JOB, artifact: ARTIFACT, offset: amount, contents_base64: string, eof: boolean }),
  },
  error: { error: REMOTE_ERROR },
});
export type ArtifactOutcome = Infer<typeof OUTCOME>;

const ENVELOPE = { protocol: exactly(ARTIFACTS_PROTOCOL), request_id: id };
export const ARTIFACT_REQUEST = object("a request", { ...ENVELOPE, command: COMMAND });
export const ARTIFACT_RESPONSE = object("a reply", { ...ENVELOPE, outcome: OUTCOME });
