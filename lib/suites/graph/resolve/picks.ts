/** The selections of one step. Inputs that select from one list in one way share the pick. */
import { Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { type Dictionary, spanOf } from "../../../core/shape/mod.ts";
import type { Resolution } from "../../../run/record.ts";
import type { Output } from "../format/node.ts";
import { type NamedSelection, type Select, splitReference } from "../format/value.ts";
import { outputOf } from "../project/graph.ts";
import type { StepScope } from "./scope.ts";
import { elementField, type Picked, selectElement } from "./select.ts";

type Found = Omit<Resolution, "inputName">;

export class Picks {
  #made = new Map<string, Picked>();

  /** Named selections are made at once, so one that cannot be made fails the step even if no input reads it. */
  constructor(readonly scope: StepScope, readonly selections: Dictionary<NamedSelection> = {}) {
    for (const name in selections) this.#pick(name, selections[name].from, selections[name], spanOf(selections[name]));
  }

  /** `reference` is `name` or `name.field`. */
  named(reference: string, inputName: string): Found {
    const [selectionName, field] = splitReference(reference);
    const { from } = this.selections[selectionName];
    return {
      source: "named_selection",
      ...this.#take(this.#pick(selectionName, from, this.selections[selectionName]), from, field, {
        inputName,
        selectionName,
      }),
    };
  }

  inline(from: string, select: Select, inputName: string): Found {
    const { strategy, filter, index, field, sortField = field, onTie } = select;
    const compared = strategy === "min" || strategy === "max" ? sortField : undefined;
    const picked = this.#pick(JSON.stringify([from, strategy, filter, index, compared, onTie]), from, select);
    return { source: "select_edge", ...this.#take(picked, from, field, { inputName, field }) };
  }

  #declared(from: string): Output | undefined {
    const [id, name] = splitReference(from);
    const node = this.scope.state.steps.get(id)?.node;
    return node && outputOf(node, name);
  }

  #pick(key: string, from: string, select: Select, span?: Span): Picked {
    const { step } = this.scope;
    let picked = this.#made.get(key);
    if (picked) return picked;
    try {
      const list = this.scope.stepOutput(...splitReference(from));
      const random = () => this.scope.random(key.replace(from, ""));
      picked = selectElement(list, { select, output: this.#declared(from), random }, this.scope);
    } catch (cause) {
      throw cause instanceof Problem
        ? problem(cause.code, `selecting from ${from}: ${cause.message}`, { span, cause })
        : cause;
    }
    const { ties, onTie, strategy, sortField, sortValue } = picked.how;
    if (ties && !onTie) {
      step.warn(
        `${ties} elements of ${from} tie for ${strategy} ${sortField} at ${sortValue}; the first was taken (add a filter, or set onTie)`,
      );
    }
    this.#made.set(key, picked);
    return picked;
  }

  #take(
    { element, how }: Picked,
    from: string,
    field: string | undefined,
    about: { inputName: string; selectionName?: string; field?: string },
  ) {
    const [fromStep, fromOutput] = splitReference(from);
    (this.scope.step.record.selections ??= []).push({
      ...about,
      sourceNode: fromStep,
      sourceField: fromOutput,
      ...how,
    });
    return { fromStep, fromOutput, finalValue: field ? elementField(element, field, this.#declared(from)) : element };
  }
}
