/** A plan or an Arazzo workflow behind one interface, for the library and the debugger. */
import type { Diagnostic } from "../core/diagnostic.ts";
import { kindOf } from "../core/files.ts";
import type { JsonObject } from "../core/json.ts";
import { prepareFuzzing } from "../explore/fuzz/mod.ts";
import { Run, type RunOptions, type RunReport } from "../run/run.ts";
import type { Description, ExecutionOptions, SourceOptions } from "../suites/arazzo/mod.ts";
import { varsOfPlan, Workspace } from "../suites/graph/mod.ts";
import { manifestAbove, type Settings } from "../suites/graph/project/mod.ts";

export interface Ran {
  report: RunReport;
  /** Raw. A workflow's declared outputs, or a plan's by step id. */
  outputs: JsonObject;
}

export interface Runnable {
  name: string;
  warnings: Diagnostic[];
  /** Where the command line would keep its runs, if anywhere. */
  archives?: string;
  /** Keeps an archive only if it is given a folder. */
  run(options: RunOptions, archives?: string): Promise<Ran>;
}

/** `reference` is a plan's name or path. A path's own project wins over that of the working directory. */
export function openPlan(reference: string, settings: Settings): Runnable {
  const warnings: Diagnostic[] = [];
  const manifest = settings.manifest ?? (kindOf(reference) === "file" ? manifestAbove(reference) : undefined);
  const workspace = new Workspace({ ...settings, manifest }, {
    warn: (found) => warnings.push(...found),
    prepareFuzzing,
    runsPlans: true,
  });
  const plan = workspace.loadPlan(reference);
  workspace.requireKnownVars(varsOfPlan(plan));
  return {
    name: plan.name,
    warnings,
    archives: workspace.archives(),
    async run(options, archives) {
      const { report, flow } = await workspace.run(
        plan,
        (previous) => new Run({ archives, ...options, id: previous?.id }),
      );
      const given = [...flow.state.steps].flatMap(([id, { outputs }]) => (outputs ? [[id, { ...outputs }]] : []));
      return { report, outputs: Object.fromEntries(given) };
    },
  };
}

export interface WorkflowSettings extends SourceOptions, ExecutionOptions {
  inputs?: JsonObject;
}

export async function openWorkflow(
  description: Description,
  id: string,
  settings: WorkflowSettings,
): Promise<Runnable> {
  const { runWorkflow, Sources, workflowIn } = await import("../suites/arazzo/mod.ts");
  return {
    name: workflowIn(description, id).id,
    warnings: description.problems,
    async run(options, archives) {
      const run = new Run({ archives, ...options });
      const ran = await runWorkflow(run, description, id, settings.inputs ?? {}, settings, new Sources(settings));
      return { report: ran.report, outputs: { ...ran.outputs } };
    },
  };
}
