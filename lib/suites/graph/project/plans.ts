/** Finds plan files by name or filter, and reads one as a plan or a recipe. */
import { type Diagnostic, problem, type Source } from "../../../core/diagnostic.ts";
import { kindOf, listFiles, YAML_NAME } from "../../../core/files.ts";
import { basename, displayPath, isAbsolute, isInside, join, relative, resolve } from "../../../core/path.ts";
import { decode } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf, parseYaml } from "../../../core/yaml/mod.ts";
import { type PlanFile, planFile, type RecipeFile, recipeFile } from "../format/plan.ts";
import type { Manifest } from "./manifest.ts";

export interface PlanEntry {
  /** Its path in its plan folder, without the extension. */
  name: string;
  path: string;
}

function withoutExtension(path: string): string {
  return path.replace(YAML_NAME, "");
}

/** Sorted by path. Of two plans with one path, the earlier folder's wins. */
export function listPlans(folders: readonly string[]): PlanEntry[] {
  const found = new Map<string, string>();
  for (const folder of folders) {
    for (const file of listFiles(folder, YAML_NAME, true)) if (!found.has(file)) found.set(file, join(folder, file));
  }
  return [...found.keys()].sort().map((file) => ({ name: withoutExtension(file), path: found.get(file)! }));
}

/** `reference` is a path that exists, else a name in the plan folders. */
export function findPlan(manifest: Manifest | undefined, reference: string): PlanEntry {
  const folders = manifest?.plans ?? [];
  const named = folders.flatMap((folder) => ["", ".yaml", ".yml"].map((end) => resolve(folder, reference + end)));
  const path = [resolve(reference), ...named].find((candidate) => kindOf(candidate) === "file");
  if (!path) {
    const hint = suggestion(withoutExtension(reference), listPlans(folders).map(({ name }) => name), "plans");
    const isFolder = [reference, ...named].some((candidate) => kindOf(candidate));
    throw problem("unknown-plan", `plan "${reference}" not found${hint}`, {
      advice: isFolder ? `to run a folder of plans: aat run batch ${reference}` : undefined,
    });
  }
  const folder = folders.find((candidate) => isInside(candidate, path));
  return { name: withoutExtension(folder ? relative(folder, path) : basename(path)), path };
}

/** The plans of a batch. A filter matches whole path segments; a folder's own path works too. */
export function filterPlans(manifest: Manifest | undefined, filter: string | undefined): PlanEntry[] {
  const all = filter && isAbsolute(filter) ? [] : listPlans(manifest?.plans ?? []);
  const wanted = withoutExtension(join(filter ?? ""));
  let plans = all.filter(({ name }) => wanted === "." || name === wanted || name.startsWith(`${wanted}/`));
  if (plans.length === 0 && filter && kindOf(filter)) {
    plans = all.filter(({ path }) => isInside(filter, path));
    if (plans.length === 0) {
      plans = kindOf(filter) === "file" ? [findPlan(manifest, filter)] : listPlans([resolve(filter)]);
    }
  }
  if (plans.length > 0) return plans;
  const where = manifest?.plans
    ? `in ${manifest.plans.map(displayPath).join(", ")}`
    : "(the manifest has no plans key)";
  const hint = filter ? suggestion(wanted, new Set(all.flatMap(({ name }) => [name, name.split("/")[0]]))) : "";
  throw problem("no-plans", `no plans found ${filter ? `matching "${filter}" ` : ""}${where}${hint}`);
}

/** A file with a `kind` is a recipe, and any other is a plan. */
export function decodePlanOrRecipe(source: Source, warnings: Diagnostic[] = []): PlanFile | RecipeFile {
  const node = parseYaml(source);
  return entryOf(node, "kind") ? decode(recipeFile, node, warnings) : decode(planFile, node, warnings);
}
