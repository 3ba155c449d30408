/** Where a run can stop for a debugger. These values are raw: nothing here is redacted. */
import type { Span } from "../core/diagnostic.ts";
import type { Json } from "../core/json.ts";

/** One level of the call stack: a plan, or a workflow that was called by another. */
export interface Frame {
  name: string;
  /** What this level is at. */
  span?: Span;
  /** Values by scope: `Locals`, `Request`, `Response`, `Inputs`, `Steps`. */
  scopes(): Record<string, Json | undefined>;
  /** An expression in the language's own syntax. Throws a `Problem` if it cannot be evaluated. */
  evaluate(expression: string): Json | undefined;
  /** A condition in the language's own syntax. Throws a `Problem` if it cannot be evaluated. */
  holds(condition: string): boolean;
}

export interface PausePoint {
  /** A step pauses before it starts; the others pause before they are evaluated. */
  kind: "step" | "check" | "action" | "output";
  stepId: string;
  span?: Span;
  /** Outermost first. */
  stack: readonly Frame[];
}

export interface Debugger {
  /** Resolves when the run may go on. */
  pause(point: PausePoint): Promise<void>;
}
