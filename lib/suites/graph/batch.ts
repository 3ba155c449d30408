/** Turns plans, layer groups and data rows into the jobs of a batch, marking permutations that would run the same. */
import { collecting, Problem, problem, throwErrors } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { isObject } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { suggestion } from "../../core/suggest.ts";
import { compareText } from "../../core/text.ts";
import { entryOf, toJson } from "../../core/yaml/node.ts";
import { parseYaml } from "../../core/yaml/parse.ts";
import { valueText } from "../../expr/values.ts";
import { rowLabel } from "../../run/archive/rows.ts";
import type { Job } from "../../run/batch/schedule.ts";
import type { Run } from "../../run/run.ts";
import { varsOfPlan } from "./check/environment.ts";
import { checkLayer } from "./check/layer.ts";
import { type DataRow, fingerprint, type Plan } from "./compose/plan.ts";
import type { PlanEntry } from "./project/plans.ts";
import type { Workspace } from "./workspace.ts";

export interface BatchChoices {
  /** Each group adds a dimension: none of its layers, or one of them. */
  groups: readonly (readonly string[])[];
  /** Runs equal permutations of a plan once. */
  dedup: boolean;
  /** A plan needs one of these, if there are any. */
  tags?: readonly string[];
  excludedTags?: readonly string[];
}

/** Makes the run of one attempt, to be kept under `archives`. */
export type NewJobRun = (archives: string | undefined, previous?: Run) => Run;

interface Permutation {
  /** Absent when the batch has no layer groups. */
  label?: string;
  /** In the order of their groups, which decides who wins. */
  layers: string[];
}

function permutationsOf(groups: BatchChoices["groups"]): Permutation[] {
  if (groups.length === 0) return [{ layers: [] }];
  const count = groups.reduce((product, group) => product * (group.length + 1), 1);
  if (count > limit("BATCH_RUNS")) throw overLimit("BATCH_RUNS", "this matrix of layers");
  let choices: string[][] = [[]];
  for (const group of groups) choices = choices.flatMap((some) => [some, ...group.map((layer) => [...some, layer])]);
  const byLabel = new Map(choices.map((layers) => [[...new Set(layers)].sort().join(", ") || "(base)", layers]));
  return [...byLabel].sort(([a], [b]) => compareText(a, b)).map(([label, layers]) => ({ label, layers }));
}

/** Of equal runs, the one with the lowest score is kept: its label says best which layers apply. */
function score(plan: Plan, { layers }: Permutation): number {
  return 100 * new Set(plan.layers).symmetricDifference(new Set(layers)).size + plan.layers.length;
}

/** Gives nothing for a plan that does not load. Its job meets the same problem when its turn comes, and reports it. */
async function unlessBroken<T>(load: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await load();
  } catch (thrown) {
    if (thrown instanceof Problem) return undefined;
    throw thrown;
  }
}

/** For each permutation that would run as another does, that other. */
function duplicatesAmong(
  permutations: readonly Permutation[],
  load: (one: Permutation) => Plan,
): Map<Permutation, Permutation> {
  const loaded = permutations.flatMap((permutation) => {
    const plan = collecting([], () => load(permutation));
    return plan ? { permutation, print: fingerprint(plan), score: score(plan, permutation) } : [];
  });
  const duplicates = new Map<Permutation, Permutation>();
  for (const equals of Map.groupBy(loaded, ({ print }) => print).values()) {
    const [kept, ...others] = equals.sort((a, b) => a.score - b.score);
    for (const { permutation } of others) duplicates.set(permutation, kept.permutation);
  }
  return duplicates;
}

function labelOf(permutation: Permutation, row: DataRow | undefined): string | undefined {
  return [permutation.label, row?.name].filter((part) => part !== undefined).join(", ") || undefined;
}

/** One job for each row of a plan that is already loaded. */
export function rowJobs(workspace: Workspace, plans: readonly Plan[], newRun: NewJobRun): Job[] {
  return plans.map((plan) => ({
    planName: plan.name,
    permutation: plan.row?.name,
    run: async (archives) => (await workspace.run(plan, (previous) => newRun(archives, previous))).report,
  }));
}

const PLAIN_OUTLINE = { tags: [], hasRows: false, isPart: false };

/** What a batch must know of a plan before it runs. It is read from the file alone, which costs little. */
function outlineOf(
  path: string,
  needsTags: boolean,
): { tags: string[]; hasRows: boolean; isPart: boolean } | undefined {
  const source = collecting([], () => readSource(path));
  if (source && !needsTags && !/\b(?:params|each)["']?\s*:/.test(source.text)) return PLAIN_OUTLINE;
  const root = source && collecting([], () => parseYaml(source));
  if (!root) return undefined;
  const [tags = [], params = {}] = ["tags", "params"].map((key) => {
    const entry = entryOf(root, key);
    return entry && toJson(entry.value);
  });
  const isPart = isObject(params) && Object.values(params).includes(null);
  return { tags: [tags].flat().map(valueText), hasRows: entryOf(root, "each") !== undefined, isPart };
}

/** A plan that cannot be read is always taken, so that a tag never hides a broken file. */
function selected(entries: readonly PlanEntry[], { tags = [], excludedTags = [] }: BatchChoices) {
  const needsTags = tags.length + excludedTags.length > 0;
  const outlined = entries.map((entry) => ({ entry, outline: outlineOf(entry.path, needsTags) }));
  const known = new Set(outlined.flatMap(({ outline }) => outline?.tags ?? []));
  const stray = tags.find((tag) => !known.has(tag));
  if (stray !== undefined) {
    throw problem("no-plans", `no plan has the tag "${stray}"${suggestion(stray, known, "tags")}`);
  }
  const hasAny = (own: readonly string[], wanted: readonly string[]): boolean =>
    wanted.some((tag) => own.includes(tag));
  const chosen = outlined.filter(({ outline }) =>
    !outline || ((tags.length === 0 || hasAny(outline.tags, tags)) && !hasAny(outline.tags, excludedTags))
  );
  if (chosen.every(({ outline }) => outline?.isPart)) {
    const why = chosen.length === 0 ? "the tags leave none" : "each needs params, which only a use step can give";
    throw problem("no-plans", `no plans to run: ${why}`);
  }
  return chosen;
}

/** A job loads its plan only when its turn comes, so that a batch's memory does not grow with its size. */
export async function batchJobs(
  workspace: Workspace,
  entries: readonly PlanEntry[],
  choices: BatchChoices,
  newRun: NewJobRun,
): Promise<Job[]> {
  const { project, settings } = workspace;
  const layers = new Set([...settings.layers ?? [], ...choices.groups.flat()]);
  throwErrors([...layers].flatMap((layer) => checkLayer(project, project.layer(layer))));
  const permutations = permutationsOf(choices.groups);
  const varsRead: string[] = [];
  const jobs: Job[] = [];
  for (const { entry: { name: planName, path }, outline } of selected(entries, choices)) {
    const load = ({ layers }: Permutation): Plan => workspace.planFrom(planName, readSource(path), layers);
    if (settings.vars) varsRead.push(...collecting([], () => varsOfPlan(load(permutations[0]))) ?? []);
    const byRow = outline?.hasRows || settings.data
      ? await unlessBroken(() => workspace.byRow(load(permutations[0])))
      : undefined;
    const rows = byRow?.map(({ row }) => row) ?? [undefined];
    if (jobs.length + permutations.length * rows.length > limit("BATCH_RUNS")) {
      throw overLimit("BATCH_RUNS", "this batch");
    }
    const isMatrix = choices.dedup && permutations.length > 1;
    const duplicates = isMatrix ? duplicatesAmong(permutations, load) : undefined;
    for (const permutation of permutations) {
      const kept = duplicates?.get(permutation);
      const applied = kept && load(permutation).layers;
      // A file may hold its rows, so to load it again for each would take time with the square of their number.
      let shared: Plan | undefined;
      const planOfJob = (): Plan => byRow ? shared ??= load(permutation) : load(permutation);
      for (const row of rows) {
        jobs.push({
          planName,
          file: path,
          permutation: labelOf(permutation, row),
          layers: applied?.length ? applied : undefined,
          skipReason: outline?.isPart ? "it needs params, so only a use step runs it" : undefined,
          duplicateOf: kept && rowLabel({ planName, permutation: labelOf(kept, row) }),
          async run(archives) {
            const plan = { ...planOfJob(), row };
            return (await workspace.run(plan, (previous) => newRun(archives, previous))).report;
          },
        });
      }
    }
  }
  workspace.requireKnownVars(varsRead);
  return jobs;
}
