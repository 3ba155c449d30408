/** Finishes the cleanup of a run that could not, from its journal. */
import { problem } from "../../../core/diagnostic.ts";
import { kindOf, readSource } from "../../../core/files.ts";
import { own } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Journal } from "../../../run/journal.ts";
import type { Outcome } from "../../../run/outcome.ts";
import type { Run } from "../../../run/run.ts";
import type { Plan } from "../compose/plan.ts";
import { Flow } from "../execute/flow.ts";
import { registerSecrets } from "../execute/plan.ts";
import { isRead, methodOf } from "../project/methods.ts";
import { relocate } from "../project/relocate.ts";
import { nodesOf } from "../check/plan.ts";
import { type Settings, Workspace } from "../workspace.ts";
import { type CleanerOptions, type Item, RecoveryCleaner } from "./cleaner.ts";
import { cleanupKey, type Entry, type Header, type Sending, standingOf } from "../execute/cleanup/entries.ts";
import { Keeper, routesOf } from "../execute/cleanup/keeper.ts";
import { restore } from "../execute/cleanup/withheld.ts";

export interface RecoveryOptions extends CleanerOptions, Pick<Settings, "manifest" | "vars" | "overrides"> {}

function workspaceFor(header: Header, options: RecoveryOptions): { workspace: Workspace; file: string } {
  const isThere = options.manifest === undefined && kindOf(header.settings.manifest ?? "");
  const { settings, file } = isThere ? header : relocate(header.settings, header.file, options.manifest);
  const vars = Object.entries(settings.vars ?? {}).map(([name, value]) => [name, own(options.vars, name) ?? value]);
  const given = new Map(options.overrides);
  const overrides = settings.overrides?.map(([match, url]): [string, string] => [match, given.get(match) ?? url]);
  const lacking = Object.entries({ var: vars, override: overrides ?? [] }).flatMap(([flag, pairs]) =>
    pairs.filter(([, value]) => value.includes(REDACTED)).map(([name]) => `--${flag} ${name}=…`)
  );
  if (lacking.length > 0) {
    throw problem("needs-secret", "the run was given credentials, which no journal keeps", {
      advice: `pass them again: aat recover ${lacking.join(" ")}`,
    });
  }
  const changes = { vars: settings.vars && Object.fromEntries(vars), overrides, oasValidate: "off" as const };
  return { workspace: new Workspace({ ...settings, ...changes }), file };
}

/** A journal knows the plan's nodes, not its steps, so one step stands for all on a node. */
const stepOn = (node: string): string => `(${node})`;

/** Enough of a plan for its cleanup, so that the plan's file may since have changed. */
function planOf({ planName: name, nodes, listed, hasOwnAuth }: Header, file: string, workspace: Workspace): Plan {
  const known = Object.keys(workspace.project.graph.nodes);
  const lost = [...nodes, ...listed.map(({ node }) => node)].find((node) => !known.includes(node));
  if (lost) {
    throw problem(
      "unknown-node",
      `the run used the node "${lost}", which the graph now lacks${suggestion(lost, known)}`,
    );
  }
  const { auth, headers } = hasOwnAuth ? workspace.planFrom(name, readSource(file)).loaded : {} as Plan["loaded"];
  const steps = nodes.map((node) => ({ id: stepOn(node), node, dependsOn: [], values: dictionary<never>() }));
  return {
    name,
    file,
    layers: [],
    steps,
    verification: [],
    loaded: { auth, headers, execution: { steps, cleanup: listed } },
  };
}

/** Brings the ledger and the keeper to where the run left them. Gives the plan's steps that got no answer. */
function rebuild(keeper: Keeper, entries: readonly Entry[], given: Record<string, string>): Sending[] {
  const { project: { graph }, ledger, states, run } = keeper.flow;
  const all = new Map<number, Sending>();
  for (const entry of entries) {
    if (entry.type === "intent") all.set(entry.n, { ...entry, inputs: restore(entry.inputs, given, run.secrets) });
    const sending = entry.type === "result" && all.get(entry.n);
    if (sending) sending.result = { ...entry, outputs: entry.outputs && restore(entry.outputs, given, run.secrets) };
  }
  for (const sending of all.values()) {
    const { n, id, node, phase, inputs, debt, detour, result: { outputs } = {} } = sending;
    keeper.count = Math.max(keeper.count, n);
    if (outputs) keeper.numbers.set(outputs, n);
    if (phase === "cleanup") keeper.cleanups.set(cleanupKey(node, debt), sending);
    else if (outputs) {
      const accepted = { id, node: graph.nodes[node], inputs, outputs };
      ledger.add(accepted, phase !== "verification", detour);
      if (!detour) states.set(stepOn(node), accepted);
    }
  }
  return [...all.values()].filter((one) => one.phase !== "cleanup" && standingOf(one) === "unknown");
}

/** A create with no answer can still be undone if its cleanup starts by looking, and needs only what the create sent. */
function lookInto({ n, id, node: name, inputs, detour }: Sending, cleaner: RecoveryCleaner): void {
  const { keeper, flow: { project, project: { graph }, ledger } } = cleaner;
  const node = graph.nodes[name];
  const first = node.cleanup && graph.nodes[node.cleanup.node];
  if (!first?.cleanup?.when || !isRead(methodOf(project, first))) return;
  if (!first.inputs.every((input) => input.optional || Object.hasOwn(inputs, input.name))) return;
  const outputs = {};
  keeper.numbers.set(outputs, n);
  ledger.add({ id, node, inputs, outputs }, false, detour);
}

/** Leaves the journal open. Throws, before anything is sent, if the run's project or credentials are not at hand. */
export async function recover(
  journal: Journal<Entry>,
  run: Run,
  options: RecoveryOptions,
): Promise<{ plan: string; items: Item[] }> {
  const { header, entries } = journal.read<Header>();
  const { workspace, file } = workspaceFor(header, options);
  const { project, target, contracts } = workspace;
  const plan = planOf(header, file, workspace);
  const flow = new Flow(run, project, target, plan, contracts);
  const keeper = flow.journal = new Keeper(flow, () => journal);
  registerSecrets(flow);
  for (const [node, now] of Object.entries(routesOf(keeper))) {
    const then = own(header.routes, node) ?? now;
    if (then === now || then?.includes(REDACTED) || options.force) continue;
    throw problem("moved", `${node} went to ${then} in the run, and would now go to ${now}`, {
      advice: "restore the environment file, or pass --force if both are one server",
    });
  }
  await contracts.prepare(nodesOf(project, plan), []);
  if (!options.dryRun) keeper.resume();
  const doubts = rebuild(keeper, entries, options.inputs ?? {});
  const cleaner = new RecoveryCleaner(keeper, doubts, options);
  for (const doubt of doubts.filter(({ creates }) => creates)) {
    cleaner.items.push({ state: "may-exist", node: doubt.node, step: doubt.id, sent: doubt.creates! });
    lookInto(doubt, cleaner);
  }
  const ended = entries.findLast((entry) => entry.type === "outcome");
  const outcome: Outcome = ended?.outcome ?? "aborted";
  flow.endedShort = outcome !== "passed";
  const { result } = await run.perform({ language: "aat", planName: plan.name }, async () => {
    await cleaner.run(outcome);
    return { outcome: "passed" };
  });
  if (result.outcome === "error") throw problem(result.errorCode ?? "internal", result.error!);
  return { plan: plan.name, items: cleaner.items };
}
