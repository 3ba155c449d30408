/** `summary.json`: a run's counts, gathered step by step so that no record has to be kept. */
import type { Language, Outcome, RunMetadata, RunResult } from "./outcome.ts";
import { type StepRecord, unmeantViolationsOf } from "./record.ts";

export interface RunSummary {
  version: string;
  runId: string;
  timestamp: string;
  language: Language;
  planName: string;
  row?: string;
  environment?: string;
  outcome: Outcome;
  error?: string;
  skipReason?: string;
  /** The counts leave cleanup out. */
  stepCount: number;
  passedCount: number;
  failedCount: number;
  skippedCount?: number;
  cleanupFailures?: number;
  knownIssues?: number;
  durationMs: number;
  attempt?: number;
  totalAttempts?: number;
  layers?: string[];
  seed?: number;
  issues?: { oas: number };
  oas?: { mode: string; validatedRequests: number; validatedResponses: number; violations: number };
  fuzz?: { cases: number; findings: Record<string, number>; failing: number; setups: Record<string, number> };
}

function countOf({ skipped, passed }: StepRecord): "skipped" | "passed" | "failed" {
  if (skipped) return "skipped";
  return passed ? "passed" : "failed";
}

export class Tally {
  #steps = { passed: 0, failed: 0, skipped: 0, cleanupFailures: 0 };
  #oas = { validatedRequests: 0, validatedResponses: 0, violations: 0 };
  #fuzz?: RunSummary["fuzz"];

  add(step: StepRecord): void {
    if (step.phase === "cleanup") this.#steps.cleanupFailures += step.passed || step.removed ? 0 : 1;
    else if (!step.isPart) this.#steps[countOf(step)]++;
    if (step.oasValidation && !step.fuzz) {
      const { request, response } = step.oasValidation;
      if (request && !request.skipped) this.#oas.validatedRequests++;
      if (response && !response.skipped) this.#oas.validatedResponses++;
      this.#oas.violations += unmeantViolationsOf(step).length;
    }
    if (step.fuzz && !step.fuzz.shrinks) {
      const { finding = "ok", fails, setup } = step.fuzz;
      const fuzz = this.#fuzz ??= { cases: 0, findings: {}, failing: 0, setups: {} };
      fuzz.cases++;
      fuzz.findings[finding] = (fuzz.findings[finding] ?? 0) + 1;
      if (setup) fuzz.setups[setup] = (fuzz.setups[setup] ?? 0) + 1;
      if (fails) fuzz.failing++;
    }
  }

  summarize(metadata: RunMetadata, result: RunResult): RunSummary {
    const { passed, failed, skipped, cleanupFailures } = this.#steps;
    const { version, runId, timestamp, language, planName, attempt, totalAttempts, layers, oasValidation } = metadata;
    return {
      version,
      runId,
      timestamp,
      language,
      planName,
      row: metadata.row,
      environment: metadata.environment,
      outcome: result.outcome,
      skipReason: result.skipReason,
      error: result.error,
      stepCount: passed + failed + skipped,
      passedCount: passed,
      failedCount: failed,
      skippedCount: skipped || undefined,
      cleanupFailures: cleanupFailures || undefined,
      knownIssues: result.knownIssues,
      durationMs: result.durationMs,
      attempt,
      totalAttempts,
      layers,
      seed: result.seed,
      issues: this.#oas.violations > 0 ? { oas: this.#oas.violations } : undefined,
      oas: oasValidation ? { mode: oasValidation, ...this.#oas } : undefined,
      fuzz: this.#fuzz,
    };
  }
}
