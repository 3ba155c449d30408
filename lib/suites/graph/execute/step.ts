/** Runs the steps of a plan, each from its `when` to its record. */
import { locating, problem } from "../../../core/diagnostic.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { dictionary, spanOf } from "../../../core/shape/mod.ts";
import { describeTyped } from "../../../expr/values.ts";
import type { Verdict } from "../../../run/outcome.ts";
import type { StepPhase, StepRecord } from "../../../run/record.ts";
import { allSteps, type PlannedStep } from "../compose/plan.ts";
import type { StepScope } from "../resolve/scope.ts";
import type { StepState } from "../resolve/state.ts";
import { skipReason } from "./checks.ts";
import type { Flow } from "./flow.ts";
import { carryOut } from "./kinds.ts";
import { applyKnownIssue, checksFailure } from "./verdict.ts";

export function failureOf({ stepId, node, error, errorCode, failure, knownIssue, validation }: StepRecord): Verdict {
  const expiry = knownIssue?.expired ? ` (knownIssue expired ${knownIssue.until})` : "";
  const label = stepId === node ? `step "${stepId}"` : `step "${stepId}" (${node})`;
  if (error) return { outcome: "error", error: `${label}: ${error}${expiry}`, errorCode };
  const said = failure === checksFailure(validation) ? `step "${stepId}": ${failure}` : `${label} ${failure}`;
  return { outcome: "failed", error: said + expiry };
}

/** Why a step is not run, if it is not: the plan's `when`, a skipped step that it needs, or its own `when`. */
function whySkipped(flow: Flow, planned: PlannedStep, scope: StepScope, asksWhen: boolean): string | undefined {
  flow.skipped ??= skipReason(flow.plan.loaded, scope) ?? false;
  if (flow.skipped) return `the plan's when: ${flow.skipped}`;
  const needed = planned.reads?.find((id) => flow.state.steps.get(id)?.skipped);
  if (needed !== undefined) return `it needs step "${needed}", which was skipped`;
  return asksWhen ? skipReason(planned, scope) : undefined;
}

interface Finished {
  record: StepRecord;
  outputs?: JsonObject;
}

/** Never throws: whatever goes wrong is in the record. */
async function runOpened(flow: Flow, planned: PlannedStep, scope: StepScope, holdsItems: boolean): Promise<Finished> {
  const { step, step: { record } } = scope;
  let outputs: JsonObject | undefined;
  try {
    if (flow.run.debugger && !holdsItems) await flow.pause("step", scope, step.span);
    step.signal.throwIfAborted();
    record.skipped = whySkipped(flow, planned, scope, !holdsItems);
    if (record.skipped === undefined) {
      outputs = await (holdsItems ? runItems(flow, planned, scope) : carryOut(flow, planned, scope, runSteps));
      record.outputs = outputs;
    }
    if (step.redirectFailure) step.fail(step.redirectFailure);
    // A known issue covers a step with `each` as a whole.
    if (!record.skipped && (holdsItems || !scope.item)) applyKnownIssue(flow, planned, step);
  } catch (thrown) {
    step.error(thrown);
  }
  if (record.skipped) flow.shared.endedShort = true;
  else flow.shared.hasRun = true;
  return { record: step.end(), outputs };
}

function itemsOf(planned: PlannedStep, scope: StepScope): Json[] {
  const { each = [], parallel } = planned;
  const span = spanOf(planned, "each");
  const items = locating(span, () => (typeof each === "string" ? scope.evaluate(each) : scope.expand(each)));
  if (!Array.isArray(items)) {
    throw problem("expression-failed", `each needs a list, not ${describeTyped(items)}`, { span });
  }
  const bound = parallel ? "PARALLEL_ITEMS" : "DATA_ROWS";
  if (items.length > limit(bound)) throw overLimit(bound, "each", span);
  return items;
}

/** `each`: runs the step once for every item, and gives each output as a list. */
async function runItems(flow: Flow, planned: PlannedStep, scope: StepScope): Promise<JsonObject | undefined> {
  const { step, step: { record } } = scope;
  const all = itemsOf(planned, scope);
  const runItem = (value: Json, index: number): Promise<Finished> => {
    const round = { ...planned, id: `${planned.id}[${index}]`, knownIssue: undefined };
    const itemScope = flow.open(round, { phase: record.phase, parent: record.stepId }, step.span, { value, all });
    return runOpened(flow, round, itemScope, false);
  };
  const outputs = dictionary<Json[]>(Object.fromEntries(planned.node.outputs.map(({ name }) => [name, []])));
  const started = planned.parallel ? await Promise.all(all.map(runItem)) : [];
  let skipped = all.length > 0 ? undefined : "each has no items";
  let hasRun = false;
  for (const [index, value] of all.entries()) {
    const finished = started[index] ?? await runItem(value, index);
    if (!finished.record.passed) {
      const { error = "", errorCode = "", outcome } = failureOf(finished.record);
      if (outcome === "error") throw problem(errorCode, error);
      step.fail(`failed: ${error}`);
      return undefined;
    }
    skipped ??= finished.record.skipped;
    if (finished.record.skipped) continue;
    hasRun = true;
    for (const name in outputs) outputs[name].push(own(finished.outputs, name) ?? null);
  }
  if (!hasRun) record.skipped = skipped;
  return outputs;
}

/** Never throws. `marks` are set on the record before it is handed on. */
export async function runStep(
  flow: Flow,
  planned: PlannedStep,
  phase: StepPhase,
  marks?: Partial<StepRecord>,
): Promise<StepRecord> {
  const { id, node, description } = planned;
  const holdsOthers = planned.each !== undefined;
  const scope = flow.open(planned, { phase, description, holdsOthers }, spanOf(planned));
  Object.assign(scope.step.record, marks);
  const state: StepState = { id, node, inputs: scope.inputs };
  flow.state.steps.set(id, state);
  const { record, outputs } = await runOpened(flow, planned, scope, holdsOthers);
  state.outputs = outputs;
  // An `each` that had nothing to do still has its empty lists to give.
  if (!outputs) state.skipped = record.skipped;
  return record;
}

export interface StepOptions {
  /** Stops once this step has passed. */
  stopAfter?: string;
  /** Called when a step has passed. */
  afterStep?(step: PlannedStep, record: StepRecord): Promise<void>;
}

/** Whether the steps after one whose failure was forgiven have what they need. */
function canGoOn(planned: PlannedStep, record: StepRecord): boolean {
  return record.outputs !== undefined || record.expectFailure?.passed === true || planned.mutation === planned.id;
}

/** The plan's steps and then its verification, up to the first failure. */
export async function runSteps(flow: Flow, { stopAfter, afterStep }: StepOptions = {}): Promise<Verdict> {
  const { plan, run, shared } = flow;
  const all = allSteps(plan);
  const outerVariant = shared.variant;
  const failedMutations = new Set<string>();
  let failure: Verdict | undefined;
  for (const [index, planned] of all.entries()) {
    const { id, mutation } = planned;
    // Mutations are independent, so after one fails the others still run, and one run shows them all.
    if (run.signal.aborted || (failure && !mutation)) break;
    if (mutation && failedMutations.has(mutation)) continue;
    shared.variant = mutation ?? outerVariant;
    const record = await runStep(flow, planned, index < plan.steps.length ? "main" : "verification");
    if (record.passed) {
      if (id === stopAfter && !failure) return { outcome: "stopped", stoppedAt: stopAfter };
      if (!record.skipped) await afterStep?.(planned, record);
    } else if (!record.knownIssue?.applied) {
      failure ??= failureOf(record);
      if (!mutation || record.error) break;
      failedMutations.add(mutation);
    } else if ((id === stopAfter || !canGoOn(planned, record)) && index < all.length - 1 && !failure) {
      return { outcome: "passed", endedEarly: true };
    }
  }
  return failure ?? { outcome: "passed" };
}
