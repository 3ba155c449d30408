/** The protocol by which a job is given to a worker, followed and stopped. */
import { digestOf } from "../../../core/digest.ts";
import { exactly, type Infer, listOf, oneOf, orNull, string } from "../../../core/shape/mod.ts";
import { object, tagged, taggedBy } from "../suite/tagged.ts";
import { amount, digest, id, IDENTITY, JOB_KEYS, lanes, REMOTE_ERROR, surface } from "./fields.ts";
import { INVENTORY } from "./inventory.ts";

export const JOBS_PROTOCOL = "a3s.test.remote-worker/3";
export const JOBS_PATH = "/v1/worker";
export const REPORT_TYPE = "application/vnd.a3s-test.run-result+json";

const LIMITS = object("a worker's limits", {
  max_request_bytes: amount,
  max_files: amount,
  max_file_bytes: amount,
  max_total_input_bytes: amount,
  max_job_duration_ms: amount,
  max_lease_ms: amount,
  max_queued_jobs: amount,
  max_report_bytes: amount,
  cleanup_timeout_ms: amount,
});
export type WorkerLimits = Infer<typeof LIMITS>;

export const WORKER_DESCRIPTOR = object("a worker", {
  protocol: exactly(JOBS_PROTOCOL),
  identity: IDENTITY,
  inventory: INVENTORY,
  inventory_digest: digest,
  limits: LIMITS,
});
export type WorkerDescriptor = Infer<typeof WORKER_DESCRIPTOR>;

const FILE_KEYS = { path: string, sha256: digest, contents_base64: string };
const INPUT_KEYS = { manifest: string, files: listOf(object("a file", FILE_KEYS)) };
const SUBMISSION_KEYS = {
  ...JOB_KEYS,
  worker_instance: id,
  required_image_digest: digest,
  required_inventory_digest: digest,
  issued_at_ms: amount,
  deadline_ms: amount,
  lease_expires_at_ms: amount,
  max_parallel_scenarios: lanes,
  required_surfaces: listOf(surface),
  "required_host_permission_digest?": digest,
  scenario_ids: listOf(id),
  input: object("a job's input", INPUT_KEYS),
};
const SUBMISSION = object("a job", SUBMISSION_KEYS);
export type Submission = Infer<typeof SUBMISSION>;

/** Taken with the keys in the protocol's order, whatever order they came in. */
export function requestDigestOf(job: Submission): string {
  const keys = Object.keys({ ...SUBMISSION_KEYS, ...INPUT_KEYS, ...FILE_KEYS }).map((key) => key.replace("?", ""));
  return digestOf(JSON.stringify(job, keys));
}

const ACTIVE_STATES = ["queued", "running", "cancelling"] as const;
export const JOB_STATE = oneOf([...ACTIVE_STATES, "passed", "failed", "timed_out", "cancelled", "interrupted"]);
export type JobState = Infer<typeof JOB_STATE>;

export function hasEnded({ state }: { state: JobState }): boolean {
  return !ACTIVE_STATES.some((active) => active === state);
}

const JOB_RESULT = object("a job's result", {
  run_id: string,
  suite: string,
  status: JOB_STATE,
  scenarios: object("counts", { passed: amount, failed: amount, timed_out: amount, cancelled: amount }),
  report: object("a report", { sha256: digest, bytes: amount, media_type: string }),
});
export type JobResult = Infer<typeof JOB_RESULT>;

export const SNAPSHOT = object("a job's state", {
  ...JOB_KEYS,
  request_digest: digest,
  state: JOB_STATE,
  submitted_at_ms: amount,
  "started_at_ms?": orNull(amount),
  "finished_at_ms?": orNull(amount),
  deadline_ms: amount,
  lease_expires_at_ms: amount,
  "result?": orNull(JOB_RESULT),
  "error?": orNull(REMOTE_ERROR),
});
export type Snapshot = Infer<typeof SNAPSHOT>;

const COMMAND = taggedBy("operation", "operation", {
  inspect: {},
  submit: { job: SUBMISSION },
  status: JOB_KEYS,
  renew_lease: { ...JOB_KEYS, lease_expires_at_ms: amount },
  cancel: { ...JOB_KEYS, "reason?": orNull(string) },
});
export type JobCommand = Infer<typeof COMMAND>;

const OUTCOME = tagged("outcome", {
  descriptor: { worker: WORKER_DESCRIPTOR },
  job: { job: SNAPSHOT },
  error: { error: REMOTE_ERROR },
});
export type JobOutcome = Infer<typeof OUTCOME>;

const ENVELOPE = { protocol: exactly(JOBS_PROTOCOL), request_id: id };
export const JOB_REQUEST = object("a request", { ...ENVELOPE, command: COMMAND });
export const JOB_RESPONSE = object("a reply", { ...ENVELOPE, outcome: OUTCOME });
