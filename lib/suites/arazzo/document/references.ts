/** Checks that the steps, outputs, workflows and components that expressions name exist. */
import { isObject, type Json } from "../../../core/json.ts";
import { oncePer } from "../../../core/memo.ts";
import { suggestion } from "../../../core/suggest.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Use } from "../expression/compiler.ts";
import type { DocumentCompiler } from "./compiler.ts";
import type { Output, Workflow } from "./model.ts";

/** Whether `name` is one of `names`, or leads into one with dots or an index. */
export function isAmong(name: string, names: readonly string[]): boolean {
  return names.some((each) => name.startsWith(each) && /^(?:$|[.[])/.test(name.slice(each.length)));
}

/** No name at all stands for every output. */
function outputFault(name: string | undefined, outputs: readonly Output[], owner: string): string | undefined {
  const names = outputs.map((output) => output.name);
  if (name === undefined || isAmong(name, names)) return undefined;
  return `${owner} has no output "${name}"${suggestion(name, names, "outputs")}`;
}

function stepFault([stepId, name]: string[], { stepsById }: Workflow): string | undefined {
  const step = stepsById.get(stepId);
  if (!step) return `unknown step "${stepId}"${suggestion(stepId, stepsById.keys(), "steps")}`;
  // A step has the outputs of the workflow that it calls too, and those of another document are not known yet.
  if (step.subWorkflow && !step.subWorkflow.local) return undefined;
  return outputFault(name, [...step.outputs, ...step.subWorkflow?.local?.outputs ?? []], `step "${stepId}"`);
}

/** What `$outputs` can name in a workflow, unless it calls one whose outputs are not known yet. */
function visibleOutputs(workflow: Workflow): Output[] | undefined {
  const called = workflow.steps.flatMap((step) => step.subWorkflow ?? []);
  if (called.some(({ local }) => !local)) return undefined;
  return [...new Set([workflow, ...called.flatMap(({ local }) => local ?? [])])].flatMap(({ outputs }) => outputs);
}

const visibleOutputsOf = oncePer(visibleOutputs);

/** By the root of an expression: what is wrong with its names, if anything. */
const FAULTS: Record<string, ((names: string[], workflow: Workflow) => string | undefined) | undefined> = {
  steps: stepFault,
  workflows([id, part, ...rest], { description: { workflows } }) {
    const workflow = workflows.get(id);
    if (!workflow) return `unknown workflow "${id}"${suggestion(id, workflows.keys(), "workflows")}`;
    if (part === "steps") return stepFault(rest, workflow);
    return part === "outputs" ? outputFault(rest[0], workflow.outputs, `workflow "${id}"`) : undefined;
  },
  outputs([name], workflow) {
    const outputs = visibleOutputsOf(workflow);
    return outputs && outputFault(name, outputs, `workflow "${workflow.id}", with those that it calls,`);
  },
  sourceDescriptions([name], { description: { sources } }) {
    if (sources.has(name)) return undefined;
    return `unknown source description "${name}"${suggestion(name, sources.keys(), "sources")}`;
  },
  components(names, { description }) {
    const isKnown = valueAt(description.document.components as Json, names) !== undefined;
    return isKnown ? undefined : `unknown component "${names[1]}"`;
  },
};

/** The inputs that a schema lists, when it is plain enough for the list to be complete. */
function listedInputs(schema: Json | undefined): string[] | undefined {
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  const widening = ["$ref", "allOf", "anyOf", "oneOf", "patternProperties", "additionalProperties"];
  return widening.some((key) => schema[key]) ? undefined : Object.keys(schema.properties);
}

export function checkReferences(workflow: Workflow, uses: readonly Use[], compiler: DocumentCompiler): void {
  const inputs = listedInputs(workflow.written.inputs);
  for (const { expression: { root, names }, span } of uses) {
    const fault = FAULTS[root]?.(names, workflow);
    if (fault) compiler.error("invalid-reference", fault, span);
    const [name] = names;
    if (root === "inputs" && name !== undefined && inputs && !isAmong(name, inputs)) {
      const message = `workflow "${workflow.id}" declares no input "${name}"${suggestion(name, inputs, "inputs")}`;
      compiler.warn("invalid-reference", message, span);
    }
  }
  for (const { workflow: other, stepId, span } of workflow.steps.flatMap((step) => step.dependsOn)) {
    if (!other?.local || other.local.stepsById.has(stepId)) continue;
    compiler.error("invalid-reference", `workflow "${other.id}" has no step "${stepId}"`, span);
  }
}
