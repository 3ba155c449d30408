/** The sections of a validation report for layers, plans and their known issues. */
import { localDate } from "../../../core/clock.ts";
import { collecting, type Diagnostic, distinct, Problem } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { counted } from "../../../core/text.ts";
import { type Environment, requireKnownVars } from "../../../environment/file.ts";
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
    problems.push(...checkAgainstEnvironments(plan, environments), ...await checkRows(plan));
  }
  const detail = `${counted(entries.length, "file")}, ${counted(recipes, "recipe")}`;
  const plans = { name: "Plans", detail, diagnostics: distinct(problems) };
  if (notes.length === 0) return [plans];
  return [plans, { name: "Known issues", detail: counted(notes.length, "entry", "entries"), diagnostics: [], notes }];
}

/** What is wrong with a plan's data rows, if it has any. */
export async function checkRows(plan: Plan): Promise<readonly Diagnostic[]> {
  try {
    await rowsOf(plan);
    return [];
  } catch (thrown) {
    if (thrown instanceof Problem) return thrown.diagnostics;
    throw thrown;
  }
}

/** Throws if a `--var` is not among `knownVars`, and no plan of the project reads it. */
export function requireProjectVars(
  project: Project,
  knownVars: readonly string[],
  vars: Readonly<Record<string, string>>,
): void {
  const known = [...knownVars];
  if (Object.keys(vars).every((name) => known.includes(name))) return;
  for (const { name, path } of collecting([], () => projectPlans(project.manifest)) ?? []) {
    known.push(...collecting([], () => varsOfPlan(loadPlan(project, name, readSource(path)))) ?? []);
  }
  requireKnownVars(vars, known);
}
