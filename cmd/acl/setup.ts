/** Makes AAT plans into the setups of ACL scenarios. Neither language knows of the other. */
import { collecting, type Diagnostic, throwErrors } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { dirname, resolve } from "../../lib/core/path.ts";
import type { Setup } from "../../lib/suites/acl/execute/scenario.ts";
import { unknownOutputs } from "../../lib/suites/acl/suite/placeholders.ts";
import type { Suite } from "../../lib/suites/acl/suite/read.ts";
import { allSteps, type Plan } from "../../lib/suites/graph/check/mod.ts";
import { archiveFolder, manifestAbove, namesOf } from "../../lib/suites/graph/project/mod.ts";
import { Workspace } from "../../lib/suites/graph/mod.ts";
import type { FlagValues } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { varsOf } from "../frame/project.ts";
import type { Loaded, SUITE_FLAGS } from "./suite.ts";

function setupOf(workspace: Workspace, plan: Plan): Setup {
  return {
    outputs: Object.fromEntries(allSteps(plan).map(({ id, node }) => [id, namesOf(node.outputs)])),
    async perform(run) {
      const { verdict, flow } = await workspace.runWithin(run, plan);
      return { verdict, values: Object.fromEntries([...flow.state.steps].map(([id, { outputs }]) => [id, outputs])) };
    },
  };
}

/** A plan is named as `aat run plan` names it, or by its path from the suite. */
export async function loadSetups(suite: Suite, flags: FlagValues<typeof SUITE_FLAGS>): Promise<Omit<Loaded, "suite">> {
  const folder = dirname(suite.file);
  const problems = [] as Diagnostic[];
  const setups = new Map<string, Setup>();
  const vars = varsOf(flags);
  const settings = { manifest: flags.manifest ?? manifestAbove(suite.file), env: flags.env, vars };
  const scenarios = suite.scenarios.filter(({ setup }) => setup);
  const workspace = collecting(
    problems,
    () => new Workspace(settings, { warn: showWarnings, runsPlans: true }),
    scenarios[0].setup!.span,
  )!;
  throwErrors(problems);
  for (const scenario of scenarios) {
    const { plan: name, span } = scenario.setup!;
    const beside = resolve(folder, name);
    const plan = collecting(problems, () => workspace.loadPlan(kindOf(beside) === "file" ? beside : name), span);
    if (!plan) continue;
    await workspace.prepare(plan);
    setups.set(scenario.id, setupOf(workspace, plan));
    problems.push(...unknownOutputs(scenario, setups.get(scenario.id)!.outputs));
  }
  throwErrors(problems);
  showWarnings(problems);
  return { setups, archives: archiveFolder(undefined, () => workspace.project.manifest) };
}
