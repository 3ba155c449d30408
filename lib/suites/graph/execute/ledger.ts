/** What a run has created and released, and so which cleanup it owes and with which inputs. */
import { bareObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import type { Pairing } from "../format/node.ts";
import { valueText } from "../language/values.ts";
import { type GraphNode, outputOf } from "../project/graph.ts";
import type { StepState } from "../resolve/scope.ts";

/** A request that the API accepted. */
export type Accepted = Required<StepState>;

/** A create, with its place among the accepted requests. */
export interface Debt {
  creator: Accepted;
  position: number;
}

export class Ledger {
  /** Oldest first. */
  readonly debts: Debt[] = [];
  #count = 0;
  #latest = new Map<string, Json>();
  /** By node, the main steps that the API accepted, oldest first. */
  #byNode = new Map<string, { position: number; step: Accepted }[]>();

  /** Only a main step can release something. */
  add(step: Accepted, isMain: boolean): void {
    const position = this.#count++;
    const { name, cleanup } = step.node;
    for (const output in step.outputs) this.#latest.set(output, step.outputs[output]);
    if (cleanup) this.debts.push({ creator: step, position });
    if (isMain) (this.#byNode.get(name) ?? this.#byNode.set(name, []).get(name)!).push({ position, step });
  }

  /**
   * The inputs for a cleanup node, by name: from `chain` (the create, then the cleanups so far), else from the latest
   * step with that output. A required input that the chain itself sent, such as a parent's id, is taken from there.
   */
  inputsFor(node: GraphNode, chain: readonly Accepted[]): JsonObject {
    const inputs: JsonObject = bareObject();
    for (const { name, optional } of node.inputs) {
      const producer = chain.findLast((step) => own(step.outputs, name) !== undefined);
      const sender = optional ? undefined : chain.findLast((step) => own(step.inputs, name) !== undefined);
      // An id that the create should have given, and did not, must not be borrowed from another resource.
      const isOwed = chain.length > 0 && outputOf(chain[0].node, name)?.optional !== true &&
        outputOf(chain[0].node, name);
      const value = producer?.outputs[name] ?? sender?.inputs[name] ?? (isOwed ? undefined : this.#latest.get(name));
      if (value !== undefined && value !== null) inputs[name] = value;
    }
    return inputs;
  }

  /** The later main step that already did what this cleanup would, if there is one. */
  releaser(pairing: Pairing, inputs: JsonObject, after: number): string | undefined {
    for (const node of [pairing.node, ...pairing.releasedBy ?? []]) {
      const candidates = this.#byNode.get(node) ?? [];
      const shared = candidates[0]?.step.node.inputs.filter(({ name }) => name in inputs) ?? [];
      for (let at = candidates.length - 1; at >= 0 && candidates[at].position > after; at--) {
        const { id, inputs: sent } = candidates[at].step;
        const isSame = shared.every(({ name, optional }) =>
          name in sent ? valueText(sent[name]) === valueText(inputs[name]) : optional
        );
        if (isSame) return id;
      }
    }
    return undefined;
  }
}
