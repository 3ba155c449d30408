/** Decides which worker runs each scenario. */
import { type Diagnostic, error, throwErrors } from "../../../core/diagnostic.ts";
import { digestOf } from "../../../core/digest.ts";
import { uniqueText } from "../../../core/random.ts";
import { compareText, counted, listedUpTo } from "../../../core/text.ts";
import { balance } from "../../../run/batch/balance.ts";
import { History, type HistoryRun } from "../../../run/batch/history.ts";
import { QuarantineList } from "../../../run/batch/quarantine.ts";
import { Trends } from "../../../run/batch/trends.ts";
import { type SurfaceName, SURFACES } from "../remote/fields.ts";
import { hostPermissionDigest } from "../remote/inventory.ts";
import { type Bundle, gatherBundle } from "./bundle.ts";
import type { Config } from "./config.ts";
import { DISTRIBUTED_PROTOCOL, type Plan, type Shard } from "./formats.ts";
import { inspectWorkers, type Worker } from "./workers.ts";

const CODE_PREFIX = "test.distributed.";

/** All that is settled before any job is sent. */
export interface Planned {
  config: Config;
  bundle: Bundle;
  quarantine: QuarantineList;
  history: History;
  plan: Plan;
  /** The plan's shards, each with its worker. */
  assignments: Assignment[];
}

export interface Assignment {
  shard: Shard;
  worker: Worker;
}

function offers({ descriptor }: Worker, name: SurfaceName): boolean {
  return descriptor.inventory.surfaces.some(({ surface }) => surface === name);
}

function unplaceable({ suite }: Bundle, workers: readonly Worker[]): Diagnostic[] {
  const left = suite.scenarios.filter(({ surface }) => !workers.some((worker) => offers(worker, surface)));
  return [...Map.groupBy(left, ({ surface }) => surface)].map(([surface, scenarios]) => {
    const names = `${counted(scenarios.length, "scenario")} (${listedUpTo(scenarios.map(({ id }) => id), 5)})`;
    const code = `${CODE_PREFIX}worker_unavailable`;
    return error(code, `${code}: no worker has the ${surface} surface, for ${names}`);
  });
}

function assign({ suite, digest }: Bundle, workers: readonly Worker[], runs: readonly HistoryRun[]): Assignment[] {
  const trends = new Trends(runs, digest);
  const tests = suite.scenarios.map(({ id, surface, timeout_ms }) => ({
    id,
    surface,
    estimateMs: trends.estimateOf(id) ?? timeout_ms,
  }));
  const ordered = workers.toSorted((a, b) => compareText(a.client.config.id, b.client.config.id));
  const shares = balance(
    tests,
    ordered.map((worker) => ({
      lanes: worker.client.config.lanes,
      canRun: ({ surface }) => offers(worker, surface),
    })),
  );
  const used = shares.map((share, at) => ({ ...share, worker: ordered[at] })).filter((share) => share.tests.length > 0);
  return used.map(({ tests, predictedMs, worker }, index) => {
    const { identity, inventory, inventory_digest } = worker.descriptor;
    const surfaces = SURFACES.filter((name) => tests.some(({ surface }) => surface === name));
    const shard = {
      index,
      worker_instance: identity.instance_id,
      required_image_digest: identity.image_digest,
      required_inventory_digest: inventory_digest,
      required_surfaces: surfaces,
      required_host_permission_digest: surfaces.includes("gui") ? hostPermissionDigest(inventory) ?? null : null,
      max_parallel_scenarios: worker.client.config.lanes,
      predicted_duration_ms: predictedMs,
      scenario_ids: tests.map(({ id }) => id).sort(compareText),
    };
    return { shard, worker };
  });
}

function planOf({ suite, digest }: Bundle, assignments: readonly Assignment[], { entries }: QuarantineList): Plan {
  const plan: Plan = {
    protocol: DISTRIBUTED_PROTOCOL,
    plan_id: `plan-${uniqueText(16, 16)}`,
    plan_digest: "",
    suite: suite.name,
    suite_digest: digest,
    created_at_ms: Date.now(),
    shards: assignments.map(({ shard }) => shard),
    quarantines: entries.toSorted((a, b) => compareText(a.test, b.test)).map((entry) => {
      const { test, reason, owner, issue, expiresAtMs } = entry;
      return { scenario_id: test, reason, owner, issue, expires_at_ms: expiresAtMs };
    }),
  };
  return { ...plan, plan_digest: digestOf(JSON.stringify(plan)) };
}

/** All that can be checked without asking a worker. Throws what is wrong. */
export function readInputs(config: Config, warnings: Diagnostic[]): Pick<Planned, "bundle" | "quarantine"> {
  const bundle = gatherBundle(config, warnings);
  const quarantine = new QuarantineList(config.quarantines, CODE_PREFIX);
  // The whole suite always runs, so an entry that names none of it is a mistake.
  const strays = quarantine.strays(bundle.suite.scenarios.map(({ id }) => ({ planName: id })));
  throwErrors(strays.map((stray) => ({ ...stray, severity: "error" })));
  return { bundle, quarantine };
}

/** `warn` hears what is odd but stops nothing. */
export async function planRun(config: Config, warn: (warnings: Diagnostic[]) => void): Promise<Planned> {
  const warnings: Diagnostic[] = [];
  const { bundle, quarantine } = readInputs(config, warnings);
  const history = new History(config.history.root, config.history.retention, warnings);
  warn(warnings);
  const workers = await inspectWorkers(config, bundle);
  throwErrors(unplaceable(bundle, workers));
  const assignments = assign(bundle, workers, history.runs);
  return { config, bundle, quarantine, history, assignments, plan: planOf(bundle, assignments, quarantine) };
}
