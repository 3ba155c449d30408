/** Checks a plan as a whole, once its defaults are bound and its mutations expanded. */
import { keySpanOf, spanOf } from "../../../core/shape/mod.ts";
import type { Plan } from "../compose/plan.ts";
import { splitReference } from "../format/value.ts";
import { cleanupChain, type GraphNode, inputOf } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import type { Findings } from "./findings.ts";
import { checkReferences } from "./references.ts";
import { checkStep } from "./step.ts";
import { checkAdapter } from "./templates.ts";

/** Every node that a run of the plan may call, cleanup included. */
export function nodesOf({ graph }: Project, { steps, verification, loaded }: Plan): GraphNode[] {
  const named = new Set(
    [...steps, ...verification, ...loaded.execution.cleanup ?? []].map(({ node }) => graph.nodes[node]),
  );
  return [...new Set([...named].flatMap((node) => [node, ...cleanupChain(graph, node)]))];
}

function checkIntent({ graph }: Project, { loaded: { intent }, steps }: Plan, found: Findings): void {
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
      if (step && (!input || inputOf(graph.nodes[step.node], input))) return;
      found.error("unknown-step", `applies_to "${target}" is not a step or an input of one`, spanOf(targets, index));
    });
  }
}

export function checkPlan(project: Project, plan: Plan, allowUnfed: boolean, found: Findings): void {
  const { metadata } = plan.loaded;
  const { version } = project.graph;
  if (metadata?.graphVersion && parseInt(metadata.graphVersion.replace(/^v/, "")) !== parseInt(version)) {
    const message = `the plan was written for graph version ${metadata.graphVersion}, but the graph is ${version}`;
    found.error("graph-version", message, spanOf(metadata, "graphVersion"));
  }
  checkIntent(project, plan, found);
  for (const step of [...plan.steps, ...plan.verification]) checkStep(project, step, allowUnfed, found);
  checkReferences(project.graph, plan, found);
  for (const node of project.hasTemplates ? nodesOf(project, plan) : []) found.all.push(...checkAdapter(project, node));
}
