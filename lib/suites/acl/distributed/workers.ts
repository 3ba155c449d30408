/** Asks every worker what it is, and holds that against the configuration and the job. */
import { type Diagnostic, Problem, problem, throwErrors } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import type { ArtifactsDescriptor } from "../remote/artifacts.ts";
import { hostPermissionDigest } from "../remote/inventory.ts";
import type { WorkerDescriptor } from "../remote/jobs.ts";
import { checkBound, checkInputSize } from "../remote/limits.ts";
import type { Bundle } from "./bundle.ts";
import { invalidReply, WorkerClient } from "./client.ts";
import type { Config, WorkerConfig } from "./config.ts";

export interface Worker {
  client: WorkerClient;
  descriptor: WorkerDescriptor;
  artifacts: ArtifactsDescriptor;
}

function checkIdentity({ client: { config }, descriptor, artifacts }: Worker): void {
  const { identity, inventory, inventory_digest } = descriptor;
  const facts = [
    { code: "instance", key: "instance id", wanted: config.id, found: identity.instance_id },
    { code: "image", key: "image_digest", wanted: config.imageDigest, found: identity.image_digest },
    { code: "inventory", key: "inventory_digest", wanted: config.inventoryDigest, found: inventory_digest },
    {
      code: "host_permission",
      key: "host_permission_digest",
      wanted: config.hostPermissionDigest,
      found: hostPermissionDigest(inventory),
    },
  ];
  for (const { code, key, wanted, found } of facts) {
    if (wanted === undefined || wanted === found) continue;
    throw problem(`test.worker.remote.${code}_mismatch`, `its ${key} is ${found ?? "absent"}, not ${wanted}`);
  }
  if (digestOf(JSON.stringify(inventory)) !== inventory_digest) {
    throw invalidReply("its inventory does not match its digest");
  }
  if (artifacts.worker.instance_id !== identity.instance_id || artifacts.inventory_digest !== inventory_digest) {
    throw invalidReply("its artifact service is another worker's");
  }
  if (config.lanes > inventory.max_parallel_scenarios) {
    const message = `its --max-parallel-scenarios is ${inventory.max_parallel_scenarios}, less than ${config.lanes}`;
    throw problem("test.worker.remote.parallelism_unavailable", message);
  }
}

/** The same problems, each said to be this worker's, and pointing at its block. */
function about({ id, span }: WorkerConfig, thrown: unknown): Diagnostic[] {
  if (!(thrown instanceof Problem)) throw thrown;
  return thrown.diagnostics.map((found) => ({
    ...found,
    span,
    message: `${found.code}: worker "${id}": ${found.message}`,
  }));
}

async function inspect(config: WorkerConfig, { timing }: Config, bundle: Bundle): Promise<Worker> {
  const client = new WorkerClient(config, timing);
  const { worker: descriptor } = await client.askJobs({ operation: "inspect" }, "descriptor");
  const { service: artifacts } = await client.askArtifacts({ operation: "inspect" }, "descriptor");
  const worker = { client, descriptor, artifacts };
  checkIdentity(worker);
  checkInputSize(descriptor.limits, bundle.files);
  checkBound(descriptor.limits, "max_job_duration_ms", timing.jobTimeoutMs, "job_timeout_ms");
  checkBound(descriptor.limits, "max_lease_ms", timing.leaseMs, "lease_ms");
  return worker;
}

/** Throws what is wrong with any of them, all together. A run on fewer workers than were asked for is not started. */
export async function inspectWorkers(config: Config, bundle: Bundle): Promise<Worker[]> {
  const answers = await Promise.allSettled(config.workers.map((worker) => inspect(worker, config, bundle)));
  throwErrors(
    answers.flatMap((answer, at) => answer.status === "rejected" ? about(config.workers[at], answer.reason) : []),
  );
  return answers.flatMap((answer) => answer.status === "fulfilled" ? answer.value : []);
}
