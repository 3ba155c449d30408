/** Gives each input that a step does not mention its default, from the graph and the layers over it. */
import { own } from "../../../core/json.ts";
import { dictionary, originOf, spanOf, withOrigin } from "../../../core/shape/mod.ts";
import type { Layer } from "../format/data.ts";
import type { Input } from "../format/node.ts";
import type { ProblemList } from "../format/problems.ts";
import { isEmpty, SOURCE_KEYS, splitReference } from "../format/value.ts";
import { type Graph, type GraphNode, outputOf } from "../project/graph.ts";
import type { Naming } from "./names.ts";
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
export function linkReferences(step: PlannedStep, naming: Naming): void {
  const read = referencesOf(step, naming).map((reference) => reference.step);
  if (step.via !== undefined) read.push(step.via);
  step.reads = [...new Set(read)].filter((id) => id !== step.id);
  const added = step.reads.filter((id) => !step.dependsOn.includes(id));
  if (added.length > 0) step.dependsOn = withOrigin([...step.dependsOn, ...added], originOf(step.dependsOn));
}

/** Applies defaults in the order that steps are written, then to verification steps. */
export class Defaults {
  #byId: Map<string, PlannedStep>;
  /** By node's name, the steps that are meant to succeed. */
  #onNode: Map<string, PlannedStep[]>;
  /** By node's name, those of them that already have their defaults. */
  #earlier = new Map<string, PlannedStep[]>();
  #done = new Set<string>();
  /** Until some step depends on one written after it, no earlier step can depend on the present one. */
  #looksAhead = false;

  constructor(
    readonly graph: Graph,
    readonly layers: readonly Layer[],
    readonly steps: PlannedStep[],
    readonly naming: (step: PlannedStep) => Naming,
    readonly found: ProblemList,
  ) {
    this.#byId = new Map(steps.map((step) => [step.id, step]));
    this.#onNode = Map.groupBy(steps.filter((step) => !step.expectFailure), (step) => step.node.name);
    for (const step of steps) linkReferences(step, naming(step));
  }

  apply(step: PlannedStep, isVerification: boolean): void {
    const { node, values: given } = step;
    for (const input of node.isInline ? [] : node.inputs) {
      const source = this.#sourceFor(step, input, isVerification);
      if (source) step.values = dictionary(step.values, { [input.name]: source });
    }
    if (isVerification || step.values !== given) linkReferences(step, this.naming(step));
    if (isVerification) return;
    this.#looksAhead ||= step.dependsOn.some((id) => !this.#done.has(id));
    this.#done.add(step.id);
    if (step.expectFailure) return;
    const earlier = this.#earlier.get(node.name) ?? [];
    earlier.push(step);
    this.#earlier.set(node.name, earlier);
  }

  /** Nothing if what the step writes stands, or if there is no default. */
  #sourceFor(step: PlannedStep, input: Input, isVerification: boolean): BoundSource | undefined {
    const written = step.values[input.name];
    if (written && (!isEmpty(written) || input.optional)) return undefined;
    const fallback = layeredDefault(step.node, input, this.layers);
    if (written) return overEmpty(written, fallback);
    if (fallback) return this.#fromStep(fallback, step, input);
    if (!isVerification) return undefined;
    const producer = this.steps.findLast((other) => !other.expectFailure && outputOf(other.node, input.name));
    return producer && { from: `${producer.id}.${input.name}` };
  }

  /** A default names a node, where the plan needs a step. */
  #fromStep(source: BoundSource, step: PlannedStep, input: Input): BoundSource {
    if (source.from === undefined) return source;
    const [node, output] = splitReference(source.from);
    const isFree = (other: PlannedStep): boolean => other !== step && !prerequisites(other, this.#byId).has(step.id);
    const producer = this.#earlier.get(node)?.findLast((other) => !this.#looksAhead || isFree(other)) ??
      this.#onNode.get(node)?.find(isFree) ?? this.#onNode.get(node)?.find((other) => other !== step) ??
      (node in this.graph.nodes ? undefined : this.#byId.get(node));
    if (producer) return { ...source, from: `${producer.id}.${output}` };
    const message =
      `step "${step.id}": input "${input.name}" defaults to ${source.from}, but no other step runs ${node}`;
    const orLeaveOut = input.optional ? " ({} leaves it out)" : "";
    const advice = `add a ${node} step that should succeed, or give ${input.name} a value${orLeaveOut}`;
    this.found.error("unfed-default", message, spanOf(step, "node"), advice);
    return { leftOut: true };
  }
}
