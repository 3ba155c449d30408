/** What a run tells its listeners. Everything in an event has been redacted. */
import type { Notice } from "../core/place.ts";
import type { CleanupSkip, RunEnding, RunMetadata } from "./outcome.ts";
import type { StepOpening, StepRecord } from "./record.ts";
import type { Redactor } from "./redaction.ts";
import type { RunSummary } from "./summary.ts";

export type RunEvent =
  & { runId: string }
  & (
    | { type: "run-start"; metadata: RunMetadata; /** The run's folder, if it keeps an archive. */ directory?: string }
    | { type: "step-start"; step: StepOpening }
    | { type: "progress"; stepId?: string; message: string }
    | { type: "step-end"; step: StepRecord }
    | { type: "cleanup-skipped"; skip: CleanupSkip }
    | { type: "warning"; warning: Notice }
    | { type: "log"; /** What a user's script printed. */ text: string }
    | { type: "run-end"; ending: RunEnding; summary: RunSummary }
  );

/**
 * Called at once, in order. One that throws is dropped, and stops neither the run nor the others. One that keeps events
 * to show later passes them through `redactor` again then, since the run may have learnt of more secrets.
 */
export type Listener = (event: RunEvent, redactor: Redactor) => void;
