/** Loads a project or a plan and checks it, so that all that is wrong with it shows at once. */
import { collecting, type Diagnostic, distinct, hasErrors, Problem, problem } from "../../../core/diagnostic.ts";
import { type Source, type Span, throwErrors } from "../../../core/diagnostic.ts";
import { readSource, YAML_NAME } from "../../../core/files.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { basename, displayPath, resolve } from "../../../core/path.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { instantiate, type PlanOptions } from "../compose/instantiate.ts";
import { inOrder } from "../compose/order.ts";
import type { Plan } from "../compose/plan.ts";
import { composeRecipe } from "../compose/recipe.ts";
import type { Layer } from "../format/data.ts";
import { ProblemList } from "../format/problems.ts";
import type { StepFile } from "../format/step.ts";
import { pathFrom, readDomain, readTemplates } from "../project/files.ts";
import { readGraph } from "../project/graph.ts";
import { findManifest, type Manifest, noManifest } from "../project/manifest.ts";
import { decodePlanOrRecipe } from "../project/plans.ts";
import { Project, type ProjectPaths } from "../project/project.ts";
import { checkGraph } from "./graph.ts";
import { checkLayer } from "./layer.ts";
import { checkPlan } from "./plan.ts";

/** Adds what is wrong to `problems`, and gives the project unless its graph cannot be read. Templates may be absent. */
export function readProject(
  manifest: Manifest | undefined,
  paths: ProjectPaths,
  problems: Diagnostic[],
): Project | undefined {
  type Key = "graph" | "templates" | "domain";
  const pathOf = (key: Key): string | undefined => (paths[key] ? resolve(paths[key]) : manifest?.[key]);
  const namedAt = (key: Key): Span | undefined => (paths[key] ? undefined : spanOf(manifest, key));
  const graphPath = pathOf("graph");
  const templatesPath = pathOf("templates");
  const domainPath = pathOf("domain");
  if (!graphPath) throw noManifest();
  const graph = collecting(problems, () => readGraph(graphPath, problems, namedAt("graph")));
  const templates = templatesPath ? readTemplates(templatesPath, problems, namedAt("templates")) : new Map();
  const before = problems.length;
  const domain = domainPath ? readDomain(domainPath, problems, namedAt("domain")) : undefined;
  if (!graph) return undefined;
  // Advice on the graph's style is for `aat validate`; a run shows only what stops it.
  if (!hasErrors(problems.slice(before))) {
    problems.push(...checkGraph(graph, domain).filter(({ severity }) => severity === "error"));
  }
  return new Project(manifest, graph, templates, domain, templatesPath !== undefined);
}

/** Throws all of the project's errors together, or adds its warnings to `warnings`. */
export function loadProject(paths: ProjectPaths = {}, warnings: Diagnostic[] = []): Project {
  const problems: Diagnostic[] = [];
  const project = readProject(findManifest(paths.manifest), paths, problems);
  if (!project || hasErrors(problems)) throw new Problem(problems.filter(({ severity }) => severity === "error"));
  warnings.push(...problems);
  return project;
}

/** Loads one plan with all those that it uses. A file that is used many times is loaded once. */
class PlanLoader {
  #used = new Map<string, Plan>();
  /** The files that are being loaded, outermost first. */
  #open: string[] = [];

  constructor(readonly project: Project, readonly warnings: Diagnostic[]) {}

  fromSource(name: string, source: Source, options: PlanOptions): Plan {
    const { project, warnings } = this;
    const file = decodePlanOrRecipe(source, warnings);
    const recipeLayers = "kind" in file ? file.selection.layers ?? [] : [];
    const layers = [
      ...recipeLayers.map((layer, index) => project.layer(layer, spanOf(recipeLayers, index))),
      ...options.layers?.map((layer) => project.layer(layer)) ?? [],
    ];
    const loaded = "kind" in file ? composeRecipe(project.graph, file, warnings) : file;
    const distinctLayers = layers.filter((layer, index) => layers.lastIndexOf(layer) === index);
    return this.fromFile({ name, file: source.path, loaded }, distinctLayers, options);
  }

  fromFile(about: Pick<Plan, "name" | "file" | "loaded">, layers: readonly Layer[], options: PlanOptions): Plan {
    const { project } = this;
    const found = new ProblemList();
    const inherited = { layers: layers.map(({ name }) => name), noMutations: true };
    const used = (step: StepFile) => collecting(found.all, () => this.#use(step, inherited), spanOf(step, "use"));
    this.#open.push(about.file);
    try {
      const plan = instantiate(project, { ...about, layers, used, options }, found);
      found.all.push(...layers.flatMap((layer) => checkLayer(project, layer)));
      checkPlan(project, plan, options, found);
      plan.steps = collecting(found.all, () => inOrder(plan.steps)) ?? [];
      throwErrors(distinct(found.all));
      this.warnings.push(...distinct(found.all));
      return plan;
    } finally {
      this.#open.pop();
    }
  }

  #use(step: StepFile, options: PlanOptions): Plan {
    const span = spanOf(step, "use");
    const path = pathFrom(span, step.use ?? "");
    if (this.#open.includes(path)) {
      const circle = [...this.#open.slice(this.#open.indexOf(path)), path].map(displayPath).join(" → ");
      throw problem("use-cycle", `plans use each other in a circle: ${circle}`);
    }
    if (this.#open.length > limit("CALL_DEPTH")) throw overLimit("CALL_DEPTH", "this use");
    const name = basename(path).replace(YAML_NAME, "");
    const plan = this.#used.get(path) ?? this.fromSource(name, readSource(path, span), options);
    if (plan.loaded.each !== undefined) {
      const advice = "put each on the step that uses it, and pass the item in values";
      throw problem("invalid-value", `${displayPath(path)} has data rows, so it cannot be used`, { advice });
    }
    this.#used.set(path, plan);
    return plan;
  }
}

/** Loads a plan or a recipe from its text. Throws all its errors together, or adds its warnings to `warnings`. */
export function loadPlan(
  project: Project,
  name: string,
  source: Source,
  options: PlanOptions = {},
  warnings: Diagnostic[] = [],
): Plan {
  return new PlanLoader(project, warnings).fromSource(name, source, options);
}

/** The same for a plan that is already decoded or composed. */
export function checkedPlan(
  project: Project,
  about: Pick<Plan, "name" | "file" | "loaded">,
  options: PlanOptions = {},
  warnings: Diagnostic[] = [],
): Plan {
  return new PlanLoader(project, warnings).fromFile(about, [], options);
}
