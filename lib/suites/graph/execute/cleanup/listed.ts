/**
 * The cleanup that a plan lists in `execution.cleanup`. Such a cleanup runs once, for the plan's own resource, so it is
 * owed again for whatever a variant made in the same way.
 */
import { own } from "../../../../core/json.ts";
import { showValue } from "../../../../core/text.ts";
import { valueText } from "../../../../expr/values.ts";
import { allSteps, type ListedCleanup, type Plan } from "../../compose/plan.ts";
import { cleanupNodesOf, isReadOnly, methodOf } from "../../project/bound.ts";
import { namesOf, outputOf } from "../../project/graph.ts";
import type { PlanState } from "../../resolve/state.ts";
import type { LatestOutput, Ledger, Posting } from "./ledger.ts";

/** Something that a run may have made, and cannot remove. */
export interface Doubt {
  stepId: string;
  node: string;
  /** What was sent, for a person who has to look for it. */
  sent: string;
  why: string;
}

/** The cleanup that a plan lists, less what the graph pairs with one of its steps. */
export function unpairedCleanup(plan: Plan): ListedCleanup[] {
  if (plan.cleanup.length === 0) return [];
  const paired = new Set(allSteps(plan).flatMap(({ node }) => namesOf(cleanupNodesOf(node))));
  return plan.cleanup.filter(({ node }) => !paired.has(node.name));
}

export class ListedForVariants {
  /** The writes that may have made something under a name of their own, but did not say so. */
  readonly doubts: Doubt[] = [];
  /** For each listed cleanup, how many of the variants' writes have been looked at. */
  #seen = new Map<ListedCleanup, number>();

  constructor(readonly ledger: Ledger, readonly state: PlanState) {}

  /** Adds to the ledger what is owed for the writes since the last call. */
  update(): void {
    if (this.ledger.variantWrites.length === 0) return;
    // Cleanup runs from the end of the ledger, which puts those of one resource back in the order listed.
    for (const listed of unpairedCleanup(this.state.plan).toReversed()) {
      const { inputs } = listed.node;
      const naming = namesOf(
        inputs.every(({ optional }) => optional) ? inputs : inputs.filter(({ optional }) => !optional),
      );
      const planned = this.ledger.newestOf(naming);
      const isMadeByPlan = planned !== undefined && !isReadOnly(planned.step.node);
      if (isMadeByPlan && this.#mayBeForLaterStep(planned)) continue;
      const writes = this.ledger.variantWrites.slice(this.#seen.get(listed));
      this.#seen.set(listed, this.ledger.variantWrites.length);
      if (isMadeByPlan) this.#oweByOutput(listed, planned, writes);
      else this.#oweByInput(listed, naming, planned, writes);
    }
  }

  /** Whether a step that has not succeeded yet would give the same output, so that the cleanup may be meant for it. */
  #mayBeForLaterStep({ name, step }: LatestOutput): boolean {
    return this.state.plan.steps.some(({ id, node, mutation, expectFailure }) =>
      !mutation && !expectFailure && !this.state.steps.get(id)?.outputs && node.name !== step.node.name &&
      !isReadOnly(node) && outputOf(node, name)
    );
  }

  /** The server names the resource, in an output of the node that made the plan's own. */
  #oweByOutput(listed: ListedCleanup, { name, value, step, variant }: LatestOutput, writes: readonly Posting[]): void {
    const passedOver = variant ? [""] : ["", valueText(value)];
    const owed = new Set<string>();
    for (const write of writes.filter((one) => one.step.node.name === step.node.name)) {
      const id = valueText(own(write.step.outputs, name) ?? null);
      // An id may be given out again after an earlier variant's resource has gone.
      const key = `${write.variant} ${id}`;
      if (passedOver.includes(id) || owed.has(key)) continue;
      owed.add(key);
      this.ledger.owe(write, listed);
    }
  }

  /** The client names the resource, in an input. Only a 201 shows that it was not there before, and may be removed. */
  #oweByInput(
    listed: ListedCleanup,
    naming: readonly string[],
    planned: LatestOutput | undefined,
    writes: readonly Posting[],
  ): void {
    for (const write of writes) {
      const { id: stepId, node, inputs, status } = write.step;
      const isOther = (name: string): boolean =>
        name in inputs && (name !== planned?.name || valueText(inputs[name]) !== valueText(planned.value));
      const name = planned ? [planned.name].find(isOther) : naming.find(isOther);
      if (name === undefined || node.pairing || methodOf(node) === "DELETE") continue;
      if (status === 201) this.ledger.owe(write, listed);
      else {
        const why = `${listed.node.name} removes only the plan's own ${name}`;
        this.doubts.push({
          stepId,
          node: node.name,
          sent: `${node.name} with ${name}=${showValue(inputs[name])}`,
          why,
        });
      }
    }
  }
}
