/** What one running plan remembers, which its steps' expressions read. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import type { Environment } from "../../../environment/file.ts";
import type { Plan } from "../compose/plan.ts";
import type { BoundNode } from "../project/bound.ts";

/** What is kept of a step that has run. */
export interface StepState {
  id: string;
  node: BoundNode;
  inputs: JsonObject;
  /** Absent unless the API accepted the request. */
  outputs?: JsonObject;
  /** Why it did not run. */
  skipped?: string;
}

/** The files that expressions may read. */
export interface PlanFiles {
  read(path: string, plan: Plan): Uint8Array;
  schemaViolations(value: Json, path: string, plan: Plan): string[];
}

export class PlanState {
  /** By step id, in the order run. */
  readonly steps = new Map<string, StepState>();
  #evaluated = new Map<string, Json>();
  #evaluating: string[] = [];

  /**
   * `givenParams` come from the step that uses the plan. `volatile` gets each value that differs from run to run, with
   * what a snapshot writes in its place.
   */
  constructor(
    readonly plan: Plan,
    readonly environment: Environment,
    readonly files: PlanFiles,
    readonly givenParams: JsonObject = {},
    readonly volatile?: Map<string, string>,
  ) {}

  /** One of the plan's `vars` or the default of one of its `params`, evaluated by the first step that reads it. */
  once(key: "vars" | "params", name: string, evaluate: (written: Json) => Json): Json | undefined {
    const written = own(this.plan.loaded[key], name);
    const label = `${key}.${name}`;
    if (written === undefined || this.#evaluated.has(label)) return this.#evaluated.get(label);
    if (this.#evaluating.includes(label)) {
      const circle = [...this.#evaluating, label].join(" → ");
      throw problem("expression-failed", `${label} depends on itself: ${circle}`);
    }
    this.#evaluating.push(label);
    try {
      this.#evaluated.set(label, evaluate(written));
    } finally {
      this.#evaluating.pop();
    }
    return this.#evaluated.get(label);
  }
}
