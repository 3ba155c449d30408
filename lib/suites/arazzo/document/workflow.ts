/** Compiles a workflow: merges what its steps inherit, and works out what each step needs first. */
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Use } from "../expression/compiler.ts";
import type { Action, Step, Workflow } from "./model.ts";
import { inDependencyOrder } from "./order.ts";
import { identityOf, type Parts } from "./parts.ts";
import { compileStep } from "./step.ts";

/** A step's actions come first, and override the workflow's by name. */
function mergedActions(step: Step, key: "onSuccess" | "onFailure", inherited: Action[], parts: Parts): Action[] {
  const kept = inherited.filter(({ name }) => !step[key].some((action) => action.name === name));
  if (step[key].length > 0 && kept.length > 0 && step[key].every((a) => a.criteria.length > 0 || a.type === "retry")) {
    const names = kept.map(({ name }) => `"${name}"`).join(", ");
    const message =
      `step "${step.id}" also has the workflow's ${names}, as the specification says; arazzo-cli drops them`;
    parts.warn("action-override", message, spanOf(step.written, key), "override an action by giving yours its name");
  }
  return kept.length > 0 ? [...step[key], ...kept] : step[key];
}

const stepRead = ({ expression }: Use, { stepsById }: Workflow) =>
  expression.root === "steps" ? stepsById.get(expression.names[0]) : undefined;

/** Fills in the workflow, and gives every expression that it uses. */
export function compileWorkflow(workflow: Workflow, parts: Parts): Use[] {
  const { written, stepsById } = workflow;
  const start = parts.uses.length;
  const parameters = parts.parameters(written.parameters);
  const onSuccess = parts.actions(written.successActions, "successActions");
  const onFailure = parts.actions(written.failureActions, "failureActions");
  const inherited = parts.uses.slice(start);
  const compiled = written.steps.map((each, index) => {
    const before = parts.uses.length;
    return { ...compileStep(each, index, parts), uses: parts.uses.slice(before) };
  });
  workflow.outputs = parts.outputs(written.outputs);
  workflow.dependsOn = (written.dependsOn ?? []).map((id, i) => parts.workflow(id, spanOf(written.dependsOn, i)));
  const steps = compiled.map(({ step }) => step);
  parts.filled(written, "steps");
  parts.unique(steps, "stepId", (step) => step.id, (step) => spanOf(step.written, "stepId"));
  for (const step of steps) stepsById.set(step.id, step);

  for (const step of steps) {
    const own = new Set(step.parameters.map(identityOf));
    step.parameters.unshift(...parameters.filter((parameter) => !own.has(identityOf(parameter))));
    step.onSuccess = mergedActions(step, "onSuccess", onSuccess, parts);
    step.onFailure = mergedActions(step, "onFailure", onFailure, parts);
    if (step.parameters.some((p) => p.in === "querystring") && step.parameters.some((p) => p.in === "query")) {
      const message = `step "${step.id}" cannot have both query and querystring parameters`;
      parts.error("invalid-parameter-location", message, spanOf(step.written, "stepId"));
    }
  }
  const jumps = new Set(steps.flatMap((step) => [...step.onSuccess, ...step.onFailure]).filter((a) => a.stepId));
  const unknown = (id: string) => `unknown step "${id}"${suggestion(id, stepsById.keys(), "steps")}`;
  for (const { stepId, span } of jumps) {
    if (!stepsById.has(stepId!)) parts.error("invalid-reference", unknown(stepId!), span);
  }

  const reorders = steps.some((step) => step.dependsOn.length > 0);
  for (const { step, uses, requestUses } of compiled) {
    for (const { stepId, span } of step.dependsOn.filter((dependency) => !dependency.workflow)) {
      if (stepsById.has(stepId)) step.needs.add(stepsById.get(stepId)!);
      else parts.error("invalid-reference", unknown(stepId), span);
    }
    [...uses, ...inherited].forEach((use, position) => {
      const read = stepRead(use, workflow);
      if (!read) return;
      if (read.index < step.index) return step.needs.add(read);
      // A jump can bring a later step's outputs here, and a step's own are there once its request is answered.
      if (jumps.size > 0 || position >= uses.length || (read === step && position >= requestUses)) return;
      if (reorders) return step.needs.add(read);
      const message = `step "${step.id}" reads an output of step "${read.id}", which has not run by then`;
      parts.error("invalid-reference", message, use.span);
    });
  }
  const order = inDependencyOrder(steps, (step) => step.needs, (cycle) => {
    const message = `steps depend on each other: ${cycle.map((step) => step.id).join(" -> ")}`;
    parts.error("dependency-cycle", message, spanOf(cycle[0].written, "stepId"));
  });
  workflow.steps = order;
  order.forEach((step, index) => step.index = index);
  return parts.uses.slice(start);
}
