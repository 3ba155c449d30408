/** The sections of a validation report for layers, plans and their known issues. */
import { localDate } from "../../../core/clock.ts";
import { collecting } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { keySpanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { counted } from "../../../core/text.ts";
import { loadPlan } from "../compose/instantiate.ts";
import type { Plan } from "../compose/plan.ts";
import { readLayers } from "../project/files.ts";
import { listPlans } from "../project/plans.ts";
import type { Project } from "../project/project.ts";
import { Findings } from "./findings.ts";
import { type Section, section } from "./section.ts";
import { checkSource } from "./source.ts";

export function layersSection({ graph, domain }: Project, folder: string): Section {
  return section("Layers", (problems) => {
    const layers = readLayers(folder, problems);
    const found = new Findings();
    const inputs = Object.values(graph.nodes).flatMap((node) => node.inputs.map((input) => ({ node, input, domain })));
    const keysOf = ({ node, input }: typeof inputs[number]): string[] => [input.name, `${node.name}.${input.name}`];
    for (const { name, inputs: values = {} } of layers.values()) {
      for (const [key, source] of Object.entries(values)) {
        const matching = inputs.filter((one) => keysOf(one).includes(key));
        for (const context of matching) checkSource(source, context, found);
        if (matching.length > 0) continue;
        const message = `layer "${name}": "${key}" matches no node input${suggestion(key, inputs.flatMap(keysOf))}`;
        found.error("unknown-input", message, keySpanOf(values, key));
      }
    }
    problems.push(...found.all);
    return counted(layers.size, "layer");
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

export function planSections(project: Project, folders: readonly string[]): Section[] {
  const notes: string[] = [];
  const plans = section("Plans", (problems) => {
    const entries = listPlans(folders);
    let recipes = 0;
    for (const { name, path } of entries) {
      collecting(problems, () => {
        const source = readSource(path);
        if (/^["']?kind["']?\s*:/m.test(source.text)) recipes++;
        notes.push(...knownIssueNotes(loadPlan(project, name, source, {}, problems)));
      });
    }
    return `${counted(entries.length, "file")}, ${counted(recipes, "recipe")}`;
  });
  return notes.length > 0
    ? [plans, { name: "Known issues", detail: counted(notes.length, "entry", "entries"), diagnostics: [], notes }]
    : [plans];
}
