/** Checks all of a job in memory, so that one that is refused leaves nothing on disk. */
import { digestOf } from "../../core/digest.ts";
import { shorten } from "../../core/text.ts";
import { isPortablePath, SURFACES } from "../../suites/acl/remote/fields.ts";
import { hostPermissionDigest } from "../../suites/acl/remote/inventory.ts";
import type { Submission, WorkerDescriptor, WorkerLimits } from "../../suites/acl/remote/jobs.ts";
import { checkBound, checkInputSize, type InputFile } from "../../suites/acl/remote/limits.ts";
import { jobProblem } from "./refusal.ts";

/** How far ahead of ours a coordinator's clock may be. */
export const CLOCK_SKEW_MS = 30_000;

function checkWorker(job: Submission, { identity, inventory, inventory_digest }: WorkerDescriptor): void {
  if (job.worker_instance !== identity.instance_id) {
    throw jobProblem("instance_mismatch", `the job is for ${job.worker_instance}, but this is ${identity.instance_id}`);
  }
  if (job.required_image_digest !== identity.image_digest) {
    throw jobProblem("image_mismatch", `the job is for another image than ${identity.image_digest}`);
  }
  if (job.required_inventory_digest !== inventory_digest) {
    throw jobProblem("inventory_mismatch", `the job is for another inventory than ${inventory_digest}`);
  }
  if (job.max_parallel_scenarios > inventory.max_parallel_scenarios) {
    throw jobProblem(
      "parallelism_unavailable",
      `this worker runs ${inventory.max_parallel_scenarios} at once, at most`,
    );
  }
  const wanted = job.required_surfaces;
  if (wanted.length === 0 || SURFACES.filter((name) => wanted.includes(name)).join() !== wanted.join()) {
    throw jobProblem(
      "surface_order_invalid",
      `required_surfaces must be some of ${SURFACES.join(", ")}, in that order`,
    );
  }
  const missing = wanted.find((name) => !inventory.surfaces.some(({ surface }) => surface === name));
  if (missing) throw jobProblem("surface_unavailable", `this worker has no ${missing} surface`);
  if (job.required_host_permission_digest !== (wanted.includes("gui") ? hostPermissionDigest(inventory) : undefined)) {
    const message = "required_host_permission_digest must be this desktop's for a gui job, and absent for any other";
    throw jobProblem("host_permission_mismatch", message);
  }
}

function checkTimes({ issued_at_ms, deadline_ms, lease_expires_at_ms }: Submission, limits: WorkerLimits): void {
  const now = Date.now();
  const clock = `this worker's clock reads ${new Date(now).toISOString()}`;
  if (issued_at_ms > now + CLOCK_SKEW_MS) throw jobProblem("issued_at_invalid", `the job is from the future: ${clock}`);
  if (deadline_ms <= now) throw jobProblem("deadline_invalid", `the job's deadline has passed: ${clock}`);
  if (lease_expires_at_ms <= now) throw jobProblem("lease_invalid", `the job's lease has lapsed: ${clock}`);
  if (lease_expires_at_ms > deadline_ms) throw jobProblem("lease_invalid", "the lease ends after the deadline");
  checkBound(limits, "max_job_duration_ms", deadline_ms - issued_at_ms, "the time until the deadline");
  checkBound(limits, "max_lease_ms", lease_expires_at_ms - issued_at_ms, "the lease");
}

/** A system that ignores case would take two such paths for one, and no system has a file inside a file. */
function checkPaths(paths: readonly string[]): void {
  const bad = paths.find((path) => !isPortablePath(path));
  if (bad !== undefined) {
    throw jobProblem("input_path_invalid", `${JSON.stringify(shorten(bad, 200))} is not a plain relative path`);
  }
  const folded = paths.map((path) => path.normalize().toLowerCase());
  const clash = folded.findIndex((path, at) =>
    folded.indexOf(path) !== at || folded.some((other) => path.startsWith(`${other}/`))
  );
  if (clash >= 0) throw jobProblem("input_path_collision", `${paths[clash]} collides with another of the job's files`);
}

function decoded({ path, sha256, contents_base64 }: Submission["input"]["files"][number]): InputFile {
  let bytes: Uint8Array;
  try {
    bytes = Uint8Array.fromBase64(contents_base64, { lastChunkHandling: "strict" });
  } catch {
    throw jobProblem("input_encoding_invalid", `${path} is not in base64`);
  }
  if (bytes.length === 0) throw jobProblem("input_file_empty", `${path} is empty`);
  if (digestOf(bytes) !== sha256) throw jobProblem("input_digest_mismatch", `${path} does not match its digest`);
  return { path, bytes };
}

/** Gives the job's files, or throws why it is refused. */
export function admit(job: Submission, worker: WorkerDescriptor): InputFile[] {
  checkWorker(job, worker);
  checkTimes(job, worker.limits);
  if (job.scenario_ids.length === 0 || new Set(job.scenario_ids).size < job.scenario_ids.length) {
    throw jobProblem("scenario_selection_invalid", "scenario_ids must name at least one scenario, and none twice");
  }
  const { manifest, files } = job.input;
  checkBound(worker.limits, "max_files", files.length, "the job");
  checkPaths(files.map(({ path }) => path));
  if (!files.some(({ path }) => path === manifest)) {
    throw jobProblem("manifest_missing", "the manifest is not among the job's files");
  }
  const input = files.map(decoded);
  checkInputSize(worker.limits, input);
  return input;
}
