/** Finds plan files by name or filter, and reads one as a plan or a recipe. */
import { boundedTest } from "../../../core/deadline.ts";
import { collecting, type Diagnostic, problem, type Source } from "../../../core/diagnostic.ts";
import { kindOf, listFiles, readSource, YAML_NAME } from "../../../core/files.ts";
import { basename, dirname, displayPath, isAbsolute, isInside, join, relative, resolve } from "../../../core/path.ts";
import { decode, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf, parseYaml } from "../../../core/yaml/mod.ts";
import { foldersIn } from "../../../run/archive/read.ts";
import { type PlanFile, planFile, type RecipeFile, recipeFile } from "../format/plan.ts";
import { type Manifest, noManifest } from "./manifest.ts";

export interface PlanEntry {
  /** Its path in its plan folder, without the extension. */
  name: string;
  path: string;
}

function withoutExtension(path: string): string {
  return path.replace(YAML_NAME, "");
}

/** A plan's snapshots are kept beside it, in a folder with this ending. */
export const SNAPSHOTS = ".snapshots";

/** The names of settings and of data rows, which may lie in a folder of plans. */
const NOT_PLANS = /(?:^|\/)(?:env|aat-project|aat-overrides)\.ya?ml$|\.(?:rows|data)\.ya?ml$/i;

/** Sorted by name. Where two files would have one name, each is named by its whole path from the project's folder. */
export function listPlans(folders: readonly string[], base: string = "."): PlanEntry[] {
  const byPath = new Map<string, PlanEntry>();
  for (const folder of folders) {
    for (const file of listFiles(folder, YAML_NAME, true)) {
      const path = join(folder, file);
      if (!byPath.has(path) && !isBesidePlans(path)) byPath.set(path, { name: withoutExtension(file), path });
    }
  }
  const entries = [...Map.groupBy(byPath.values(), ({ name }) => name).values()].flatMap((alike) =>
    alike.length === 1 ? alike : alike.map(({ path }) => ({ name: relative(base, path), path }))
  );
  return entries.sort((a, b) => (`${a.name}.` < `${b.name}.` ? -1 : 1));
}

/** A plan may have any name, so a file with one of those names is left out only if it has no steps. */
function isBesidePlans(path: string): boolean {
  if (!NOT_PLANS.test(path)) return false;
  const root = collecting([], () => parseYaml(readSource(path)));
  return root !== undefined && !["steps", "execution", "kind"].some((key) => entryOf(root, key));
}

/**
 * All the plans of a project. A misspelt folder is an error, or its plans would be left out unnoticed. A project's only
 * folder may be missing if no folder has a name like it, since Git keeps no empty folder.
 */
export function projectPlans(manifest: Manifest | undefined): PlanEntry[] {
  const folders = manifest?.plans ?? [];
  for (const missing of folders.filter((folder) => kindOf(folder) !== "folder")) {
    const hint = suggestion(basename(missing), foldersIn(dirname(missing)).map((folder) => basename(folder)));
    if (folders.length === 1 && hint === "") continue;
    throw problem("file-not-found", `the plans folder ${displayPath(missing)} does not exist${hint}`, {
      span: spanOf(manifest, "plans"),
    });
  }
  return listPlans(folders, manifest?.folder);
}

/** `reference` is a path that exists, else a name in the plan folders. */
export function findPlan(manifest: Manifest | undefined, reference: string): PlanEntry {
  const folders = manifest?.plans ?? [];
  const candidates = folders.flatMap((folder) => ["", ".yaml", ".yml"].map((end) => resolve(folder, reference + end)));
  const named = [...new Set(candidates)].filter((candidate) => kindOf(candidate) === "file");
  const [path, other] = kindOf(reference) === "file" ? [resolve(reference)] : named;
  if (other) {
    const message = `"${reference}" could be ${named.map(displayPath).join(" or ")}`;
    throw problem("ambiguous-plan", message, { advice: "name the one to run by its path" });
  }
  if (!path) {
    const names = listPlans(folders).map(({ name }) => name);
    const hint = suggestion(withoutExtension(reference), names, manifest && "plans");
    const isFolder = [reference, ...candidates].some((candidate) => kindOf(candidate));
    throw problem("unknown-plan", `plan "${reference}" not found${hint}`, {
      advice: isFolder ? `to run a folder of plans: aat run batch ${reference}` : undefined,
    });
  }
  const folder = folders.find((candidate) => isInside(candidate, path));
  return { name: withoutExtension(folder ? relative(folder, path) : basename(path)), path };
}

const GLOB_PARTS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** A glob matches a plan's name or its path, or a folder above it. */
function plansMatching(glob: string, among: readonly PlanEntry[]): PlanEntry[] {
  const source = withoutExtension(join(glob)).replace(/\*\*\/|\*+|\?|[^\w/]/g, (part) => {
    return GLOB_PARTS[part] ?? (part.startsWith("*") ? ".*" : `\\u${part.charCodeAt(0).toString(16).padStart(4, "0")}`);
  });
  const pattern = new RegExp(`^${source}(?:/|$)`);
  const namesOf = ({ name, path }: PlanEntry): string[] => [name, relative(".", path), path].map(withoutExtension);
  return among.filter((entry) => namesOf(entry).some((name) => boundedTest(pattern, name)));
}

/** A filter is a glob, a name or the start of one in whole path segments, or the path of a file or a folder. */
function plansFor(filter: string, all: readonly PlanEntry[], manifest: Manifest | undefined): PlanEntry[] {
  if (/[*?]/.test(filter) && !kindOf(filter)) {
    const fixedFolder = filter.replace(/[^/]*[*?].*/s, "");
    return plansMatching(filter, manifest ? all : listPlans([resolve(fixedFolder)]));
  }
  const wanted = withoutExtension(join(filter));
  const isNamed = ({ name, path }: PlanEntry): boolean => {
    const names = [name, ...manifest?.plans?.map((folder) => withoutExtension(relative(folder, path))) ?? []];
    return names.some((one) => wanted === "." || one === wanted || one.startsWith(`${wanted}/`));
  };
  const named = isAbsolute(filter) || wanted.startsWith("..") ? [] : all.filter(isNamed);
  if (named.length > 0 || !kindOf(filter)) return named;
  const inside = all.filter(({ path }) => isInside(filter, path));
  if (inside.length > 0) return inside;
  return kindOf(filter) === "file" ? [findPlan(manifest, filter)] : listPlans([resolve(filter)]);
}

/** The plans of a batch: those that any filter selects, or with none all of them. Each filter must select some. */
export function filterPlans(manifest: Manifest | undefined, filters: readonly string[]): PlanEntry[] {
  const all = projectPlans(manifest);
  const folders = manifest?.plans?.map(displayPath).join(", ");
  const where = folders ? ` in ${folders}` : manifest ? " (the manifest has no plans key)" : "";
  if (filters.length === 0 && all.length === 0) {
    throw manifest ? problem("no-plans", `no plans found${where}`) : noManifest();
  }
  if (filters.length === 0) return all;
  const selected = filters.flatMap((filter) => {
    const plans = plansFor(filter, all, manifest);
    if (plans.length > 0) return plans;
    const hint = suggestion(withoutExtension(filter), new Set(all.flatMap(({ name }) => [name, name.split("/")[0]])));
    throw problem("no-plans", `no plans found matching "${filter}"${where}${hint}`);
  });
  const distinct = [...new Map(selected.map((entry) => [entry.path, entry])).values()];
  const counts = Map.groupBy(distinct, ({ name }) => name);
  return distinct.map(({ name, path }) => ({ name: counts.get(name)?.length === 1 ? name : displayPath(path), path }));
}

/** A file with a `kind` is a recipe, and any other is a plan. */
export function decodePlanOrRecipe(source: Source, warnings: Diagnostic[] = []): PlanFile | RecipeFile {
  const node = parseYaml(source);
  return entryOf(node, "kind") ? decode(recipeFile, node, warnings) : decode(planFile, node, warnings);
}
