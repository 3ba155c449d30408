/** A plan that is ready to run: defaults and layers applied, mutations expanded, and its steps in order. */
import type { Dictionary } from "../../../core/shape/mod.ts";
import type { PlanFile } from "../format/plan.ts";
import type { StepFile } from "../format/step.ts";
import type { ValueSource } from "../format/value.ts";

export interface BoundSource extends ValueSource {
  /** It came from the graph or a layer, not from the step. */
  inherited?: boolean;
  layer?: string;
  /** The step's `{}` stands over a default that it cannot take, so even a required input is left out. */
  leftOut?: boolean;
}

export interface PlannedStep extends StepFile {
  id: string;
  node: string;
  /** With every step whose data it reads. */
  dependsOn: string[];
  values: Dictionary<BoundSource>;
  /** For a mutation, or a copy of a step made for one: the id of that mutation's step. */
  mutation?: string;
  /** For a copy made for fuzzing: the step whose random picks it repeats. */
  copyOf?: string;
}

export interface Plan {
  name: string;
  /** Absolute, or a label for a plan given as text. */
  file: string;
  /** As written, or as its recipe composes it. */
  loaded: PlanFile;
  layers: string[];
  steps: PlannedStep[];
  verification: PlannedStep[];
}

export function idOf(step: StepFile): string {
  return step.id ?? step.node ?? step.slot!;
}

/** `name`, or the first of `name_2`, `name_3`… that `taken` has not given out. */
export function uniqueId(name: string, taken: Map<string, number>): string {
  let id = name;
  let count = taken.get(name) ?? 1;
  while (taken.has(id)) id = `${name}_${++count}`;
  taken.set(id, 1).set(name, count);
  return id;
}

/** The plan in the form of a plan file, for the archive. */
export function instantiatedFile({ loaded, steps, verification }: Plan): object {
  const execution = { ...loaded.execution, steps, verification: verification.length > 0 ? verification : undefined };
  return { ...loaded, execution };
}

/** Equal for two layerings of a plan that would run the same. */
export function fingerprint({ steps, verification }: Plan): string {
  const bare = ({ values, ...step }: PlannedStep) => [
    step,
    Object.entries(values).map((
      [name, { inherited: _, layer: _layer, ...source }],
    ) => [name, Object.entries(source).sort()]),
  ];
  return JSON.stringify([...steps, ...verification].map(bare));
}
