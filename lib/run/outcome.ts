/** How a run starts and ends, as events carry it and archives store it. Keys are only ever added. */
import type { JsonObject } from "../core/json.ts";
import type { KnownIssue, StepRecord } from "./record.ts";

/** The version of `archive.json`, `summary.json` and `batch.json`. A reader refuses only a newer major version. */
export const ARCHIVE_VERSION = "1.3.0";

export type Language = "aat" | "arazzo" | "spectest" | "acl";

/**
 * `failed`: the API did not do as the test says. `error`: the test could not be carried out. `aborted`: it was
 * interrupted. `stopped`: it ended early on request, at `--stop-after`. `skipped`: no step ran.
 */
export type Outcome = "passed" | "failed" | "error" | "aborted" | "stopped" | "skipped";

export const EXIT_CODES: Record<Outcome, number> = {
  passed: 0,
  stopped: 0,
  skipped: 0,
  failed: 1,
  error: 2,
  aborted: 130,
};

/** What a language says of a run before it starts. */
export interface RunDescription {
  language: Language;
  /** The plan, workflow, suite or scenario. */
  planName: string;
  /** The name of the data row that it runs for. */
  row?: string;
  /** The absolute path of its file. */
  file?: string;
  /** How many steps are expected, cleanup aside, where that is known. */
  plannedSteps?: number;
  environment?: string;
  graphVersion?: string;
  layers?: string[];
  oasValidation?: string;
  attempt?: number;
  totalAttempts?: number;
  plan?: object;
  instantiatedPlan?: object;
  /** The options that chose what ran, for running it again. Only the same language reads them. */
  invocation?: object;
}

export interface RunMetadata extends RunDescription {
  version: string;
  runId: string;
  timestamp: string;
  toolVersion: string;
  seed?: number;
}

/** What a language says of a run once its steps are done. */
export interface Verdict {
  outcome: Outcome;
  error?: string;
  /** The language's own code for the error. */
  errorCode?: string;
  /** A known issue was forgiven, but the steps after it could not run. */
  endedEarly?: boolean;
  stoppedAt?: string;
  /** Why no step ran, for the outcome `skipped`. */
  skipReason?: string;
  /** What a workflow was given. It is stored at the end, when every credential among it is known. */
  inputs?: JsonObject;
  /** What a workflow declares as its outputs. */
  outputs?: JsonObject;
  /** What fuzzing or exploring found, one per fault. */
  findings?: Finding[];
}

/** The fuzz cases that show one fault, led by the smallest. */
export interface Finding {
  /** The kind of fault, such as `server-error`. */
  finding: string;
  /** Whether it fails the run. */
  fails: boolean;
  target: string;
  /** The step that sent the smallest case. */
  stepId: string;
  caseId: string;
  /** What that case sent, such as `quantity=-1`. */
  sent: string;
  /** What came back, such as `500`. */
  got: string;
  /** The ids of all cases in the group. */
  cases: string[];
  /** What shrinking found, in a few words. */
  shrunk?: string;
  curl?: string;
  /** The command that runs the case again. */
  repeat?: string;
  savedPlan?: string;
  /** From `aat explore`: what is wrong, in a sentence. `sent` is then the operations, and `cases` its like. */
  explanation?: string;
  /** From `aat explore`: the shortest sequence that shows it, a line for each step. */
  sequence?: string[];
}

/** Something that a run made, or may have made, and did not remove. */
export interface Leftover {
  /** The step that made it, or the cleanup step that failed. */
  stepId?: string;
  reason: string;
}

export interface RunResult extends Verdict {
  durationMs: number;
  leftovers?: Leftover[];
  /** How many failures known issues forgave. */
  knownIssues?: number;
  /** Set when the run drew on its seed. */
  seed?: number;
}

/** Whether `--retries` runs a plan again after this result. One that may have left something behind is not. */
export function mayBeRunAgain({ outcome, leftovers }: RunResult): boolean {
  return (outcome === "failed" || outcome === "error") && !leftovers;
}

export interface CleanupSkip {
  node: string;
  cleanupFor: string;
  reason: "released" | "when";
  releasedBy?: string;
  when?: string;
}

/** The keys of an archive that follow its steps. */
export interface RunEnding {
  cleanupSkipped?: CleanupSkip[];
  knownIssues?: (KnownIssue & { stepId: string; node: string })[];
  knownIssuesResolved?: (KnownIssue & { stepId: string; node: string })[];
  result: RunResult;
}

export interface Archive extends RunEnding {
  metadata: RunMetadata;
  steps: StepRecord[];
  cleanup?: StepRecord[];
}
