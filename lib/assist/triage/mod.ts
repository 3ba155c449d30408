/** Triage: a class, a cause and an action for each failure of a stored run, in any language. */
import { type Diagnostic, messageOf, Problem, warning } from "../../core/diagnostic.ts";
import { limit } from "../../core/limits.ts";
import { culprits } from "../../report/formats/explain.ts";
import type { Test } from "../../report/subject.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import type { RunMetadata } from "../../run/outcome.ts";
import type { StepRecord, Triage } from "../../run/record.ts";
import type { Model } from "../model/client.ts";
import { questionOn, verdictIn } from "./ask.ts";
import { factsOf, type FailedStep, inItsHistory } from "./facts.ts";
import { earlierAttempts, History } from "./history.ts";
import { byRules } from "./rules.ts";

export { storeVerdicts } from "./store.ts";

export type JudgedStep = StepRecord & { triage: Triage };

export interface TriageOptions {
  /** The archive folder, in which the last passing run is looked for. */
  archives?: string;
  /** Without one, the rules decide. */
  model?: Model;
  signal?: AbortSignal;
  /** Told when the rules stand in for the model. */
  warn?(warning: Diagnostic): void;
}

/** Judges any number of runs. It reads the archive folder once, and gives up on a model that cannot be asked. */
export class Triager {
  #history: History;
  #model?: Model;
  #asked = 0;

  constructor(readonly options: TriageOptions = {}) {
    this.#history = new History(options.archives);
    this.#model = options.model;
  }

  /** The steps that made the run fail, each with its verdict. Nothing is written. */
  async judge(run: StoredRun): Promise<JudgedStep[]> {
    const failed = culprits({ outcome: run.result.outcome, run } as Test)
      .filter(({ errorCode }) => errorCode !== "interrupted");
    if (failed.length === 0) return [];
    const passing = this.#history.lastPassing(run);
    const attempts = earlierAttempts(run);
    const judged: JudgedStep[] = [];
    for (const step of failed) {
      const found = inItsHistory(step, run, passing, attempts);
      const ruled = byRules(factsOf(found));
      judged.push({ ...step, triage: await this.#ask(found, run.metadata, ruled.evidence) ?? ruled });
    }
    return judged;
  }

  async #ask(found: FailedStep, metadata: RunMetadata, evidence: string[]): Promise<Triage | undefined> {
    const { signal, warn } = this.options;
    if (!this.#model || signal?.aborted) return undefined;
    let reason: string;
    try {
      if (this.#asked++ >= limit("MODEL_QUESTIONS")) {
        throw new Error(`the model has had ${this.#asked - 1} failures (set AAT_LIMIT_MODEL_QUESTIONS for more)`);
      }
      const verdict = verdictIn((await this.#model.ask(questionOn(found, metadata), signal)).text, evidence);
      if (verdict) return verdict;
      reason = `the model's answer on ${found.step.stepId} is not a verdict`;
    } catch (thrown) {
      reason = signal?.aborted ? "interrupted" : messageOf(thrown);
      // A model that declined one question may still answer the next.
      if (!(thrown instanceof Problem && thrown.code === "model-declined")) this.#model = undefined;
    }
    warn?.(warning("triage-by-rules", `${reason}; the rules decide instead`));
  }
}
