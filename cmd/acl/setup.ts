/** Makes AAT plans into the setups of ACL scenarios. Neither language knows of the other. */
import { collecting, type Diagnostic, throwErrors } from "../../lib/core/diagnostic.ts";
import { kindOf } from "../../lib/core/files.ts";
import { dirname, resolve } from "../../lib/core/path.ts";
import type { Setup } from "../../lib/suites/acl/execute/scenario.ts";
import { unknownOutputs } from "../../lib/suites/acl/suite/placeholders.ts";
import type { Suite } from "../../lib/suites/acl/suite/read.ts";
import type { Plan } from "../../lib/suites/graph/compose/plan.ts";
import { Flow } from "../../lib/suites/graph/execute/flow.ts";
import { executeWithin } from "../../lib/suites/graph/execute/plan.ts";
import { archiveFolder, manifestAbove } from "../../lib/suites/graph/project/manifest.ts";
import { nodesOf } from "../../lib/suites/graph/check/plan.ts";
import { Workspace } from "../../lib/suites/graph/workspace.ts";
import type { FlagValues } from "../frame/command.ts";
import { showWarnings } from "../frame/dispatch.ts";
import { varsOf } from "../frame/project.ts";
import type { Loaded, SUITE_FLAGS } from "./suite.ts";

function setupOf({ project, target, contracts, settings }: Workspace, plan: Plan): Setup {
  const names = (node: string): string[] => project.graph.nodes[node].outputs.map(({ name }) => name);
  return {
    outputs: Object.fromEntries([...plan.steps, ...plan.verification].map(({ id, node }) => [id, names(node)])),
    async perform(run) {
      const flow = new Flow(run, project, target, plan, contracts);
      const verdict = await executeWithin(flow, settings);
      return { verdict, values: Object.fromEntries([...flow.states].map(([id, { outputs }]) => [id, outputs])) };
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
    () => new Workspace(settings, { warn: showWarnings }),
    scenarios[0].setup!.span,
  )!;
  throwErrors(problems);
  for (const scenario of scenarios) {
    const { plan: name, span } = scenario.setup!;
    const beside = resolve(folder, name);
    const plan = collecting(problems, () => workspace.loadPlan(kindOf(beside) === "file" ? beside : name), span);
    if (!plan) continue;
    await workspace.contracts.prepare(nodesOf(workspace.project, plan), problems);
    setups.set(scenario.id, setupOf(workspace, plan));
    problems.push(...unknownOutputs(scenario, setups.get(scenario.id)!.outputs));
  }
  throwErrors(problems);
  showWarnings(problems);
  return { setups, archives: archiveFolder(undefined, () => workspace.project.manifest) };
}
