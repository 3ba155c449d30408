/** The sections of a validation report for layers, plans and their known issues. */
import { localDate } from "../../../core/clock.ts";
import { collecting, type Diagnostic, distinct, Problem } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { counted } from "../../../core/text.ts";
import { type Environment, type EnvironmentFile, requireKnownVars } from "../../../environment/file.ts";
import type { Plan } from "../compose/plan.ts";
import { type Section, section } from "../format/section.ts";
import { readLayers } from "../project/files.ts";
import { projectPlans } from "../project/plans.ts";
import type { Project } from "../project/project.ts";
import { checkAgainstEnvironments, varsOfPlan } from "./environment.ts";
import { checkLayer } from "./layer.ts";
import { loadPlan } from "./load.ts";
import { rowsOf } from "./rows.ts";

export function layersSection(project: Project, folder: string): Section {
  return section("Layers", (problems) => {
    const layers = [...readLayers(folder, problems).values()];
    problems.push(...layers.flatMap((layer) => checkLayer(project, layer)));
    return counted(layers.length, "layer");
  });
}

/** A line for each entry, with how long it has left. */
export function knownIssueNotes({ name, loaded, steps }: Plan): string[] {
  return [{ id: "", knownIssue: loaded.knownIssue }, ...steps.filter((step) => !step.mutation)].flatMap(
    ({ id, knownIssue }) => {
      if (!knownIssue) return [];
      const days = (Date.parse(knownIssue.until) - Date.parse(localDate(new Date()))) / 86_400_000;
      const left = days < 0
        ? `expired ${counted(-days, "day")} ago`
        : days === 0
        ? "last day"
        : `${counted(days, "day")} left`;
      return [`${name}${id && `, step ${id}`}: until ${knownIssue.until} (${left}): ${knownIssue.reason.trim()}`];
    },
  );
}

export async function planSections(project: Project, environments: readonly Environment[]): Promise<Section[]> {
  const notes: string[] = [];
  const problems: Diagnostic[] = [];
  const entries = collecting(problems, () => projectPlans(project.manifest)) ?? [];
  let recipes = 0;
  for (const { name, path } of entries) {
    const plan = collecting(problems, () => {
      const source = readSource(path);
      if (/^["']?kind["']?\s*:/m.test(source.text)) recipes++;
      return loadPlan(project, name, source, {}, problems);
    });
    if (!plan) continue;
    notes.push(...knownIssueNotes(plan));
    problems.push(...await checkSurroundings(plan, environments));
  }
  const detail = `${counted(entries.length, "file")}, ${counted(recipes, "recipe")}`;
  const plans = { name: "Plans", detail, diagnostics: distinct(problems) };
  if (notes.length === 0) return [plans];
  return [plans, { name: "Known issues", detail: counted(notes.length, "entry", "entries"), diagnostics: [], notes }];
}

/** What only shows beside a plan's data rows and the environments. A name need be in only one environment. */
export async function checkSurroundings(plan: Plan, environments: readonly Environment[]): Promise<Diagnostic[]> {
  const found = checkAgainstEnvironments(plan, environments);
  try {
    await rowsOf(plan);
  } catch (thrown) {
    if (!(thrown instanceof Problem)) throw thrown;
    found.push(...thrown.diagnostics);
  }
  return found;
}

/** Throws if a `--var` is read by neither the environment file nor any plan of the project. */
export function requireProjectVars(
  project: Project,
  file: EnvironmentFile | undefined,
  vars: Readonly<Record<string, string>>,
): void {
  const known = [...file?.knownVars ?? []];
  if (Object.keys(vars).every((name) => known.includes(name))) return;
  for (const { name, path } of collecting([], () => projectPlans(project.manifest)) ?? []) {
    known.push(...collecting([], () => varsOfPlan(loadPlan(project, name, readSource(path)))) ?? []);
  }
  requireKnownVars(vars, known);
}
