/** What a running step can read: earlier steps, its own inputs so far, variables, time and generated values. */
import { problem } from "../../../core/diagnostic.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import type { Random } from "../../../core/random.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Step } from "../../../run/step.ts";
import type { Scope } from "../language/evaluate.ts";
import type { GraphNode } from "../project/graph.ts";

/** What is kept of a step that has run. */
export interface StepState {
  id: string;
  node: GraphNode;
  inputs: JsonObject;
  /** Absent unless the API accepted the request. */
  outputs?: JsonObject;
}

export class StepScope implements Scope {
  /** The step id that seeded picks depend on. */
  drawsAs = "";
  #now?: number;

  constructor(
    readonly step: Step,
    readonly states: ReadonlyMap<string, StepState>,
    /** The environment file's `values`. */
    readonly values: Readonly<Record<string, string>> | undefined,
    /** Filled in as they are resolved. */
    readonly inputs: JsonObject,
    readonly started: number = step.run.clock.now(),
  ) {}

  env(name: string): string {
    return this.step.generate("env", () => {
      const value = Deno.env.get(name) || own(this.values, name);
      if (!value) {
        throw problem(
          "unset-variable",
          `{{env.${name}}} is empty: set the variable ${name}, or add it to the environment's values`,
        );
      }
      this.step.run.secrets.addSetting(name, value);
      return value;
    });
  }

  input(name: string): Json {
    const value = own(this.inputs, name);
    if (value !== undefined) return value;
    throw problem(
      "unknown-input",
      `{{${name}}}: the step has no value for that input${suggestion(name, Object.keys(this.inputs))}`,
    );
  }

  /** `undefined` when the step ran and gave no such output. */
  findOutput(id: string, name: string): Json | undefined {
    const outputs = this.states.get(id)?.outputs;
    if (outputs) return own(outputs, name);
    throw problem("no-outputs", `from reference "${id}.${name}": step "${id}" stored no outputs`);
  }

  output(id: string, name: string): Json {
    const value = this.findOutput(id, name);
    if (value !== undefined) return value;
    const node = this.states.get(id)!.node.name;
    throw problem("no-output", `from reference "${id}.${name}": output "${name}" not found for node "${node}"`);
  }

  random(label: string): Random {
    return this.step.run.random(this.drawsAs, label);
  }

  now(): number {
    return this.#now ??= this.step.generate("now", () => this.started);
  }

  generate(kind: string, make: () => string): string {
    return this.step.generate(kind, make);
  }
}
