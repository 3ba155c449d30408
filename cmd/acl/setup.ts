/** Makes AAT plans into the setups of ACL scenarios. Neither language knows of the other. */
import { collecting, type Diagnostic, locating, throwErrors } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { dirname, resolve } from "../../lib/core/path.ts";
import type { Setup } from "../../lib/suites/acl/execute/scenario.ts";
import { unknownOutputs } from "../../lib/suites/acl/suite/placeholders.ts";
import type { Suite } from "../../lib/suites/acl/suite/read.ts";
import { allSteps, type Plan } from "../../lib/suites/graph/check/mod.ts";
import { archiveFolder, manifestAbove, namesOf } from "../../lib/suites/graph/project/mod.ts";
import { Workspace } from "../../lib/suites/graph/mod.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { varsOf } from "../frame/project.ts";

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
export async function loadSetups(
  suite: Suite,
  flags: { manifest?: string; env?: string } & Parameters<typeof varsOf>[0],
): Promise<{ setups: Map<string, Setup>; archives?: string }> {
  const wanted = suite.scenarios.flatMap((scenario) => scenario.setup ? { scenario, ...scenario.setup } : []);
  const settings = { manifest: flags.manifest ?? manifestAbove(suite.file), env: flags.env, vars: varsOf(flags) };
  const workspace = locating(wanted[0].span, () => new Workspace(settings, { warn: showWarnings, runsPlans: true }));
  const problems: Diagnostic[] = [];
  const setups = new Map<string, Setup>();
  for (const { scenario, plan: name, span } of wanted) {
    const beside = resolve(dirname(suite.file), name);
    const plan = collecting(problems, () => workspace.loadPlan(kindOf(beside) === "file" ? beside : name), span);
    if (!plan) continue;
    await workspace.prepare(plan);
    const setup = setupOf(workspace, plan);
    setups.set(scenario.id, setup);
    problems.push(...unknownOutputs(scenario, setup.outputs));
  }
  throwErrors(problems);
  showWarnings(problems);
  return { setups, archives: archiveFolder(undefined, () => workspace.project.manifest) };
}
