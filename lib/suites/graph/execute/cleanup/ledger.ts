/**
 * What a run has created and released, and so which cleanup it owes and with which inputs.
 *
 * A variant is a mutation or a round of fuzzing, with its copies of earlier steps. Its outputs are kept apart, as are
 * those of a plan that another uses, so that they never stand in for the plan's own.
 */
import { jsonEquals } from "../../../../core/decimal.ts";
import { bareObject, isNumber, type Json, type JsonObject, own } from "../../../../core/json.ts";
import { valueText } from "../../../../expr/values.ts";
import type { Request } from "../../../../transport/message.ts";
import { ANY_TYPE } from "../../compose/bind.ts";
import type { Plan } from "../../compose/plan.ts";
import { asDeclaredText, coerce } from "../../format/types.ts";
import { type BoundNode, type BoundPairing, isReadOnly } from "../../project/bound.ts";
import { inputOf, outputOf } from "../../project/graph.ts";
import type { Caller } from "../caller.ts";

/** A request that the API accepted. */
export interface Accepted {
  id: string;
  node: BoundNode;
  inputs: JsonObject;
  outputs: JsonObject;
  status?: number;
  /** Who is to send its cleanup. */
  caller: Caller;
  /** For a cleanup that the step writes itself: the values that it gives. */
  cleanupInputs?: JsonObject;
}

/** Where a request stands in its run. */
export interface Position {
  /** Counts the accepted requests. */
  index: number;
  variant?: string;
  /** The `use` step whose plan it belongs to. */
  use?: string;
}

/** An accepted request, with its position. */
export interface Posting extends Position {
  step: Accepted;
}

/** An output's latest value, with the step that first gave that value. */
export interface LatestOutput extends Posting {
  name: string;
  value: Json;
}

/** A `use` step whose plan lists cleanup of its own. */
export interface UsedPlan {
  stepId: string;
  plan: Plan;
  caller: Caller;
}

function isSameValue(a: Json, b: Json): boolean {
  return a === b || (isNumber(a) && jsonEquals(a, b));
}

export class Ledger {
  /** The requests whose cleanup is still to run, oldest first. */
  readonly pending: Posting[] = [];
  /** The writes of variants that have no cleanup of their own, which one that the plan lists may be owed for. */
  readonly variantWrites: Posting[] = [];
  readonly uses: UsedPlan[] = [];
  /** The index of the next accepted request. */
  index = 0;
  /** By variant or `use` step, and under `""` for the plan itself. */
  #latest = new Map<string, Map<string, LatestOutput>>();
  /** By node's name, the steps that can have released something, oldest first. */
  #releasers = new Map<string, Posting[]>();
  #unreadOutputs = new Set<string>();
  /** By URL, the last step that deleted it. */
  #deleted = new Map<string, Posting>();

  add(step: Accepted, about: Omit<Position, "index"> & { canRelease: boolean; request?: Request }): void {
    const { variant, use, canRelease, request } = about;
    const posting = { step, index: this.index++, variant, use };
    const key = variant ?? use ?? "";
    const latest = this.#latest.get(key) ?? new Map();
    this.#latest.set(key, latest);
    for (const [name, value] of Object.entries(step.outputs)) {
      const known = latest.get(name) ?? (variant && this.#latest.get("")?.get(name));
      if (!known || !isSameValue(known.value, value)) latest.set(name, { ...posting, name, value });
    }
    for (const { name, optional } of isReadOnly(step.node) ? [] : step.node.outputs) {
      if (!optional && !Object.hasOwn(step.outputs, name)) this.#unreadOutputs.add(name);
    }
    if (step.node.pairing) this.pending.push(posting);
    if (variant && !isReadOnly(step.node)) this.variantWrites.push(posting);
    if (!canRelease) return;
    if (request?.method === "DELETE" && !request.body) this.#deleted.set(request.url, posting);
    if (step.node.isInline) return;
    const releasers = this.#releasers.get(step.node.name) ?? [];
    releasers.push(posting);
    this.#releasers.set(step.node.name, releasers);
  }

  /** Whether an accepted write should have given this output. If it could not be read, its resource has no known name. */
  mayHaveMade(output: string): boolean {
    return this.#unreadOutputs.has(output);
  }

  addUse(stepId: string, plan: Plan, caller: Caller): UsedPlan {
    const used = { stepId, plan, caller };
    this.uses.push(used);
    return used;
  }

  /** Adds a cleanup that a request's node does not have, in its place among the others. */
  owe(posting: Posting, pairing: BoundPairing): void {
    const { step } = posting;
    this.pending.push({ ...posting, step: { ...step, node: { ...step.node, pairing }, cleanupInputs: undefined } });
    this.pending.sort((a, b) => a.index - b.index);
  }

  /** Whichever of these outputs came last among the plan's own steps, or else in a variant. */
  newestOf(names: readonly string[], use: string = ""): LatestOutput | undefined {
    const newestIn = (latest: Map<string, LatestOutput> | undefined): LatestOutput[] =>
      names.flatMap((name) => latest?.get(name) ?? []).sort((a, b) => b.index - a.index);
    return newestIn(this.#latest.get(use))[0] ??
      [...this.#latest.values()].flatMap(newestIn).find(({ variant }) => variant);
  }

  /**
   * The inputs for a cleanup node, by name: from `chain` (the create, then the cleanups so far), else from the latest
   * step with that output. A required input that the chain itself sent, such as a parent's id, is taken from there.
   */
  inputsFor(node: BoundNode, chain: readonly Accepted[], { index, variant, use }: Position): JsonObject {
    const [create] = chain;
    const written = chain.length === 1 ? create.node.pairing?.written?.values ?? {} : {};
    const inputs: JsonObject = bareObject();
    for (const { name, optional } of node.inputs) {
      const producer = chain.findLast((step) => own(step.outputs, name) !== undefined);
      const sender = optional ? undefined : chain.findLast((step) => own(step.inputs, name) !== undefined);
      // An id that the create did not give is not borrowed from another resource. An optional one may come later.
      const declared = create && outputOf(create.node, name);
      const latest = (variant && this.#latest.get(variant)?.get(name)) || this.#latest.get(use ?? "")?.get(name);
      const mayBorrow = !declared || (declared.optional && (optional || (latest?.index ?? 0) >= index));
      const matched = producer?.outputs[name] ?? sender?.inputs[name] ?? (mayBorrow ? latest?.value : undefined);
      const value = Object.hasOwn(written, name) ? own(create.cleanupInputs, name) : matched;
      if (value === undefined || value === null) continue;
      const type = inputOf(node, name)?.type ?? ANY_TYPE;
      inputs[name] = coerce(node.template.request.json === undefined ? value : asDeclaredText(value, type), type);
    }
    return inputs;
  }

  /** The later step that deleted the very URL that a cleanup would. */
  deleterOf({ method, url, body }: Request, after: number): string | undefined {
    const posting = method === "DELETE" && !body ? this.#deleted.get(url) : undefined;
    return posting && posting.index > after ? posting.step.id : undefined;
  }

  /** The later step that already did what this cleanup would, if there is one. */
  releaserOf({ node, releasedBy = [] }: BoundPairing, inputs: JsonObject, after: number): string | undefined {
    for (const name of [node.name, ...releasedBy]) {
      const candidates = this.#releasers.get(name) ?? [];
      const shared = candidates[0]?.step.node.inputs.filter(({ name }) => name in inputs) ?? [];
      for (let at = candidates.length - 1; at >= 0 && candidates[at].index > after; at--) {
        const { id, inputs: sent } = candidates[at].step;
        const isSame = shared.every(({ name, optional }) =>
          name in sent ? valueText(sent[name]) === valueText(inputs[name]) : optional
        );
        // A step that named its resource in some other way may have released another one.
        const namesIt = shared.some(({ name }) => name in sent);
        if (
          isSame &&
          (namesIt || (shared.length === 0 && node.inputs.every((input) => input.optional || input.name in inputs)))
        ) {
          return id;
        }
      }
    }
    return undefined;
  }
}
