/** Checks a plan as a whole, once its defaults are bound and its mutations expanded. */
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import type { PlanOptions } from "../compose/instantiate.ts";
import { allSteps, nodesOf, type Plan } from "../compose/plan.ts";
import type { ProblemList } from "../format/problems.ts";
import { splitReference } from "../format/value.ts";
import { inputOf } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { checkNames } from "./names.ts";
import { checkReferences } from "./references.ts";
import { checkStep } from "./step.ts";
import { checkStreams } from "./streams.ts";
import { checkAdapter } from "./templates.ts";

function checkIntent({ loaded: { intent }, steps }: Plan, found: ProblemList): void {
  const [goal, second] = steps.filter((step) => step.isGoal);
  if (second) {
    found.error(
      "invalid-goal",
      `only one step may be the goal, and "${goal.id}" already is`,
      keySpanOf(second, "isGoal"),
    );
  }
  if (intent?.goal && !steps.some(({ id }) => id === intent.goal)) {
    found.unknown(
      "step",
      `intent.goal "${intent.goal}" is not a step`,
      intent.goal,
      steps.map(({ id }) => id),
      spanOf(intent, "goal"),
    );
  } else if (intent?.goal && goal && goal.id !== intent.goal) {
    found.error(
      "invalid-goal",
      `intent.goal is "${intent.goal}", but the isGoal step is "${goal.id}"`,
      spanOf(intent, "goal"),
    );
  }
  for (const { applies_to: targets } of [...intent?.constraints?.hard ?? [], ...intent?.constraints?.soft ?? []]) {
    targets?.forEach((target, index) => {
      const [id, input] = splitReference(target);
      const step = steps.find((one) => one.id === id);
      if (step && (!input || inputOf(step.node, input))) return;
      found.error("unknown-step", `applies_to "${target}" is not a step or an input of one`, spanOf(targets, index));
    });
  }
}

export function checkPlan(project: Project, plan: Plan, options: PlanOptions, found: ProblemList): void {
  const { metadata } = plan.loaded;
  const { version } = project.graph;
  if (
    metadata?.graphVersion && !project.isNone && parseInt(metadata.graphVersion.replace(/^v/, "")) !== parseInt(version)
  ) {
    const message = `the plan was written for graph version ${metadata.graphVersion}, but the graph is ${version}`;
    found.error("graph-version", message, spanOf(metadata, "graphVersion"));
  }
  checkIntent(plan, found);
  for (const step of allSteps(plan)) checkStep(project, step, options.allowUnfed ?? false, found);
  const hasRow = options.hasRows || plan.loaded.each !== undefined;
  checkReferences(plan, hasRow, found);
  checkStreams(plan, found);
  checkNames(plan, hasRow, found);
  for (const node of nodesOf(plan)) {
    if (!node.isInline && project.hasTemplates) {
      found.all.push(...checkAdapter(project, project.graph.nodes[node.name]));
    }
  }
}
