/** Checks that the steps, outputs, workflows and components that expressions name exist. */
import { isObject, type Json } from "../../../core/json.ts";
import { suggestion } from "../../../core/suggest.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Use } from "../expression/compiler.ts";
import type { Output, Workflow } from "./model.ts";
import type { Parts } from "./parts.ts";

/** Whether `name` is one of `names`, or leads into one with dots or an index. */
function isAmong(name: string, names: string[]): boolean {
  return names.some((each) => name.startsWith(each) && /^(?:$|[.[])/.test(name.slice(each.length)));
}

function missingOutput(name: string, outputs: Output[], owner: string): string | undefined {
  const names = outputs.map((output) => output.name);
  return isAmong(name, names) ? undefined : `${owner} has no output "${name}"${suggestion(name, names, "outputs")}`;
}

/** What `$outputs` can name in a workflow, unless it calls one whose outputs are not known yet. */
function visibleOutputs(workflow: Workflow): Output[] | undefined {
  const called = new Set(workflow.steps.flatMap(({ call }) => call ? [call.workflow] : []));
  return called.has(undefined) ? undefined : [workflow, ...called].flatMap((each) => each!.outputs);
}

const visible = new WeakMap<Workflow, Output[] | undefined>();

const CHECKS: Record<string, ((names: string[], workflow: Workflow) => string | undefined) | undefined> = {
  steps([id, name], { stepsById }) {
    const step = stepsById.get(id);
    if (!step) return `unknown step "${id}"${suggestion(id, stepsById.keys(), "steps")}`;
    // A step has the outputs of the workflow that it calls too, and those of another document are not known yet.
    if (step.call && !step.call.workflow) return undefined;
    return missingOutput(name, [...step.outputs, ...step.call?.workflow?.outputs ?? []], `step "${id}"`);
  },
  workflows([id, side, name], { description: { workflows } }) {
    const workflow = workflows.get(id);
    if (!workflow) return `unknown workflow "${id}"${suggestion(id, workflows.keys(), "workflows")}`;
    return side === "outputs" ? missingOutput(name, workflow.outputs, `workflow "${id}"`) : undefined;
  },
  outputs([name], workflow) {
    if (!visible.has(workflow)) visible.set(workflow, visibleOutputs(workflow));
    const outputs = visible.get(workflow);
    return outputs && missingOutput(name, outputs, `workflow "${workflow.id}", with those that it calls,`);
  },
  sourceDescriptions: ([name], { description: { sources } }) =>
    sources.has(name)
      ? undefined
      : `unknown source description "${name}"${suggestion(name, sources.keys(), "sources")}`,
  components: (names, { description }) =>
    valueAt(description.document.components as Json, names) === undefined
      ? `unknown component "${names[1]}"`
      : undefined,
};

/** The inputs that a schema lists, when it is plain enough for the list to be complete. */
function declaredInputs(schema: Json | undefined): string[] | undefined {
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  const open = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties", "additionalProperties"];
  return open.some((key) => schema[key]) ? undefined : Object.keys(schema.properties);
}

export function checkReferences(workflow: Workflow, uses: Use[], parts: Parts): void {
  const inputs = declaredInputs(workflow.written.inputs);
  for (const { expression: { root, names }, span } of uses) {
    const fault = CHECKS[root]?.(names, workflow);
    if (fault) parts.error("invalid-reference", fault, span);
    if (root === "inputs" && inputs && !isAmong(names[0], inputs)) {
      const hint = suggestion(names[0], inputs, "inputs");
      parts.warn("invalid-reference", `workflow "${workflow.id}" declares no input "${names[0]}"${hint}`, span);
    }
  }
  for (const { workflow: other, stepId, span } of workflow.steps.flatMap((step) => step.dependsOn)) {
    const fault = other?.workflow && !other.workflow.stepsById.has(stepId);
    if (fault) parts.error("invalid-reference", `workflow "${other.id}" has no step "${stepId}"`, span);
  }
}
