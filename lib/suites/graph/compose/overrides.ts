/** Applies a recipe's overrides to the plan that it composed. */
import { problem } from "../../../core/diagnostic.ts";
import { dictionary, keySpanOf } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { RecipeFile } from "../format/plan.ts";
import { splitReference, type ValueSource } from "../format/value.ts";
import { type Graph, inputOf, namesOf } from "../project/graph.ts";
import type { Draft, DraftStep } from "./workflow.ts";

export function applyOverrides(graph: Graph, overrides: NonNullable<RecipeFile["overrides"]>, { steps }: Draft): void {
  function refuse(section: object, key: string, message: string): never {
    throw problem("bad-override", `override "${key}": ${message}`, { span: keySpanOf(section, key) });
  }

  function stepFor(section: object, key: string, id: string): DraftStep {
    const hint = (): string => suggestion(id, steps.map((step) => step.id), "steps");
    return steps.find((step) => step.id === id) ??
      refuse(section, key, `the composed plan has no step "${id}"${hint()}`);
  }

  /** An input's graph default, if it selects, reading the step that it would be bound to. */
  function selectingDefault(step: DraftStep, name: string): ValueSource | undefined {
    const source = graph.nodes[step.node ?? ""]?.inputs.find((input) => input.name === name)?.default;
    if (!source?.select || !source.from) return undefined;
    const [node, output] = splitReference(source.from);
    const produces = (other: DraftStep): boolean => other !== step && other.node === node && !other.expectFailure;
    const producer = steps.slice(0, steps.indexOf(step)).findLast(produces) ?? steps.find(produces);
    return { ...source, from: `${producer?.id ?? node}.${output}` };
  }

  const { values = {}, selections = {}, assertions = {} } = overrides;
  for (const [key, source] of Object.entries(values)) {
    const [id, input] = splitReference(key);
    const step = stepFor(values, key, id);
    const node = graph.nodes[step.node ?? ""];
    if (node && !inputOf(node, input)) {
      refuse(values, key, `${node.name} has no input "${input}"${suggestion(input, namesOf(node.inputs), "inputs")}`);
    }
    const constraint = source.raw ? undefined : step.values[input]?.constraint;
    step.values[input] = constraint ? { ...source, constraint } : source;
  }
  for (const [key, change] of Object.entries(selections)) {
    const [id, name] = splitReference(key);
    const step = stepFor(selections, key, id);
    const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value));
    const source = step.values[name] ?? selectingDefault(step, name);
    const shared = step.selections?.[name] ? name : splitReference(source?.fromSelection ?? "")[0];
    const named = step.selections?.[shared];
    if (named) step.selections = dictionary(step.selections, { [shared]: { ...named, ...given } });
    else if (source?.from) step.values[name] = { ...source, select: { ...source.select, ...given } };
    else refuse(selections, key, `the step "${id}" has no selection or selected input "${name}"`);
  }
  for (const [id, more] of Object.entries(assertions)) {
    const step = stepFor(assertions, id, id);
    step.assertions = { mechanical: [...step.assertions?.mechanical ?? [], ...more] };
  }
}
