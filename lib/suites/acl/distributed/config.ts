/** A `distributed_run` file: which suite runs on which workers, and which of its scenarios are in quarantine. */
import { collecting, type Diagnostic, Problem, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { dirname, join } from "../../../core/path.ts";
import { DEFAULT_RETENTION, type Retention } from "../../../run/batch/history.ts";
import type { QuarantineEntry } from "../../../run/batch/quarantine.ts";
import { DEFAULT_WINDOW } from "../../../run/batch/trends.ts";
import { AUTHORIZATION_PREFIX } from "../remote/authorization.ts";
import { DIGEST_PATTERN, DIGEST_RULE, ID_PATTERN, ID_RULE, MOST_LANES } from "../remote/fields.ts";
import type { Attributes } from "../syntax/attributes.ts";
import { allowBlocks, blocksOf, onlyBlock, readLeaf } from "../syntax/blocks.ts";
import { readEndpoint } from "../syntax/endpoint.ts";
import { type NamedPath, plainPathIn } from "./paths.ts";

const MOST_WORKERS = 64;
const HOUR_MS = 3_600_000;
/** The last millisecond that a date can hold. */
const LATEST_MS = 8.64e15;

export interface WorkerConfig {
  id: string;
  span: Span;
  /** An origin. */
  endpoint: string;
  imageDigest: string;
  inventoryDigest?: string;
  hostPermissionDigest?: string;
  authorizationEnv: string;
  lanes: number;
}

export interface Timing {
  jobTimeoutMs: number;
  leaseMs: number;
  pollIntervalMs: number;
  httpTimeoutMs: number;
}

export interface Config {
  /** An absolute path. The manifest and the additional inputs are named from here. */
  inputRoot: string;
  manifest: NamedPath;
  additionalInputs: NamedPath[];
  history: { root: string; window: number; retention: Retention };
  timing: Timing;
  workers: WorkerConfig[];
  quarantines: QuarantineEntry[];
}

function idOf(from: Attributes): string {
  const [id] = from.block.labels;
  return ID_PATTERN.test(id) ? id : from.refuse("identifier_invalid", undefined, `an id is ${ID_RULE}`);
}

function digestAt(from: Attributes, key: string): string {
  const digest = from.text(key);
  return DIGEST_PATTERN.test(digest) ? digest : from.refuse("type", key, `${key} must be ${DIGEST_RULE}`);
}

function originOf(from: Attributes): string {
  const { origin, pathname } = readEndpoint(from, "type");
  return pathname === "/" ? origin : from.refuse("type", "endpoint", "a worker's endpoint has no path");
}

function readWorker(from: Attributes): WorkerConfig {
  const optionalDigest = (key: string): string | undefined => from.has(key) ? digestAt(from, key) : undefined;
  const worker = {
    id: idOf(from),
    span: from.block,
    endpoint: originOf(from),
    imageDigest: digestAt(from, "image_digest"),
    inventoryDigest: optionalDigest("inventory_digest"),
    hostPermissionDigest: optionalDigest("host_permission_digest"),
    authorizationEnv: from.text("authorization_env"),
    lanes: from.integer("max_parallel_scenarios", 1, MOST_LANES, 1),
  };
  // Otherwise a file could have any variable of the machine sent to a host of its choice.
  if (!new RegExp(`^${AUTHORIZATION_PREFIX}_\\w+$`).test(worker.authorizationEnv)) {
    from.refuseUnquoted(
      "type",
      "authorization_env",
      `authorization_env must name a variable ${AUTHORIZATION_PREFIX}_…`,
    );
  }
  return worker;
}

function readQuarantine(from: Attributes): QuarantineEntry {
  const filledIn = (key: string): string =>
    from.text(key).trim() ? from.text(key) : from.refuse("type", key, `${key} must not be empty`);
  const about = { reason: filledIn("reason"), owner: filledIn("owner"), issue: filledIn("issue") };
  return { test: idOf(from), ...about, expiresAtMs: from.integer("expires_at_ms", 1, LATEST_MS), span: from.block };
}

/** What is wrong with one block goes into `problems`, and the others are still read. */
function readEach<T>(blocks: readonly Attributes[], problems: Diagnostic[], read: (from: Attributes) => T): T[] {
  return blocks.flatMap((from) => collecting(problems, () => [readLeaf(from, read)]) ?? []);
}

function readSettings(from: Attributes, folder: string): Omit<Config, "workers" | "quarantines"> {
  const named = (key: string, fallback?: string): NamedPath => ({
    path: from.text(key, fallback),
    span: from.has(key) ? from.value(key) : from.block,
  });
  const additional = from.has("additional_inputs") ? from.texts("additional_inputs") : [];
  const jobTimeoutMs = from.integer("job_timeout_ms", 1000, 24 * HOUR_MS, 600_000);
  const settings = {
    inputRoot: join(folder, plainPathIn(folder, named("input_root", "."))),
    manifest: named("manifest"),
    additionalInputs: additional.map((path) => ({ path, span: from.value("additional_inputs") })),
    history: {
      root: join(folder, plainPathIn(folder, named("history_root", `.a3s-test/distributed/${idOf(from)}`))),
      window: from.integer("history_window", 1, 100, DEFAULT_WINDOW),
      retention: {
        maxRuns: from.integer("history_max_runs", 1, 200, DEFAULT_RETENTION.maxRuns),
        maxAgeMs: from.integer("history_max_age_ms", 1, Infinity, DEFAULT_RETENTION.maxAgeMs),
      },
    },
    timing: {
      jobTimeoutMs,
      leaseMs: from.integer("lease_ms", 1000, Math.min(HOUR_MS, jobTimeoutMs), Math.min(60_000, jobTimeoutMs)),
      pollIntervalMs: from.integer("poll_interval_ms", 10, 60_000, 250),
      httpTimeoutMs: from.integer("http_timeout_ms", 1, HOUR_MS, 30_000),
    },
  };
  from.finish();
  return settings;
}

/** Throws all that is wrong with it together. */
export function readConfig(path: string, warnings: Diagnostic[]): Config {
  const source = readSource(path);
  const from = onlyBlock(source, "distributed_run", { label: "name", warnings });
  allowBlocks(from, "worker", "quarantine");
  const problems: Diagnostic[] = [];
  const settings = collecting(problems, () => readSettings(from, dirname(source.path)));
  const workers = readEach(blocksOf(from, "worker", "name", 1), problems, readWorker);
  const quarantines = readEach(blocksOf(from, "quarantine", "id", 0), problems, readQuarantine);
  if (!settings) throw new Problem(problems);
  throwErrors(problems);
  if (workers.length > MOST_WORKERS) {
    from.refuse("worker_limit", undefined, `there are at most ${MOST_WORKERS} workers`);
  }
  return { ...settings, workers, quarantines };
}
