/** What a run has created and released, and so which cleanup it owes and with which inputs. */
import { jsonEquals } from "../../../core/decimal.ts";
import { bareObject, isNumber, type Json, type JsonObject, own } from "../../../core/json.ts";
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

/** An output's latest value, with the step that first gave that value. */
interface Latest extends Debt {
  value: Json;
}

/** The ledger as it stood before a stretch of fuzzing. */
export interface Mark {
  debts: number;
  position: number;
  latest: ReadonlyMap<string, Latest>;
}

export class Ledger {
  /** Oldest first. */
  readonly debts: Debt[] = [];
  #count = 0;
  #latest = new Map<string, Latest>();
  /** By node, the main steps that the API accepted, oldest first. */
  #byNode = new Map<string, { position: number; step: Accepted }[]>();

  /** Only a main step can release something. */
  add(step: Accepted, isMain: boolean): void {
    const position = this.#count++;
    const { name, cleanup } = step.node;
    for (const [output, value] of Object.entries(step.outputs)) {
      const known = this.#latest.get(output);
      const isSame = known && (known.value === value || (isNumber(value) && jsonEquals(known.value, value)));
      if (!isSame) this.#latest.set(output, { value, creator: step, position });
    }
    if (cleanup) this.debts.push({ creator: step, position });
    if (isMain) (this.#byNode.get(name) ?? this.#byNode.set(name, []).get(name)!).push({ position, step });
  }

  mark(): Mark {
    return { debts: this.debts.length, position: this.#count, latest: new Map(this.#latest) };
  }

  /** Forgets the outputs given since a mark, so that no later cleanup takes them. */
  rewind({ latest }: Mark): void {
    this.#latest = new Map(latest);
  }

  /** Owes `pairing` for each step since a mark that gave a new value of an output, as `origin` did before the mark. */
  owe(pairing: Pairing, output: string, origin: Latest, since: Mark): void {
    const { node } = origin.creator;
    const seen = new Set([valueText(origin.value), ""]);
    for (const { position, step } of this.#byNode.get(node.name) ?? []) {
      const value = valueText(own(step.outputs, output) ?? null);
      if (position < since.position || seen.has(value)) continue;
      seen.add(value);
      this.debts.push({ creator: { ...step, node: { ...node, cleanup: pairing } }, position });
    }
    this.debts.sort((a, b) => a.position - b.position);
  }

  /**
   * The inputs for a cleanup node, by name: from `chain` (the create, then the cleanups so far), else from the latest
   * step with that output. A required input that the chain itself sent, such as a parent's id, is taken from there.
   * `position` is the create's.
   */
  inputsFor(node: GraphNode, chain: readonly Accepted[], position: number = 0): JsonObject {
    const inputs: JsonObject = bareObject();
    for (const { name, optional } of node.inputs) {
      const producer = chain.findLast((step) => own(step.outputs, name) !== undefined);
      const sender = optional ? undefined : chain.findLast((step) => own(step.inputs, name) !== undefined);
      // An id that the create did not give is not borrowed from another resource. An optional one may come later.
      const [declared, latest] = [chain[0] && outputOf(chain[0].node, name), this.#latest.get(name)];
      const mayBorrow = !declared || (declared.optional && (optional || (latest?.position ?? 0) >= position));
      const value = producer?.outputs[name] ?? sender?.inputs[name] ?? (mayBorrow ? latest?.value : undefined);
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
        // A step that named its resource in some other way may have released another one.
        if (isSame && (shared.length === 0 || shared.some(({ name }) => name in sent))) return id;
      }
    }
    return undefined;
  }
}
