/** Tries the endpoints family by family, in rounds, since what one family shows may be what another needs. */
import { problem } from "../../../core/diagnostic.ts";
import type { StepRecord } from "../../../run/record.ts";
import { driveSteps } from "../../../suites/graph/engine.ts";
import type { Workspace } from "../../../suites/graph/mod.ts";
import type { Endpoint } from "../api/endpoint.ts";
import { type Family, homeOf } from "../api/layout.ts";
import { isBeneathOwn } from "../api/safety.ts";
import { type TrialCall, withSources } from "./call.ts";
import { outlineOf } from "./outline.ts";
import type { Runs } from "./runs.ts";
import { Scene } from "./scene.ts";
import { Search, type SearchTools } from "./search.ts";
import type { Watch } from "./watch.ts";

const ROUNDS = 3;

export interface Discovery extends Omit<SearchTools, "mayGoOn"> {
  workspace: Workspace;
  runs: Runs;
  watch: Watch;
  /** The endpoints that may be called. */
  permitted: readonly Endpoint[];
  /** Those of them that no passing plan covers. */
  wanted: ReadonlySet<Endpoint>;
  /** Those that are risky. They come last, and only once. */
  allowed: ReadonlySet<Endpoint>;
  onFamily(family: Family, round: number): void;
}

/** What happened in the best scene of a family. */
export interface Story {
  family: Family;
  calls: TrialCall[];
}

export interface Discovered {
  stories: Story[];
  searches: Map<Endpoint, Search>;
}

/** A cleanup that fails, or finds nothing where nothing was deleted, has not shown that its create can be undone. */
function judgeCleanups(cleanups: readonly StepRecord[], { calls, knowledge, flow }: Scene): void {
  for (const { cleanupFor, removed, response, node, error } of cleanups) {
    const create = calls.find(({ id }) => id === cleanupFor);
    const status = response?.status;
    if (!create || create.isGone || (removed && status !== undefined && status < 300)) continue;
    const mayHaveRemovedIt = (call: TrialCall) =>
      call.endpoint.method === "DELETE" && withSources(call).includes(create);
    if (removed && calls.some(mayHaveRemovedIt)) continue;
    const remover = knowledge.layout.removerOf(create.endpoint);
    const liesBeneath = remover && homeOf(remover).includes("{}");
    if (liesBeneath && isBeneathOwn(create.endpoint, create.recipe)) {
      if (!removed) knowledge.goWithParent.add(create.endpoint);
    } else {
      const sent = JSON.stringify(create.inputs);
      const reason = flow.run.redactor.text(`${node} did not remove what it made (${status ?? error}), from ${sent}`);
      knowledge.barred.set(create.endpoint, reason);
      knowledge.leftBehind.push(`${create.endpoint.name}: ${reason}`);
    }
  }
}

async function play(discovery: Discovery, searches: readonly Search[], mayGoOn: () => boolean): Promise<TrialCall[]> {
  const { workspace, runs, knowledge } = discovery;
  const steps: StepRecord[] = [];
  const run = runs.start((step) => steps.push(step));
  const scene = new Scene(workspace.newFlow(run, outlineOf(knowledge.layout, workspace)), knowledge);
  const { result } = await driveSteps(scene.flow, workspace.settings, async () => {
    for (const search of searches) {
      if (mayGoOn() && !knowledge.barred.has(search.endpoint)) await search.carryOut(scene);
    }
  });
  if (result.outcome === "error") throw problem(result.errorCode ?? "internal", result.error ?? "");
  judgeCleanups(steps.filter(({ phase }) => phase === "cleanup"), scene);
  await discovery.watch.after(steps);
  return scene.calls;
}

export async function discover(discovery: Discovery): Promise<Discovered> {
  const { knowledge, runs, permitted, wanted, allowed } = discovery;
  const { layout } = knowledge;
  // An endpoint that is covered is still called if others may need what it makes or lists.
  const supplies = (one: Endpoint) =>
    one.onlyAsks
      ? layout.collections.has(homeOf(one)) && !one.path.endsWith("}")
      : ["POST", "PUT"].includes(one.method) && (one.path.includes("{") || layout.removerOf(one));
  const ordinary = permitted.filter((one) => !allowed.has(one) && (wanted.has(one) || supplies(one)));
  const stories = new Map<Family, TrialCall[]>();
  const reached = (calls: readonly TrialCall[] = []) =>
    new Set(calls.map(({ endpoint }) => endpoint)).intersection(wanted).size;
  // Each plan is run once more before it is kept, and most of its steps may need a cleanup.
  const mayGoOn = () =>
    runs.canAfford(stories.values().reduce((sum, calls) => sum + (reached(calls) > 0 ? calls.length * 2 : 0), 1));
  const searches = new Map<Endpoint, Search>();
  const playFamily = async (family: Family, round: number) => {
    const own = family.members.map((endpoint) => {
      const search = searches.get(endpoint) ??
        new Search(endpoint, family.members, { ...discovery, mayGoOn }, allowed.has(endpoint));
      searches.set(endpoint, search);
      return search;
    });
    if (!own.some((search) => search.hasMoreToTry) || !mayGoOn()) return;
    discovery.onFamily(family, round);
    const calls = await play(discovery, own, mayGoOn);
    if (reached(calls) > reached(stories.get(family))) stories.set(family, calls);
  };
  const families = wanted.size > 0 ? layout.families(ordinary) : [];
  for (let round = 1, known = -1; round <= ROUNDS && known < knowledge.lessons.size; round++) {
    known = knowledge.lessons.size;
    for (const family of families) await playFamily(family, round);
  }
  for (const endpoint of allowed.intersection(wanted)) {
    await playFamily({ shape: endpoint.path, members: [endpoint] }, 1);
  }
  return { stories: [...stories].map(([family, calls]) => ({ family, calls })), searches };
}
