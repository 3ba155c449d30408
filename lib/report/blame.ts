/** Which steps of a stored run are to blame for its outcome. */
import type { StoredRun, StoredStep } from "../run/archive/read.ts";

/** The steps that sent the smallest case of a failing fault. One that was made while shrinking is recorded as passed. */
export function smallestCases({ result: { findings = [] } }: StoredRun): Set<string> {
  return new Set(findings.filter(({ fails }) => fails).map(({ stepId }) => stepId));
}

/**
 * The failed steps that did not fail the run: a known issue or an `onFailure` action covers each, or covers the step
 * that holds it, or that step passed on a later try.
 */
export function forgivenSteps({ steps }: StoredRun): Set<string> {
  const byId = new Map(steps.map((step) => [step.stepId, step]));
  const forgiven = new Set<string>();
  // A step ends after those that it holds, so backwards it is met before them.
  for (const { stepId, parent = "", load } of steps.filter(({ passed }) => !passed).reverse()) {
    const { knownIssue, handledBy, phase } = load();
    const isParentFine = phase !== "cleanup" && (byId.get(parent)?.passed || forgiven.has(parent));
    if (knownIssue?.applied || handledBy || isParentFine) forgiven.add(stepId);
  }
  return forgiven;
}

/** In order. A fuzz fault is told once, by its smallest case, and a step that holds others by the one that failed. */
export function* blamedSteps(run: StoredRun): Generator<StoredStep> {
  const smallest = smallestCases(run);
  const forgiven = forgivenSteps(run);
  const failed = run.steps.filter(({ stepId, passed }) => smallest.has(stepId) || !(passed || forgiven.has(stepId)));
  const parents = new Set(failed.map(({ parent }) => parent));
  for (const step of failed) {
    if (parents.has(step.stepId) || (step.phase === "cleanup" && run.result.errorCode !== "leftovers")) continue;
    const { fuzz, fuzzSetup } = step.load();
    if (smallest.has(step.stepId) || !(fuzz || fuzzSetup)) yield step;
  }
}
