/** Compiles a workflow: merges what its steps inherit, and works out what each step needs first. */
import type { Span } from "../../../core/diagnostic.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Use } from "../expression/compiler.ts";
import { type DocumentCompiler, identityOf } from "./compiler.ts";
import type { Action, Parameter, Step, Workflow } from "./model.ts";
import { inDependencyOrder } from "./order.ts";
import { type CompiledStep, compileStep } from "./step.ts";

/** A step's actions come first, and override the workflow's by name. */
function inheritActions(step: Step, key: "onSuccess" | "onFailure", inherited: Action[], compiler: DocumentCompiler) {
  const own = step[key];
  const kept = inherited.filter(({ name }) => !own.some((action) => action.name === name));
  const mayFallThrough = own.every(({ criteria, type }) => criteria.length > 0 || type === "retry");
  if (own.length > 0 && kept.length > 0 && mayFallThrough) {
    const names = kept.map(({ name }) => `"${name}"`).join(", ");
    const message =
      `step "${step.id}" also has the workflow's ${names}, as the specification says; arazzo-cli drops them`;
    compiler.warn("action-override", message, spanOf(step.written, key), "override an action by giving yours its name");
  }
  step[key] = [...own, ...kept];
}

function inheritParameters(step: Step, inherited: Parameter[], compiler: DocumentCompiler): void {
  const own = new Set(step.parameters.map(identityOf));
  step.parameters.unshift(...inherited.filter((parameter) => !own.has(identityOf(parameter))));
  const locations = step.parameters.map((parameter) => parameter.in);
  if (locations.includes("querystring") && locations.includes("query")) {
    const message = `step "${step.id}" cannot have both query and querystring parameters`;
    compiler.error("invalid-parameter-location", message, spanOf(step.written, "stepId"));
  }
}

function knownStep({ stepsById }: Workflow, id: string, compiler: DocumentCompiler, span?: Span): Step | undefined {
  const step = stepsById.get(id);
  if (!step) {
    compiler.error("invalid-reference", `unknown step "${id}"${suggestion(id, stepsById.keys(), "steps")}`, span);
  }
  return step;
}

/** Fills in each step's `needs`. `sharedUses` are the expressions that every step inherits. */
function findNeeds(workflow: Workflow, compiled: CompiledStep[], sharedUses: Use[], compiler: DocumentCompiler): void {
  const actions = new Set(compiled.flatMap(({ step }) => [...step.onSuccess, ...step.onFailure]));
  let hasJumps = false;
  for (const { stepId, span } of actions) {
    if (stepId === undefined) continue;
    hasJumps = true;
    knownStep(workflow, stepId, compiler, span);
  }
  const isReordered = compiled.some(({ step }) => step.dependsOn.length > 0);

  for (const { step, requestUses, laterUses } of compiled) {
    for (const { stepId, span } of step.dependsOn.filter((dependency) => !dependency.workflow)) {
      const needed = knownStep(workflow, stepId, compiler, span);
      if (needed) step.needs.add(needed);
    }
    const noteRead = ({ expression, span }: Use, mayBeEarly: (read: Step) => boolean): void => {
      const read = expression.root === "steps" ? workflow.stepsById.get(expression.names[0]) : undefined;
      if (!read) return;
      if (read.index < step.index) step.needs.add(read);
      else if (hasJumps || mayBeEarly(read)) return; // A jump can bring a later step's outputs here.
      else if (isReordered) step.needs.add(read);
      else {
        const message = `step "${step.id}" reads an output of step "${read.id}", which has not run by then`;
        compiler.error("invalid-reference", message, span);
      }
    };
    for (const use of requestUses) noteRead(use, () => false);
    for (const use of laterUses) noteRead(use, (read) => read === step);
    for (const use of sharedUses) noteRead(use, () => true);
  }
}

/** Fills in the workflow, and gives every expression that it uses. */
export function compileWorkflow(workflow: Workflow, compiler: DocumentCompiler): Use[] {
  const { written } = workflow;
  const start = compiler.uses.length;
  const parameters = compiler.parameters(written.parameters);
  const onSuccess = compiler.actions(written.successActions, "successActions");
  const onFailure = compiler.actions(written.failureActions, "failureActions");
  workflow.security = compiler.security(written["x-security"]);
  const sharedUses = compiler.uses.slice(start);
  const compiled = written.steps.map((step, index) => compileStep(step, index, compiler));
  workflow.outputs = compiler.outputs(written.outputs);
  workflow.dependsOn = (written.dependsOn ?? []).map((id, index) => {
    return compiler.workflow(id, spanOf(written.dependsOn, index));
  });

  const steps = compiled.map(({ step }) => step);
  compiler.checkNotEmpty(written, "steps");
  compiler.checkUnique(steps, "stepId", ({ id }) => id, (step) => spanOf(step.written, "stepId"));
  for (const step of steps) {
    workflow.stepsById.set(step.id, step);
    inheritParameters(step, parameters, compiler);
    inheritActions(step, "onSuccess", onSuccess, compiler);
    inheritActions(step, "onFailure", onFailure, compiler);
  }
  for (const { name, span, in: location } of parameters) {
    if (location || steps.some((step) => step.subWorkflow)) continue;
    compiler.error("invalid-parameter-location", `the parameter "${name}" needs "in", or no step will send it`, span);
  }

  findNeeds(workflow, compiled, sharedUses, compiler);
  workflow.steps = inDependencyOrder(steps, (step) => step.needs, (cycle) => {
    const message = `steps depend on each other: ${cycle.map((step) => step.id).join(" -> ")}`;
    compiler.error("dependency-cycle", message, spanOf(cycle[0].written, "stepId"));
  });
  for (const [index, step] of workflow.steps.entries()) step.index = index;
  return compiler.uses.slice(start);
}
