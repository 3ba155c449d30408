/** What comes before a scenario's own steps: the seed variables, and its setups in order. */
import { problem } from "../../core/diagnostic.ts";
import { type Json, own } from "../../core/json.ts";
import { keySpanOf, spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Scenario, Setup, StepFile, Suite } from "./format.ts";

export type Variables = Map<string, Json>;

export interface PlannedStep {
  stepId: string;
  written: StepFile;
  setup?: string;
  /** The `vars` of the setups that are due before it. A step owns them, so that a replay repeats their `{{random}}`. */
  groups: Record<string, Json>[];
}

export function seedOf({ seed = {} }: Suite): Variables {
  const variables = new Map<string, Json>();
  const groups = new Map<string, string>();
  for (const [group, { vars = {} }] of Object.entries(seed)) {
    for (const [name, value] of Object.entries(vars)) {
      const message = `the seed variable "${name}" is in both "${groups.get(name)}" and "${group}"`;
      if (groups.has(name)) throw problem("seed-clash", message, { span: keySpanOf(vars, name) });
      groups.set(name, group);
      variables.set(name, value);
    }
  }
  return variables;
}

/** Each once, what it uses first, and otherwise by name rather than as listed. */
function setupsOf({ setup: all = {} }: Suite, scenario: Scenario): Map<string, Setup> {
  const ordered = new Map<string, Setup>();
  function visit(names: string[] = [], trail: string[] = []): void {
    for (const name of names.toSorted().filter((one) => !ordered.has(one))) {
      const setup = own(all, name);
      const span = spanOf(names, names.indexOf(name));
      if (!setup) {
        const hint = suggestion(name, Object.keys(all), "setups");
        throw problem("unknown-setup", `no setup "${name}"${hint}`, { span });
      }
      if (trail.includes(name)) {
        throw problem("setup-cycle", `setups use each other: ${[...trail, name].join(" -> ")}`, { span });
      }
      if (!ordered.has(name)) visit(setup.use, [...trail, name]);
      ordered.set(name, setup);
    }
  }
  visit(scenario.setup);
  return ordered;
}

/** The steps of the scenario's setups, and then its own. */
export function planOf(suite: Suite, scenario: Scenario): PlannedStep[] {
  const plan: PlannedStep[] = [];
  let groups: PlannedStep["groups"] = [];
  function add(steps: readonly StepFile[], prefix: string, setup?: string): void {
    for (const [index, written] of steps.entries()) {
      plan.push({ stepId: `${prefix}${index + 1}`, written, setup, groups });
      groups = [];
    }
  }
  for (const [name, { vars, steps = [] }] of setupsOf(suite, scenario)) {
    if (vars) groups.push(vars);
    add(steps, `${name}.`, name);
  }
  add(scenario.steps, "step-");
  return plan;
}
