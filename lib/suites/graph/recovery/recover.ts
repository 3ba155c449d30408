/** Finishes the cleanup of one run that could not, from its journal. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { own } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { mapValues } from "../../../core/shape/mod.ts";
import type { Journal } from "../../../run/journal.ts";
import type { RecoveryItem } from "../../../run/recovery.ts";
import type { Run } from "../../../run/run.ts";
import { nodesOf } from "../compose/plan.ts";
import type { Caller } from "../execute/caller.ts";
import { doubtfulTries, doubtOf, type Entry, type Header, standingOf } from "../execute/cleanup/entries.ts";
import { checksumOf, cleanupNodesIn, storedRoute } from "../execute/cleanup/header.ts";
import { CleanupLog } from "../execute/cleanup/log.ts";
import type { Flow } from "../execute/flow.ts";
import { registerSecrets } from "../execute/secrets.ts";
import { type BoundNode, cleanupNodesOf } from "../project/bound.ts";
import { namesOf } from "../project/graph.ts";
import { relocate } from "../project/relocate.ts";
import type { Settings } from "../project/settings.ts";
import { Workspace } from "../workspace.ts";
import { type CleanerOptions, RecoveryCleaner } from "./cleaner.ts";
import { outlinePlan, Rebuilder } from "./rebuild.ts";

export interface RecoveryOptions extends CleanerOptions, Pick<Settings, "manifest" | "vars" | "overrides"> {}

/** The run's settings, with the credentials among them given again, and its plan's file. */
function settingsFor(header: Header, options: RecoveryOptions): { settings: Settings; file: string } {
  const stored = { settings: header.settings as Settings, file: header.file };
  const isThere = options.manifest === undefined && (!stored.settings.manifest || kindOf(stored.settings.manifest));
  const { settings, file } = isThere ? stored : relocate(stored.settings, stored.file, options.manifest);
  const vars = settings.vars && mapValues(settings.vars, (value, name) => own(options.vars, name) ?? value);
  const given = new Map(options.overrides);
  const overrides = settings.overrides?.map(([match, url]): [string, string] => [match, given.get(match) ?? url]);
  const baseUrl = settings.baseUrl?.includes(REDACTED)
    ? Deno.env.get("AAT_BASE_URL") ?? settings.baseUrl
    : settings.baseUrl;
  const lacking = Object.entries({ var: Object.entries(vars ?? {}), override: overrides ?? [] }).flatMap((
    [flag, pairs],
  ) => pairs.filter(([, value]) => value.includes(REDACTED)).map(([name]) => `--${flag} ${name}=…`));
  if (lacking.length > 0 || baseUrl?.includes(REDACTED)) {
    const variable = baseUrl?.includes(REDACTED) ? "AAT_BASE_URL=… " : "";
    throw problem("needs-secret", "the run was given credentials, which no journal keeps", {
      advice: `pass them again: ${variable}aat recover ${lacking.join(" ")}`,
    });
  }
  return { settings: { ...settings, vars, overrides, baseUrl, oasValidate: "off" }, file };
}

/** Throws if today's project would leave some of the run's cleanup out, or send it to another server. */
function requireSameCleanup(header: Header, { project, target, plan, run }: Flow, force: boolean | undefined): void {
  const today = namesOf(cleanupNodesIn(plan));
  // A journal of release 0.1.0 names only the cleanup nodes.
  const unpaired = header.paired?.find((name) => !project.node(name)?.pairing) ??
    (header.paired ? undefined : Object.keys(header.routes).find((name) => !today.includes(name)));
  if (unpaired) {
    throw problem("cleanup-changed", `the run's cleanup went through "${unpaired}", which the graph no longer pairs`, {
      advice: "restore the node's cleanup, or remove what the run made yourself and pass --forget",
    });
  }
  for (const [node, then] of Object.entries(force ? {} : header.routes)) {
    const now = storedRoute(node, target, run.secrets);
    if (then === undefined || then === now || then.includes(REDACTED)) continue;
    throw problem("moved", `${node} went to ${then} in the run, and would now go to ${now}`, {
      advice: "restore the environment file, or pass --force if both are one server",
    });
  }
}

/** Why a cleanup would not be sent as the run would have sent it. Then a 404 may only mean that it cannot be seen. */
function differenceOf(
  node: BoundNode,
  header: Header,
  runId: string,
  { target, plan, shared }: Flow,
): string | undefined {
  if (shared.cookies.isOn) return "the run's cookies are not kept, so it was asked without them";
  const then = own(header.checksums, node.name);
  const isSame = header.checksums === undefined || then === checksumOf(node, target, plan, runId);
  return isSame ? undefined : "its request or its credentials are not those of the run";
}

/** Leaves the journal open. Throws, before anything is sent, if the run's project or credentials are not at hand. */
export async function recoverRun(
  journal: Journal<Entry>,
  runId: string,
  run: Run,
  options: RecoveryOptions,
): Promise<{ plan: string; items: RecoveryItem[] }> {
  const { header, entries } = journal.read<Header>();
  const { settings, file } = settingsFor(header, options);
  const workspace = new Workspace(settings, { runsPlans: true });
  const planAt = (path: string): Caller["plan"] => {
    const source = readSource(path === header.file ? file : path);
    return workspace.planFrom(header.planName, source);
  };
  const { loaded } = header.hasOwnAuth ? planAt(header.file) : { loaded: {} };
  const plan = outlinePlan(workspace.project, { name: header.planName, file, loaded }, header);
  const flow = workspace.newFlow(run, plan);
  const log = new CleanupLog(run, plan, () => journal);
  flow.shared.log = log;
  registerSecrets(run.secrets, flow.target, plan);
  requireSameCleanup(header, flow, options.force);
  const rebuilder = new Rebuilder(flow, log, options.inputs ?? {}, planAt);
  const tries = rebuilder.rebuild(entries);
  const pending = flow.shared.ledger.pending.flatMap(({ step }) => cleanupNodesOf(step.node));
  await flow.contracts.prepare([...nodesOf(plan), ...pending], []);
  if (!options.dryRun) log.resume();
  const unanswered = tries.filter((one) => standingOf(one) === "unknown");
  const creates = Map.groupBy(tries.filter(({ creates }) => creates), ({ id }) => id);
  const doubtful = [...creates.values()].flatMap(doubtfulTries).filter((one) => !rebuilder.lookInto(one));
  const difference = (node: BoundNode): string | undefined => differenceOf(node, header, runId, flow);
  const cleaner = new RecoveryCleaner(flow, { log, unanswered, difference }, options);
  const outcome = entries.findLast((entry) => entry.type === "outcome")?.outcome ?? "aborted";
  flow.shared.endedShort = true;
  const { result } = await workspace.sharingLogins(() =>
    run.perform({ language: "aat", planName: plan.name }, async () => {
      await cleaner.run(outcome);
      return { outcome: "passed" };
    })
  );
  if (result.outcome === "error") throw problem(result.errorCode ?? "internal", result.error ?? "");
  const doubts = [...doubtful.map(doubtOf), ...cleaner.doubts].map(({ stepId, node, sent, why }): RecoveryItem => {
    return {
      state: "may-exist",
      node,
      step: stepId,
      sent: run.redactor.text(sent),
      detail: `${why}; check, then pass --forget`,
    };
  });
  return { plan: plan.name, items: [...doubts, ...cleaner.items] };
}
