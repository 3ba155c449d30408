/** Binds a step to its node: one of the graph's, or one made for what the step writes itself. */
import { millisecondsOf } from "../../../core/duration.ts";
import { isNumber } from "../../../core/json.ts";
import { type Dictionary, dictionary, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { solePlaceholder } from "../../../expr/parse.ts";
import { inputUses } from "../../../expr/template.ts";
import { type InlineRequest, inlineTemplate } from "../format/inline.ts";
import type { Input } from "../format/node.ts";
import type { ProblemList } from "../format/problems.ts";
import type { StepCleanup, StepFile } from "../format/step.ts";
import { type Template, textsOf } from "../format/template.ts";
import type { ValueSource } from "../format/value.ts";
import { type BoundNode, type BoundPairing, NO_TEMPLATE } from "../project/bound.ts";
import type { Project } from "../project/project.ts";
import type { Plan, PlannedStep, StepAction } from "./plan.ts";
import { readingOwnOutputs } from "./references.ts";
import { connecting } from "./streams.ts";

/** Gives the plan that a `use` step names. */
export type UsedPlans = (step: StepFile) => Plan | undefined;

/** The type of an input or an output that no graph declares. */
export const ANY_TYPE = "any";

/** The fuzzer varies an input as the type of the constant that it has. */
function typeOfSource({ value }: ValueSource): string {
  if (isNumber(value)) return /^-?\d+$/.test(String(value)) ? "integer" : "float";
  if (typeof value === "boolean") return "boolean";
  return typeof value === "string" && !value.includes("{{") ? "text" : ANY_TYPE;
}

/** The inputs whose absence only leaves a part of the request out. */
function dispensableInputs(template: Template): Set<string> {
  const uses = textsOf(template).flatMap(({ key, text }) => {
    const dropsOut = ["json", "query", "graphql"].includes(key) && solePlaceholder(text.parts) !== undefined;
    return inputUses(text.parts).map((use) => ({ ...use, isNeeded: !dropsOut && !use.guarded && use.as !== "gate" }));
  });
  const needed = new Set(uses.filter(({ isNeeded }) => isNeeded).map(({ name }) => name));
  return new Set(uses.map(({ name }) => name).filter((name) => !needed.has(name)));
}

/** A node that sends nothing. `origin` is what it is written as. */
export function unnamedNode(label: string, inputs: Input[], origin: object): BoundNode {
  const node = { name: label, adapter: "", inputs, outputs: [], template: NO_TEMPLATE, errorRules: { rules: [] } };
  return withOrigin({ ...node, isInline: true }, originOf(origin));
}

/** Such as `GET /pets/{{id}}`. The host and the query are left out, since either may hold a credential. */
function labelOf({ request: { method = "", path, rpc } }: Template, values: Dictionary<ValueSource>): string {
  const route = path?.text.replace(/^\w+:\/\/[^/]*/, "").replace(/(?<!\{\{)\?.*/s, "");
  // An input may have been given a number, such as `item_2` for `{{item}}`, which the user never wrote.
  const asWritten = route?.replace(/\{\{((\w+)_\d+)\}\}/g, (placeholder, name, stem) => {
    const source = values[name]?.value;
    return typeof source === "string" && source.includes(stem) && !source.includes(name) ? source : placeholder;
  });
  return rpc ?? `${method.toUpperCase()} ${asWritten?.trim() || "/"}`;
}

export function inlineNode(project: Project, request: InlineRequest, values: Dictionary<ValueSource> = {}): BoundNode {
  const template = inlineTemplate(request);
  const dispensable = dispensableInputs(template);
  const inputs = Object.entries(values).map(([name, source]): Input => {
    const type = typeOfSource(source);
    return { name, type, optional: type === ANY_TYPE && dispensable.has(name) };
  });
  return { ...unnamedNode(labelOf(template, values), inputs, request), template, errorRules: project.errorRules() };
}

/** A plan as a node: its params are the inputs. */
function usedNode({ name, loaded: { params = {}, outputs = {} } }: Plan, step: StepFile): BoundNode {
  const inputs = Object.entries(params).map(([name, usual]) => ({ name, type: ANY_TYPE, optional: usual !== null }));
  return {
    ...unnamedNode(name, inputs, step),
    outputs: Object.keys(outputs).map((name) => ({ name, type: ANY_TYPE })),
  };
}

/** Reports a node that the graph lacks. `holder` is the mapping that names it. */
export function namedNode(
  project: Project,
  holder: { node?: string },
  label: string,
  found: ProblemList,
): BoundNode | undefined {
  const { node: name = "" } = holder;
  const node = project.node(name);
  if (node) return node;
  const hint = suggestion(name, Object.keys(project.graph.nodes));
  const advice = project.isNone
    ? "there is no aat-project.yaml here or above; name one with --manifest, or write the request in the step"
    : undefined;
  found.error("unknown-node", `${label}: node "${name}" not found in graph${hint}`, spanOf(holder, "node"), advice);
  return undefined;
}

/** The cleanup that a step writes itself. Its values are fixed when the step is accepted, and read it as `outputs`. */
export function ownPairing(project: Project, written: StepCleanup, found: ProblemList): BoundPairing | undefined {
  const { request, values } = written;
  const node = request ? inlineNode(project, request, values) : namedNode(project, written, "cleanup", found);
  if (!node) return undefined;
  // With a part missing, a cleanup would remove something else.
  const inputs = node.isInline ? node.inputs.map((input) => ({ ...input, optional: false })) : node.inputs;
  return withOrigin({ node: { ...node, inputs }, written }, originOf(written));
}

function actionOf(
  project: Project,
  step: StepFile,
  label: string,
  used: UsedPlans,
  found: ProblemList,
): { action: StepAction; node: BoundNode | undefined } | undefined {
  if (step.slot !== undefined) {
    found.error("stray-slot", "a slot step belongs in a base workflow that declares that slot", spanOf(step, "slot"));
    return undefined;
  }
  if (step.wait !== undefined) {
    return {
      action: { kind: "wait", ms: millisecondsOf(step.wait) },
      node: unnamedNode(`wait ${step.wait}`, [], step),
    };
  }
  if (step.use !== undefined) {
    const plan = used(step);
    return plan && { action: { kind: "use", plan }, node: usedNode(plan, step) };
  }
  if (step.via !== undefined) {
    const kind = step.receive ? "receive" : "send";
    const verb = kind === "send" && step.send === undefined ? "close" : kind;
    return { action: { kind }, node: unnamedNode(`${verb} via ${step.via}`, [], step) };
  }
  const node = step.request ? inlineNode(project, step.request, step.values) : namedNode(project, step, label, found);
  if (step.connect) return { action: { kind: "connect" }, node: node && connecting(node) };
  return { action: { kind: "call" }, node };
}

/** Gives nothing if the step names something that is not there, which `found` then says. `label` is for messages. */
export function bindStep(
  project: Project,
  written: StepFile,
  { id, label }: { id: string; label: string },
  used: UsedPlans,
  found: ProblemList,
): PlannedStep | undefined {
  const { cleanup, ...step } = readingOwnOutputs(written, id);
  const bound = actionOf(project, written, label, used, found);
  if (!bound?.node) return undefined;
  let { node } = bound;
  if (step.save) {
    const saved = Object.keys(step.save).map((name) => ({ name, type: ANY_TYPE }));
    node = { ...node, outputs: [...node.outputs.filter(({ name }) => !step.save?.[name]), ...saved] };
  }
  if (cleanup) node = { ...node, pairing: ownPairing(project, cleanup, found) };
  return {
    ...step,
    id,
    action: bound.action,
    node,
    dependsOn: step.dependsOn ?? [],
    values: step.values ?? dictionary(),
  };
}
