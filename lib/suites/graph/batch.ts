/** Turns plans and layer groups into the jobs of a batch, marking permutations that would run the same. */
import { Problem } from "../../core/diagnostic.ts";
import { readSource } from "../../core/files.ts";
import { rowLabel } from "../../run/archive/batch.ts";
import type { Job } from "../../run/batch/schedule.ts";
import type { Run } from "../../run/run.ts";
import { fingerprint, type Plan } from "./compose/plan.ts";
import type { PlanEntry } from "./project/plans.ts";
import type { Workspace } from "./workspace.ts";

export interface MatrixOptions {
  /** Each group adds a dimension: none of its layers, or one of them. */
  groups: readonly (readonly string[])[];
  /** Runs equal permutations of a plan once. */
  dedup: boolean;
}

interface Permutation {
  label: string;
  /** In the order of their groups, which decides who wins. */
  layers: string[];
}

function permutationsOf(groups: MatrixOptions["groups"]): Permutation[] {
  const choices = groups.reduce<string[][]>(
    (all, group) => all.flatMap((some) => [some, ...group.map((layer) => [...some, layer])]),
    [[]],
  );
  const byLabel = new Map(choices.map((layers) => [[...new Set(layers)].sort().join(", ") || "(base)", layers]));
  return [...byLabel.keys()].sort().map((label) => ({ label, layers: byLabel.get(label)! }));
}

/** Of equal runs, the one whose label says best which layers apply is kept. */
function score(plan: Plan, { layers }: Permutation): number {
  return 100 * new Set(plan.layers).symmetricDifference(new Set(layers)).size + plan.layers.length;
}

function markDuplicates(jobs: Job[], permutations: Permutation[], load: (permutation: Permutation) => Plan): void {
  const loaded = permutations.flatMap((permutation, index) => {
    try {
      const plan = load(permutation);
      jobs[index].layers = plan.layers.length > 0 ? plan.layers : undefined;
      return [{ job: jobs[index], print: fingerprint(plan), score: score(plan, permutation) }];
    } catch (thrown) {
      // The job meets the same problem when its turn comes, and reports it.
      if (thrown instanceof Problem) return [];
      throw thrown;
    }
  });
  for (const equals of Map.groupBy(loaded, ({ print }) => print).values()) {
    const [kept, ...others] = equals.sort((a, b) => a.score - b.score);
    for (const { job } of others) job.duplicateOf = rowLabel(kept.job);
  }
}

/** A job loads its plan only when its turn comes, so that a batch's memory does not grow with its size. */
export function batchJobs(
  workspace: Workspace,
  entries: readonly PlanEntry[],
  { groups, dedup }: MatrixOptions,
  newRun: (archives: string | undefined, previous?: Run) => Run,
): Job[] {
  for (const layer of [...workspace.settings.layers ?? [], ...groups.flat()]) workspace.project.layer(layer);
  const permutations = permutationsOf(groups);
  return entries.flatMap(({ name, path }) => {
    const load = ({ layers }: Permutation): Plan => workspace.planFrom(name, readSource(path), layers);
    const jobs = permutations.map((permutation): Job => ({
      planName: name,
      permutation: groups.length > 0 ? permutation.label : undefined,
      run: async (archives) =>
        (await workspace.run(load(permutation), (previous) => newRun(archives, previous))).report,
    }));
    if (dedup && jobs.length > 1) markDuplicates(jobs, permutations, load);
    return jobs;
  });
}
