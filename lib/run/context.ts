/** What a step, and code that is handed one, can use of its run. */
import type { Clock } from "../core/clock.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import type { Random } from "../core/random.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Request, Response, Send } from "../transport/message.ts";
import type { StepRecord } from "./record.ts";
import type { Redactor } from "./redaction.ts";

/** `Run` is the one implementation, and describes each member. */
export interface RunContext {
  readonly clock: Clock;
  readonly secrets: Secrets;
  readonly redactor: Redactor;
  readonly signal: AbortSignal;
  readonly cleanupSignal: AbortSignal;
  readonly send: Send;
  readonly recordedStep?: (stepId: string) => StepRecord | undefined;
  random(...labels: string[]): Random;
  progress(message: string, stepId?: string): void;
  warn(diagnostic: Diagnostic): void;
  log(text: string): void;
  learnFrom(message: Request | Response): void;
  endStep(step: StepRecord): void;
}
