/** What comes before a scenario's own steps: the seed variables, and its setups in order. */
import { problem } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { keySpanOf, spanOf } from "../../core/shape/mod.ts";
import { suggestion } from "../../core/suggest.ts";
import type { Scenario, Setup, Suite } from "./format.ts";

export type Variables = Map<string, Json>;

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
export function setupsOf({ setup: all }: Suite, scenario: Scenario): Map<string, Setup> {
  const ordered = new Map<string, Setup>();
  function visit(names: string[] = [], trail: string[] = []): void {
    for (const name of names.toSorted().filter((one) => !ordered.has(one))) {
      const setup = all?.[name];
      const span = spanOf(names, names.indexOf(name));
      if (!setup) {
        throw problem("unknown-setup", `no setup "${name}"${suggestion(name, Object.keys(all ?? {}), "setups")}`, {
          span,
        });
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
