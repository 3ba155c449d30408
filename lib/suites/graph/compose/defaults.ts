/** Gives each input that a step does not mention its default, from the graph and the layers over it. */
import { own } from "../../../core/json.ts";
import { dictionary, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import type { Layer } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import { isEmpty, SOURCE_KEYS, splitReference } from "../format/value.ts";
import { type Graph, type GraphNode, outputOf } from "../project/graph.ts";
import type { Findings } from "../check/findings.ts";
import { prerequisites } from "./order.ts";
import type { BoundSource, PlannedStep } from "./plan.ts";
import { referencesOf } from "./references.ts";

/** A layer changes a default field by field. A new source replaces the old ones, but not the constraint. */
function layeredDefault(node: GraphNode, input: Input, layers: readonly Layer[]): BoundSource | undefined {
  let merged: BoundSource | undefined = input.default;
  for (const { name, inputs } of layers) {
    const over = own(inputs, `${node.name}.${input.name}`) ?? own(inputs, input.name);
    if (!over) continue;
    merged = { ...merged };
    if (SOURCE_KEYS.some((key) => over[key] !== undefined)) {
      for (const key of SOURCE_KEYS) delete merged[key];
      if (over.from === undefined) delete merged.select;
    }
    Object.assign(merged, over, { layer: name });
  }
  return merged && !isEmpty(merged) ? { ...merged, inherited: true } : undefined;
}

/** What a step's `{}` means for a required input: a plain default still applies. */
function overEmpty(empty: BoundSource, fallback: BoundSource | undefined): BoundSource {
  if (!fallback) return empty;
  const isPlain = !fallback.constraint &&
    SOURCE_KEYS.every((key) => (fallback[key] !== undefined) === (key === "value"));
  return isPlain ? fallback : { ...empty, leftOut: true };
}

/** Adds the steps that a step reads to those that it depends on. */
export function linkReferences(step: PlannedStep): void {
  for (const { step: id } of referencesOf(step)) {
    if (id === step.id || step.dependsOn.includes(id)) continue;
    step.dependsOn = withOrigin(step.dependsOn.concat(id), originOf(step.dependsOn));
  }
}

/** Binds defaults in the order that steps are written, then for verification steps. */
export class Binder {
  #byId: Map<string, PlannedStep>;
  #onNode: Map<string, PlannedStep[]>;
  /** Per node, the steps already bound. */
  #earlier = new Map<string, PlannedStep[]>();
  #bound = new Set<string>();
  /** Until some step depends on one written after it, no earlier step can depend on the one being bound. */
  #looksAhead = false;

  constructor(
    readonly graph: Graph,
    readonly layers: readonly Layer[],
    readonly steps: PlannedStep[],
    readonly found: Findings,
  ) {
    this.#byId = new Map(steps.map((step) => [step.id, step]));
    this.#onNode = Map.groupBy(steps.filter((step) => !step.expectFailure), (step) => step.node);
    steps.forEach(linkReferences);
  }

  bind(step: PlannedStep, isVerification: boolean): void {
    const node = this.graph.nodes[step.node];
    const given = step.values;
    for (const input of node.inputs) {
      const written = given[input.name];
      if (written && (!isEmpty(written) || input.optional)) continue;
      const fallback = layeredDefault(node, input, this.layers);
      const source = written
        ? overEmpty(written, fallback)
        : fallback
        ? this.#boundFrom(fallback, step, input)
        : undefined;
      const byName = !source && isVerification ? this.#lastWithOutput(input.name) : undefined;
      if (source ?? byName) step.values = dictionary(step.values, { [input.name]: source ?? byName! });
    }
    if (isVerification || step.values !== given) linkReferences(step);
    if (isVerification) return;
    this.#looksAhead ||= step.dependsOn.some((id) => !this.#bound.has(id));
    this.#bound.add(step.id);
    if (!step.expectFailure) {
      (this.#earlier.get(step.node) ?? this.#earlier.set(step.node, []).get(step.node)!).push(step);
    }
  }

  #lastWithOutput(name: string): BoundSource | undefined {
    const producer = this.steps.findLast((step) => !step.expectFailure && outputOf(this.graph.nodes[step.node], name));
    return producer && { from: `${producer.id}.${name}` };
  }

  /** A default names a node; the plan needs a step. */
  #boundFrom(source: BoundSource, step: PlannedStep, input: Input): BoundSource {
    if (source.from === undefined) return source;
    const [node, output] = splitReference(source.from);
    const isFree = (other: PlannedStep): boolean => other !== step && !prerequisites(other, this.#byId).has(step.id);
    const producer = this.#earlier.get(node)?.findLast((other) => !this.#looksAhead || isFree(other)) ??
      this.#onNode.get(node)?.find(isFree) ?? this.#onNode.get(node)?.find((other) => other !== step) ??
      (this.graph.nodes[node] ? undefined : this.#byId.get(node));
    if (producer) return { ...source, from: `${producer.id}.${output}` };
    const message =
      `step "${step.id}": input "${input.name}" defaults to ${source.from}, but no other step runs ${node}`;
    const advice = `add a ${node} step that should succeed, or give ${input.name} a value${
      input.optional ? " ({} leaves it out)" : ""
    }`;
    this.found.error("unfed-default", message, spanOf(step, "node"), advice);
    return { leftOut: true };
  }
}
