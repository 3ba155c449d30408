/** A plan that is ready to run: steps bound to their nodes, defaults applied, mutations expanded, and all in order. */
import type { Json } from "../../../core/json.ts";
import { type Dictionary, mapValues } from "../../../core/shape/mod.ts";
import type { CleanupStep, PlanFile } from "../format/plan.ts";
import type { StepFile } from "../format/step.ts";
import type { ValueSource } from "../format/value.ts";
import { type BoundNode, cleanupNodesOf } from "../project/bound.ts";

export interface BoundSource extends ValueSource {
  /** It came from the graph or a layer, not from the step. */
  inherited?: boolean;
  layer?: string;
  /** The step's `{}` stands over a default that it cannot take, so even a required input is left out. */
  leftOut?: boolean;
}

/** What a step does. `execute/kinds.ts` has the code for each. */
export type StepAction =
  | { kind: "call" }
  | { kind: "connect" }
  | { kind: "send" }
  | { kind: "receive" }
  | { kind: "use"; plan: Plan }
  | { kind: "wait"; ms: number };

export interface PlannedStep extends Omit<StepFile, "node" | "cleanup"> {
  id: string;
  action: StepAction;
  /** Every step has one, for its inputs and outputs. A step that sends no request has one with no template. */
  node: BoundNode;
  /** With every step whose data it reads. */
  dependsOn: string[];
  /** The steps whose data it reads. If one is skipped, so is this one. */
  reads?: string[];
  values: Dictionary<BoundSource>;
  /** For a mutation, or a copy of a step made for one: the id of that mutation's step. */
  mutation?: string;
  /** For a copy made for fuzzing: the step whose random picks it repeats. */
  copyOf?: string;
}

/** An entry of `execution.cleanup`. */
export interface ListedCleanup extends Omit<CleanupStep, "node"> {
  node: BoundNode;
}

/** One of the rows that a plan runs for. */
export interface DataRow {
  /** Its `name` column, else its number. */
  name: string;
  value: Json;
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
  cleanup: ListedCleanup[];
  row?: DataRow;
}

/** `index` is the step's place in its file. */
export function idOf(step: StepFile, index: number): string {
  return step.id ?? step.node ?? step.slot ?? `step${index + 1}`;
}

/** `name`, or the first of `name_2`, `name_3`… that `taken` has not given out. */
export function uniqueId(name: string, taken: Map<string, number>): string {
  let id = name;
  let count = taken.get(name) ?? 1;
  while (taken.has(id)) id = `${name}_${++count}`;
  taken.set(id, 1).set(name, count);
  return id;
}

export function sendsRequest({ action }: Pick<PlannedStep, "action">): boolean {
  return action.kind === "call" || action.kind === "connect";
}

export function allSteps({ steps, verification }: Plan): PlannedStep[] {
  return [...steps, ...verification];
}

/** The plan and those that it uses, however deeply, each once. */
export function withUsedPlans(plan: Plan): Plan[] {
  const plans = new Set([plan]);
  for (const one of plans) {
    for (const { action } of one.steps) if (action.kind === "use") plans.add(action.plan);
  }
  return [...plans];
}

/** Every node that a run of the plan may call, cleanup included. */
export function nodesOf(plan: Plan): BoundNode[] {
  const called = withUsedPlans(plan).flatMap((one) => [
    ...allSteps(one).filter(sendsRequest).map(({ node }) => node),
    ...one.cleanup.map(({ node }) => node),
  ]);
  return [...new Set([...new Set(called)].flatMap((node) => [node, ...cleanupNodesOf(node)]))];
}

/** A step as a plan file would write it. */
function writtenStep({ action: _, reads: _reads, node, ...step }: PlannedStep): object {
  return { ...step, node: node.isInline ? undefined : node.name, cleanup: node.pairing?.written };
}

/** The plan in the form of a plan file, for the archive. */
export function instantiatedFile(plan: Plan): object {
  const { loaded, steps, verification } = plan;
  const execution = {
    ...loaded.execution,
    steps: steps.map(writtenStep),
    verification: verification.length > 0 ? verification.map(writtenStep) : undefined,
  };
  return { ...archivedFile(plan), execution };
}

/** The plan as it is written. Of the rows in it, the run of one keeps only its own. */
export function archivedFile({ loaded, row }: Plan): object {
  return row && Array.isArray(loaded.each) ? { ...loaded, each: [row.value] } : loaded;
}

/** Equal for two layerings of a plan that would run the same. */
export function fingerprint(plan: Plan): string {
  const withoutOrigin = ({ inherited: _, layer: _layer, ...source }: BoundSource) => Object.entries(source).sort();
  const essence = (step: PlannedStep): object => ({
    ...writtenStep(step),
    values: mapValues(step.values, withoutOrigin),
  });
  return JSON.stringify(withUsedPlans(plan).flatMap(allSteps).map(essence));
}
