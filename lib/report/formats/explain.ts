/** Why a test is not green, and what a green one may hide, in the words that every format shares. */
import { formatDuration } from "../../core/duration.ts";
import type { Place } from "../../core/place.ts";
import type { StepRecord } from "../../run/record.ts";
import { blamedSteps } from "../blame.ts";
import type { Test } from "../subject.ts";
import { indented } from "../terminal/draw.ts";
import { cautions } from "../terminal/ending.ts";
import { standingNotes } from "../terminal/standing.ts";
import { PLAIN } from "../terminal/screen.ts";
import { stepDetails, stepLabel, stepLine } from "../terminal/step.ts";

const MOST_EXPLAINED = 20;

export function isBad({ outcome }: Pick<Test, "outcome">): boolean {
  return outcome === "failed" || outcome === "error" || outcome === "aborted";
}

/** The steps that made a test bad. A fuzz fault is told once, by its smallest case. */
export function culprits(test: Test): StepRecord[] {
  if (!isBad(test) || !test.run) return [];
  return blamedSteps(test.run).take(MOST_EXPLAINED).map((step) => step.load()).toArray();
}

/** The line that a failure is best shown at. */
export function placeOfFailure(step: StepRecord): Place | undefined {
  return step.validation?.results.find((check) => !check.passed && check.source)?.source ?? step.source;
}

export function explainStep(step: StepRecord): string {
  const { triage } = step;
  const advice = triage
    ? [
      `triage (${triage.by}): ${triage.classification}: ${triage.rootCause}`,
      ...triage.evidence.map((fact) => `  - ${fact}`),
      `fix: ${triage.suggestedFix}`,
    ]
    : [];
  const details = [...stepDetails(step, PLAIN), ...advice.map((line) => PLAIN.paint(line))];
  return [stepLine(step, PLAIN, 0), ...indented(details, 2)].join("\n");
}

/** The error, each step at fault, and each fuzz finding. */
export function explain(test: Test): string {
  const findings = (test.run?.result.findings ?? []).map((found) => {
    const { finding, target, sent, got, curl, repeat, explanation, sequence = [] } = found;
    const commands = [curl, repeat].filter((command) => command !== undefined);
    return [
      `${finding} in ${target}: ${explanation ?? `${sent} -> ${got}`}`,
      ...indented([...sequence, ...commands], 2),
    ].join("\n");
  });
  const steps = culprits(test).filter(({ fuzz }) => !fuzz).map(explainStep);
  return PLAIN.paint([test.error ?? test.outcome, ...steps, ...findings].join("\n\n"));
}

export function notesOn(test: Test): string[] {
  const fuzzWarnings = test.run?.result.findings?.filter(({ fails }) => !fails).length;
  return [
    ...standingNotes(test),
    ...cautions(test),
    ...test.attempts ? [`took ${test.attempts} attempts`] : [],
    ...test.outcome === "stopped" ? [`stopped at ${test.run?.result.stoppedAt ?? "a checkpoint"}`] : [],
    ...test.run?.result.endedEarly ? ["the steps after the known issue did not run"] : [],
    ...fuzzWarnings ? [`fuzz warnings: ${fuzzWarnings}`] : [],
  ];
}

/** How a step or a check came out, in a column four characters wide. */
export function resultWord({ skipped, passed }: { skipped?: unknown; passed: boolean }): "skip" | "pass" | "FAIL" {
  if (skipped) return "skip";
  return passed ? "pass" : "FAIL";
}

/** A line for each step, from the heads alone. */
export function stepLog({ run }: Test): string[] {
  return (run?.steps ?? []).map((step) =>
    [
      resultWord(step),
      (step.phase === "cleanup" ? "cleanup: " : "") + stepLabel(step),
      step.grpcCode ?? step.status,
      formatDuration(step.durationMs),
    ].filter(Boolean).join("  ")
  );
}
