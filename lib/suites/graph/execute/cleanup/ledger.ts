/** What a run has created and released, and so which cleanup it owes and with which inputs. */
import { jsonEquals } from "../../../../core/decimal.ts";
import { bareObject, isNumber, type Json, type JsonObject, own } from "../../../../core/json.ts";
import type { Pairing } from "../../format/node.ts";
import { valueText } from "../../language/values.ts";
import { type GraphNode, outputOf } from "../../project/graph.ts";
import type { StepState } from "../../resolve/scope.ts";

/** A request that the API accepted. */
export type Accepted = Required<StepState>;

/** Where a request stands among those accepted, and the detour that it was on. */
export interface Place {
  position: number;
  detour?: string;
}

export interface Debt extends Place {
  creator: Accepted;
}

/** An output's latest value, with the step that first gave that value. */
interface Latest extends Debt {
  value: Json;
}

/** The step that made a resource, and the output that names it. */
export interface Origin extends Latest {
  output: string;
}

/**
 * A detour is a mutation or a round of fuzzing, with its copies of earlier steps. Its outputs are kept apart, so that
 * they never stand in for the plan's own.
 */
export class Ledger {
  /** Oldest first. */
  readonly debts: Debt[] = [];
  /** The position of the next accepted request. */
  position = 0;
  #latest = new Map<string, Latest>();
  #latestOnDetour = new Map<string, Map<string, Latest>>();
  /** What was accepted on detours, and how much of that each listed cleanup has been owed for. */
  #extras: Debt[] = [];
  #owedUpTo = new Map<Pairing, number>();
  /** By node, the main steps that the API accepted, oldest first. */
  #byNode = new Map<string, { position: number; step: Accepted }[]>();

  /** Only a main step can release something. */
  add(step: Accepted, isMain: boolean, detour?: string): void {
    const position = this.position++;
    const { name, cleanup } = step.node;
    let latest = this.#latest;
    if (detour) {
      this.#latestOnDetour.set(detour, latest = this.#latestOnDetour.get(detour) ?? new Map());
      this.#extras.push({ creator: step, position, detour });
    }
    for (const output in step.outputs) {
      const value = step.outputs[output];
      const known = latest.get(output) ?? this.#latest.get(output);
      const isSame = known && (known.value === value || (isNumber(value) && jsonEquals(known.value, value)));
      if (!isSame) latest.set(output, { value, creator: step, position, detour });
    }
    if (cleanup) this.debts.push({ creator: step, position, detour });
    if (isMain) (this.#byNode.get(name) ?? this.#byNode.set(name, []).get(name)!).push({ position, step });
  }

  get hasExtras(): boolean {
    return this.#extras.length > 0;
  }

  /** Whichever of these outputs came last among the plan's own steps, or else on a detour. */
  originOf(outputs: readonly string[]): Origin | undefined {
    const newestIn = (latest: Map<string, Latest>): Origin[] =>
      outputs.flatMap((output) => latest.has(output) ? { ...latest.get(output)!, output } : [])
        .sort((a, b) => b.position - a.position);
    return newestIn(this.#latest)[0] ?? [...this.#latestOnDetour.values()].flatMap(newestIn)[0];
  }

  /** Owes `pairing`, once, for each resource that a detour made as `origin` did. */
  oweForExtras(pairing: Pairing, { creator: { node }, output, value, detour: isExtra }: Origin): void {
    const passedOver = isExtra ? [""] : ["", valueText(value)];
    const seen = new Set<string>();
    for (const extra of this.#extras.slice(this.#owedUpTo.get(pairing))) {
      const id = valueText(own(extra.creator.outputs, output) ?? null);
      // An id may be given out again after an earlier detour's resource has gone.
      const key = `${extra.detour} ${id}`;
      if (extra.creator.node !== node || passedOver.includes(id) || seen.has(key)) continue;
      seen.add(key);
      this.debts.push({ ...extra, creator: { ...extra.creator, node: { ...node, cleanup: pairing } } });
    }
    this.#owedUpTo.set(pairing, this.#extras.length);
    this.debts.sort((a, b) => a.position - b.position);
  }

  /**
   * The inputs for a cleanup node, by name: from `chain` (the create, then the cleanups so far), else from the latest
   * step with that output. A required input that the chain itself sent, such as a parent's id, is taken from there.
   * The last argument says where the create stands.
   */
  inputsFor(node: GraphNode, chain: readonly Accepted[], { position, detour }: Place): JsonObject {
    const inputs: JsonObject = bareObject();
    const nearby = detour ? this.#latestOnDetour.get(detour) : undefined;
    for (const { name, optional } of node.inputs) {
      const producer = chain.findLast((step) => own(step.outputs, name) !== undefined);
      const sender = optional ? undefined : chain.findLast((step) => own(step.inputs, name) !== undefined);
      // An id that the create did not give is not borrowed from another resource. An optional one may come later.
      const declared = chain[0] && outputOf(chain[0].node, name);
      const latest = nearby?.get(name) ?? this.#latest.get(name);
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
