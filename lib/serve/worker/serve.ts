/** Puts a worker together, and serves it on loopback. */
import { messageOf, problem } from "../../core/diagnostic.ts";
import { digestOf } from "../../core/digest.ts";
import { limit } from "../../core/limits.ts";
import { isLoopback } from "../../core/loopback.ts";
import { urlHost } from "../../core/text.ts";
import {
  ARTIFACT_REQUEST,
  ARTIFACTS_PATH,
  ARTIFACTS_PROTOCOL,
  PAGE_LIMITS,
} from "../../suites/acl/remote/artifacts.ts";
import type { ArtifactsDescriptor, RetentionPolicy } from "../../suites/acl/remote/artifacts.ts";
import type { Identity } from "../../suites/acl/remote/fields.ts";
import type { Inventory } from "../../suites/acl/remote/inventory.ts";
import { JOB_REQUEST, JOBS_PATH, JOBS_PROTOCOL } from "../../suites/acl/remote/jobs.ts";
import type { Snapshot, WorkerDescriptor, WorkerLimits } from "../../suites/acl/remote/jobs.ts";
import { listen } from "../listen.ts";
import { ArtifactService } from "./artifacts.ts";
import { execute, type Profile } from "./execute.ts";
import { endpoint, requestHandler } from "./http.ts";
import { JobService } from "./jobs.ts";
import { JobQueue } from "./queue.ts";
import { JobStore, placesOf } from "./store.ts";

/** How often an idle worker looks for what has grown too old to keep. */
const PRUNE_EVERY_MS = 60_000;

export interface WorkerOptions {
  address: { host: string; port: number };
  /** The whole Authorization header. */
  credential: string;
  /** An absolute path. */
  stateRoot: string;
  identity: Identity;
  inventory: Inventory;
  limits: WorkerLimits;
  retention: RetentionPolicy;
  profile: Profile;
  onChange(job: Snapshot): void;
  warn(message: string): void;
}

export interface Serving {
  /** What a worker prints once it is listening. */
  ready: { listen: string; worker: WorkerDescriptor; artifacts: ArtifactsDescriptor };
  /** Interrupts its jobs, and resolves when their browsers and programs have ended. */
  close(): Promise<void>;
}

/** Reads `HOST:PORT`, and refuses any address that another machine could reach. */
export function loopbackAddress(text: string): WorkerOptions["address"] {
  const [, host, port] = /^(.+):(\d{1,5})$/.exec(text) ?? [];
  if (host && isLoopback(host) && Number(port) <= 65_535) {
    return { host: host.replace(/^\[|\]$/g, ""), port: Number(port) };
  }
  const message = `--listen takes a loopback address and a port, such as 127.0.0.1:9400, not "${text}"`;
  throw problem("usage", message, {
    kind: "usage",
    advice: "to reach a worker from elsewhere, put a TLS proxy before it",
  });
}

function descriptorsOf({ identity, inventory, limits, retention }: WorkerOptions): Omit<Serving["ready"], "listen"> {
  const inventory_digest = digestOf(JSON.stringify(inventory));
  const pageLimits = { ...PAGE_LIMITS, max_artifacts_per_job: limit("WORKER_EVIDENCE_FILES") };
  return {
    worker: { protocol: JOBS_PROTOCOL, identity, inventory, inventory_digest, limits },
    artifacts: { protocol: ARTIFACTS_PROTOCOL, worker: identity, inventory_digest, retention, limits: pageLimits },
  };
}

export function serveWorker(options: WorkerOptions): Serving {
  const { address, stateRoot, profile, limits, warn } = options;
  const descriptors = descriptorsOf(options);
  const store = new JobStore(stateRoot, options.retention, warn);
  function prune(): void {
    try {
      store.prune();
    } catch (thrown) {
      warn(`old jobs could not be removed: ${messageOf(thrown)}`);
    }
  }
  const queue = new JobQueue({
    store,
    warn,
    execute: (task, signal) => execute(task, placesOf(stateRoot, task.job_id), { profile, limits, signal }),
    onChange(job) {
      options.onChange(job);
      if (job.finished_at_ms) prune();
    },
  });
  const jobs = new JobService(descriptors.worker, store, queue);
  const artifacts = new ArtifactService(descriptors.artifacts, store);
  const endpoints = new Map([
    [JOBS_PATH, endpoint(JOB_REQUEST, (command) => jobs.answer(command))],
    [ARTIFACTS_PATH, endpoint(ARTIFACT_REQUEST, (command) => artifacts.answer(command))],
  ]);
  prune();
  const closing = new AbortController();
  const advice = "choose another with --listen, where the port 0 means any free one";
  const server = listen(address, requestHandler(endpoints, options.credential), { signal: closing.signal }, advice);
  const pruning = setInterval(prune, PRUNE_EVERY_MS);
  return {
    ready: { listen: `${urlHost(server.addr.hostname)}:${server.addr.port}`, ...descriptors },
    async close() {
      clearInterval(pruning);
      await jobs.close();
      closing.abort();
      await server.finished;
      store.close();
    },
  };
}
