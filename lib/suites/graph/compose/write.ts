/** Writes a decoded plan or recipe back as YAML, in the short forms that people write. */
import { isObject } from "../../../core/json.ts";
import { toYaml } from "../../../core/yaml/write.ts";
import type { PlanFile, RecipeFile } from "../format/plan.ts";
import type { StepFile } from "../format/step.ts";
import type { ValueSource } from "../format/value.ts";

function each<T>(values: Record<string, T> | undefined, write: (value: T) => unknown): object | undefined {
  const entries = Object.entries(values ?? {});
  return entries.length > 0 ? Object.fromEntries(entries.map(([name, value]) => [name, write(value)])) : undefined;
}

function valueForm(source: ValueSource): unknown {
  const isBare = Object.keys(source).join() === "value" && source.value !== null && !isObject(source.value);
  return isBare ? source.value : source;
}

function stepForm(step: Partial<StepFile>): object {
  const mutations = step.mutations?.map((mutation) => ({ ...mutation, set: each(mutation.set, ({ value }) => value) }));
  const cleanup = step.cleanup && { ...step.cleanup, values: each(step.cleanup.values, valueForm) };
  return { id: step.id, node: step.node, ...step, values: each(step.values, valueForm), mutations, cleanup };
}

export function planYaml(file: PlanFile | RecipeFile): string {
  if ("kind" in file) {
    return toYaml({
      ...file,
      overrides: file.overrides && { ...file.overrides, values: each(file.overrides.values, ({ value }) => value) },
    });
  }
  const { execution: { steps, verification, cleanup }, ...rest } = file;
  const some = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);
  return toYaml({
    ...rest,
    execution: { steps: steps?.map(stepForm), verification: some(verification)?.map(stepForm), cleanup: some(cleanup) },
  });
}
