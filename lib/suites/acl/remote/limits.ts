/** A worker's limits. It holds each job to them, and a coordinator does too, before it sends anything. */
import { problem } from "../../../core/diagnostic.ts";
import { limit, type LimitName, LIMITS } from "../../../core/limits.ts";
import type { WorkerLimits } from "./jobs.ts";

/** For each, the limit that sets it and the end of the code that refuses a job. */
const BOUNDS = {
  max_request_bytes: { name: "WORKER_REQUEST_BYTES", code: "request_too_large" },
  max_files: { name: "WORKER_FILES", code: "input_count_invalid" },
  max_file_bytes: { name: "WORKER_FILE_BYTES", code: "input_file_too_large" },
  max_total_input_bytes: { name: "WORKER_INPUT_BYTES", code: "input_too_large" },
  max_job_duration_ms: { name: "WORKER_JOB_MS", code: "deadline_invalid" },
  max_lease_ms: { name: "WORKER_LEASE_MS", code: "lease_invalid" },
  max_report_bytes: { name: "WORKER_REPORT_BYTES", code: "report_too_large" },
} as const satisfies Record<string, { name: LimitName; code: string }>;
type Bound = keyof typeof BOUNDS;

export function limitsInForce(max_queued_jobs: number, cleanup_timeout_ms: number): WorkerLimits {
  const of = (bound: Bound): number => limit(BOUNDS[bound].name);
  return {
    max_request_bytes: of("max_request_bytes"),
    max_files: of("max_files"),
    max_file_bytes: of("max_file_bytes"),
    max_total_input_bytes: of("max_total_input_bytes"),
    max_job_duration_ms: of("max_job_duration_ms"),
    max_lease_ms: of("max_lease_ms"),
    max_queued_jobs,
    max_report_bytes: of("max_report_bytes"),
    cleanup_timeout_ms,
  };
}

/** Throws if `amount`, which is that of `what`, is over a bound. */
export function checkBound(limits: WorkerLimits, bound: Bound, amount: number, what: string): void {
  if (amount <= limits[bound]) return;
  const { name, code } = BOUNDS[bound];
  const message = `${what} is over the limit of ${limits[bound]} ${LIMITS[name].doc}`;
  throw problem(`test.worker.remote.${code}`, `${message}; set AAT_LIMIT_${name} on the worker to raise it`);
}

export interface InputFile {
  path: string;
  bytes: Uint8Array;
}

export function checkInputSize(limits: WorkerLimits, files: readonly InputFile[]): void {
  checkBound(limits, "max_files", files.length, "the job");
  for (const { path, bytes } of files) checkBound(limits, "max_file_bytes", bytes.length, path);
  checkBound(limits, "max_total_input_bytes", files.reduce((sum, { bytes }) => sum + bytes.length, 0), "the job");
}
