/** Checks workflows the only way that is complete: by composing them, with each option and each addon. */
import { collecting, type Diagnostic, error, Problem, warning } from "../../../core/diagnostic.ts";
import { listFiles, readSource, YAML_NAME } from "../../../core/files.ts";
import { join } from "../../../core/path.ts";
import { decode, spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { counted } from "../../../core/text.ts";
import { isMarker } from "../compose/autowire.ts";
import type { Plan } from "../compose/plan.ts";
import { composeRecipe } from "../compose/recipe.ts";
import { readWorkflow, workflowPath } from "../compose/workflow.ts";
import type { Workflow } from "../format/graph.ts";
import { planFile, type RecipeFile } from "../format/plan.ts";
import { type Section, section } from "../format/section.ts";
import type { Project } from "../project/project.ts";
import { checkedPlan } from "./load.ts";

type Choice = Pick<RecipeFile["selection"], "choices" | "addons">;

export function isBase({ kind }: Workflow): boolean {
  return kind !== "slot" && kind !== "addon";
}

/** A workflow as a plan, with inputs that may still wait for a recipe's values. */
export function composeWorkflow(
  project: Project,
  workflow: Workflow,
  choice: Choice = {},
  warnings: Diagnostic[] = [],
): Plan {
  const firsts = (workflow.slots ?? []).flatMap((
    { name, options = [], default: chosen },
  ) => (chosen || !options[0] ? [] : [[name, options[0]]]));
  const selection = {
    workflow: workflow.name,
    addons: choice.addons,
    choices: { ...Object.fromEntries(firsts), ...choice.choices },
  };
  const loaded = composeRecipe(project.graph, { kind: "recipe", selection }, warnings);
  const about = { name: workflow.name, file: workflowPath(project.graph, workflow), loaded };
  return checkedPlan(project, about, { allowUnfed: true, hasRows: true }, warnings);
}

/** The inputs, as `step.input`, that nothing feeds: required ones with no source, and `AUTOWIRE`s left over. */
export function unfedInputs({ steps }: Plan): string[] {
  return steps.flatMap(({ id, node, values, rawBody }) =>
    node.inputs.filter(({ name, optional }) => name in values ? isMarker(values[name]) : !optional && !rawBody)
      .map(({ name }) => `${id}.${name}`)
  );
}

/** The default choices, then each other option on its own. */
function choicesOf({ slots = [] }: Workflow): Choice[] {
  return [{}, ...slots.flatMap(({ name, options = [] }) => options.map((option) => ({ choices: { [name]: option } })))];
}

/** An addon must compose with some base. It need not suit them all, and it may lean on another addon. */
function checkAddon(project: Project, addon: Workflow, problems: Diagnostic[]): void {
  const { workflows } = project.graph;
  const others = workflows.filter((other) => other.kind === "addon" && other !== addon);
  let closest: readonly Diagnostic[] | undefined;
  for (const addons of [[addon.name], ...others.map(({ name }) => [name, addon.name])]) {
    for (
      const [base, choice] of workflows.filter(isBase).flatMap((one) =>
        choicesOf(one).map((each) => [one, each] as const)
      )
    ) {
      try {
        composeWorkflow(project, base, { ...choice, addons }, problems);
        return;
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        if (thrown.code !== "no-anchor" && addons.length === 1) closest ??= thrown.diagnostics;
      }
    }
  }
  problems.push(
    ...closest ??
      [warning(
        "unused-addon",
        `the addon "${addon.name}" fits no workflow: none runs its after node`,
        spanOf(addon, "after"),
      )],
  );
}

/** Everything wrong with one workflow. A slot option is composed through the workflows that offer it. */
export function checkWorkflow(project: Project, workflow: Workflow): Diagnostic[] {
  const problems: Diagnostic[] = [];
  const { graph } = project;
  const file = workflow.template === undefined
    ? undefined
    : collecting(problems, () => readWorkflow(graph, workflow, problems));
  for (
    const step of [
      ...file?.execution.steps ?? [],
      ...file?.execution.verification ?? [],
      ...file?.execution.cleanup ?? [],
    ]
  ) {
    if (step.node === undefined || graph.nodes[step.node]) continue;
    const message = `node "${step.node}" not found in graph${suggestion(step.node, Object.keys(graph.nodes))}`;
    problems.push(error("unknown-node", message, spanOf(step, "node")));
  }
  if (!file || problems.some(({ severity }) => severity === "error")) return problems;
  if (workflow.kind === "addon") checkAddon(project, workflow, problems);
  for (const choice of isBase(workflow) ? choicesOf(workflow) : []) {
    collecting(problems, () => composeWorkflow(project, workflow, choice, problems));
  }
  return problems;
}

export function workflowSections(project: Project): Section[] {
  const { graph, manifest } = project;
  const compatibility = section("Workflow compatibility", (problems) => {
    problems.push(...graph.workflows.flatMap((workflow) => checkWorkflow(project, workflow)));
    return counted(graph.workflows.length, "workflow");
  });
  const folder = manifest?.workflows;
  const files = section("Workflows", (problems) => {
    const paths = folder ? listFiles(folder, YAML_NAME, true).map((name) => join(folder, name)) : [];
    const declared = new Set(
      graph.workflows.filter(({ template }) => template).map((workflow) => workflowPath(graph, workflow)),
    );
    for (const path of paths.filter((one) => !declared.has(one))) {
      collecting(problems, () => decode(planFile, readSource(path), problems));
    }
    return `${counted(paths.length, "file")}, ${counted(declared.size, "template")}`;
  });
  return [...graph.workflows.length > 0 ? [compatibility] : [], ...folder ? [files] : []];
}
