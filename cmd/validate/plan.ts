import { collecting, type Diagnostic } from "../../lib/core/diagnostic.ts";
import { kindOf, readSource } from "../../lib/core/files.ts";
import { counted } from "../../lib/core/text.ts";
import { checkRows, knownIssueNotes, loadPlan, unfedInputs } from "../../lib/suites/graph/check/mod.ts";
import { findPlan, locateManifest, Project, type Section } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { onProblem, report } from "./report.ts";
import { checkingProject, GRAPH_FLAGS, projectOf, unfedNotes, workflowRows } from "./workflow.ts";

const TITLE = "Plan validation";

async function planRow(project: Project, reference: string, unfed: boolean): Promise<Section> {
  const { name, path } = findPlan(project.manifest, reference);
  const lenient = collecting([], () => loadPlan(project, name, readSource(path), { allowUnfed: true }));
  const diagnostics: Diagnostic[] = [];
  const plan = collecting(diagnostics, () => loadPlan(project, name, readSource(path), {}, diagnostics));
  if (plan) diagnostics.push(...await checkRows(plan));
  const notes = lenient && [...knownIssueNotes(lenient), ...unfed ? unfedNotes(unfedInputs(lenient)) : []];
  return { name: TITLE, detail: plan && counted(plan.steps.length, "step"), diagnostics, notes };
}

export default defineCommand({
  args: [{ name: "plan", doc: "the same as --plan", optional: true }],
  flags: {
    plan: flag.text("FILE", "a plan or recipe, by path or name (default: every workflow's file)"),
    unfed: flag.boolean("list the inputs that nothing feeds"),
    ...GRAPH_FLAGS,
  },
  onProblem,
  async run({ args, flags }) {
    const reference = flags.plan ?? args[0];
    if (reference === undefined) {
      const rows = checkingProject(flags, (project) => workflowRows(project, flags.unfed));
      return report(rows, flags, { title: "Workflow template validation", passed: "OK" });
    }
    const diagnostics: Diagnostic[] = [];
    const standsAlone = !flags.graph && kindOf(reference) === "file" && locateManifest(flags.manifest) === undefined;
    const project = standsAlone ? Project.none() : projectOf(flags, diagnostics);
    const row = project ? await planRow(project, reference, flags.unfed) : { name: TITLE, diagnostics };
    return report([row], flags, { title: TITLE, passed: "OK", brief: true });
  },
});
