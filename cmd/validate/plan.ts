import { collecting } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/core/files.ts";
import { counted } from "../../lib/core/text.ts";
import { knownIssueNotes, loadPlan, unfedInputs } from "../../lib/suites/graph/check/mod.ts";
import { findPlan, type Project, type Section, section } from "../../lib/suites/graph/project/mod.ts";
import { defineCommand, flag } from "../frame/command.ts";
import { onProblem, report } from "./report.ts";
import { checkingProject, GRAPH_FLAGS, unfedNotes, workflowRows } from "./workflow.ts";

const TITLE = "Plan validation";

function planRow(project: Project, reference: string, unfed: boolean): Section {
  const { name, path } = findPlan(project.manifest, reference);
  const lenient = collecting([], () => loadPlan(project, name, readSource(path), { allowUnfed: true }));
  const row = section(
    TITLE,
    (problems) => counted(loadPlan(project, name, readSource(path), {}, problems).steps.length, "step"),
  );
  return {
    ...row,
    notes: lenient && [...knownIssueNotes(lenient), ...unfed ? unfedNotes(unfedInputs(lenient)) : []],
  };
}

export default defineCommand({
  args: [{ name: "plan", doc: "the same as --plan", optional: true }],
  flags: {
    plan: flag.text("FILE", "a plan or recipe, by path or name (default: every workflow's file)"),
    unfed: flag.boolean("list the inputs that nothing feeds"),
    ...GRAPH_FLAGS,
  },
  onProblem,
  run({ args, flags }) {
    const reference = flags.plan ?? args[0];
    if (reference === undefined) {
      const rows = checkingProject(flags, "Project", (project) => workflowRows(project, flags.unfed));
      return report(rows, flags, { title: "Workflow template validation", passed: "OK" });
    }
    const rows = checkingProject(flags, TITLE, (project) => [planRow(project, reference, flags.unfed)]);
    return report(rows, flags, { title: TITLE, passed: "OK", brief: true });
  },
});
