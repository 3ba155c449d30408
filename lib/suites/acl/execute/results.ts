/** The results of a run, in the form that A3S Test prints. */
import { Problem, unforeseen } from "../../../core/diagnostic.ts";
import type { BatchRow } from "../../../run/archive/rows.ts";
import type { TestOutcome } from "../../../run/batch/history.ts";
import type { Scenario } from "../suite/read.ts";
import type { Output } from "../surface/surface.ts";

/** From best to worst, each with its exit code. */
export const STATUS_CODES = { passed: 0, failed: 1, timed_out: 124, cancelled: 130 };
export type Status = keyof typeof STATUS_CODES;

export interface Failure {
  code: string;
  message: string;
}

export interface StepResult {
  id: string;
  status: Status;
  duration_ms: number;
  attempts: number;
  output: Output | null;
  error: Failure | null;
}

export interface ScenarioResult extends Pick<Scenario, "id" | "name" | "surface"> {
  status: Status;
  duration_ms: number;
  steps: StepResult[];
  /** Set only if it never started. */
  error: Failure | null;
  cleanup_error: Failure | null;
  /** Says why it is in quarantine. */
  quarantine?: string;
}

export const CANCELLED: Failure = { code: "test.run.cancelled", message: "interrupted" };

export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof DOMException && thrown.name === "AbortError") return CANCELLED;
  if (thrown instanceof Problem) return { code: thrown.code, message: thrown.message };
  return { code: "test.run.internal", message: unforeseen(thrown) };
}

export function statusOf({ code }: Failure): Status {
  return code === CANCELLED.code ? "cancelled" : code === "test.run.timeout" ? "timed_out" : "failed";
}

export function worstStatus(results: readonly { status: Status }[]): Status {
  return (Object.keys(STATUS_CODES) as Status[]).findLast((one) => results.some(({ status }) => status === one)) ??
    "passed";
}

export function countStatuses(results: readonly { status: Status }[]): Record<Status, number> {
  const counts = { passed: 0, failed: 0, timed_out: 0, cancelled: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

/** The codes that say that the product was seen to differ from the test. A missing element or a failed wait does not. */
const PRODUCT_FAULT = /^test\.(?:assert\.|contract\.(?:mismatch|state_mismatch)$)/;

/** What a verdict needs of a scenario's result. */
export type Ending = Pick<ScenarioResult, "status"> & {
  error?: Failure | null;
  cleanup_error?: Failure | null;
  steps: readonly { error?: Failure | null }[];
};

/** A failed cleanup comes first, since it keeps any other failure from being the product's alone. */
export function decisiveFailure({ error, cleanup_error, steps }: Ending): Failure | undefined {
  return cleanup_error ?? error ?? steps.find((step) => step.error)?.error ?? undefined;
}

export function outcomeOf(ending: Ending): TestOutcome {
  if (ending.status !== "failed") return ending.status;
  const failure = decisiveFailure(ending);
  return failure && PRODUCT_FAULT.test(failure.code) ? "test_failed" : "infrastructure_failed";
}

/** What a batch's row must be told of an outcome, since its own `outcome` cannot tell these from a failed test. */
export function countsAsOf(outcome: TestOutcome): BatchRow["countsAs"] {
  return outcome === "infrastructure_failed" || outcome === "timed_out" ? outcome : undefined;
}

/** What stands for a scenario until it has run. */
export function unstarted({ id, name, surface }: Scenario): ScenarioResult {
  return { id, name, surface, status: "cancelled", duration_ms: 0, steps: [], error: CANCELLED, cleanup_error: null };
}
