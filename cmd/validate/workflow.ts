import { collecting, type Diagnostic, distinct } from "../../lib/core/diagnostic.ts";
import { checkWorkflow, composeWorkflow, isBase, loadProject, unfedInputs } from "../../lib/suites/graph/check/mod.ts";
import { findManifest, noManifest, type Project, type Section } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag, type FlagValues, usageProblem } from "../frame/command.ts";
import { onProblem, report, REPORT_FLAGS } from "./report.ts";

export const GRAPH_FLAGS = { graph: flag.text("FILE", "the graph, in place of the manifest's"), ...REPORT_FLAGS };

/** Gives nothing if the project does not load, and adds the reasons to `diagnostics`. */
export function projectOf(flags: FlagValues<typeof GRAPH_FLAGS>, diagnostics: Diagnostic[]): Project | undefined {
  if (!flags.graph && collecting(diagnostics, () => findManifest(flags.manifest) ?? null) === null) throw noManifest();
  return diagnostics.length > 0 ? undefined : collecting(diagnostics, () => loadProject(flags));
}

/** The sections that `check` gives for the project, or one that says why the project does not load. */
export function checkingProject(
  flags: FlagValues<typeof GRAPH_FLAGS>,
  check: (project: Project) => Section[],
): Section[] {
  const diagnostics: Diagnostic[] = [];
  const project = projectOf(flags, diagnostics);
  return project ? check(project) : [{ name: "Project", diagnostics }];
}

export function unfedNotes(inputs: readonly string[]): string[] {
  return inputs.length > 0 ? inputs.map((input) => `unfed: ${input}`) : ["no unfed inputs"];
}

/** A section for each workflow. */
export function workflowRows(project: Project, unfed: boolean): Section[] {
  if (project.graph.workflows.length === 0) throw usageProblem("nothing to validate: the graph has no workflows");
  return project.graph.workflows.map((workflow) => {
    const plan = unfed && isBase(workflow) ? collecting([], () => composeWorkflow(project, workflow)) : undefined;
    const notes = plan && unfedNotes(unfedInputs(plan));
    return {
      name: workflow.name,
      detail: workflow.kind,
      diagnostics: distinct(checkWorkflow(project, workflow)),
      notes,
    };
  });
}

export default defineCommand({
  details: "Composes each workflow with each of its slot options, and each addon with a workflow that it fits.",
  flags: GRAPH_FLAGS,
  onProblem,
  run: ({ flags }) =>
    report(checkingProject(flags, (project) => workflowRows(project, false)), flags, {
      title: "Workflow validation",
      passed: "OK",
    }),
});
