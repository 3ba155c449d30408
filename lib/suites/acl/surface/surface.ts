/** What a browser, a terminal and a desktop application all are to a scenario. */
import { error, Problem } from "../../../core/diagnostic.ts";
import type { PageContext } from "../context/observer.ts";
import type { Action, Expectation } from "../suite/action.ts";
import type { Artifact } from "./artifacts.ts";

/** A step's result, as A3S Test prints it. */
export interface Output {
  summary: string;
  data: unknown;
  evidence: Artifact[];
  /** What the page's kit tells, with a snapshot of a web page. */
  page_context?: PageContext;
}

export function output(summary: string, data: unknown = null, ...evidence: Artifact[]): Output {
  return { summary, data, evidence };
}

/** An expectation, or a contract, that was not observed to hold. */
export class Mismatch extends Problem {
  constructor(
    condition: string,
    message: string,
    readonly data: { expected?: unknown; actual?: unknown } = {},
    family: "assert" | "contract" = "assert",
  ) {
    super([error(`test.${family}.${condition}`, message)], "runtime");
  }
}

export interface Surface {
  /** Waits as the action does. `signal` ends it early. */
  perform(action: Action, signal: AbortSignal): Promise<Output>;
  /** Looks once. Throws a {@link Mismatch} if it is false. */
  observe(expectation: Expectation, signal: AbortSignal): Promise<Output>;
  /** After a failed step: saves what was on show under `name`, and gives lines that help to see why. Never throws. */
  explain(action: Action, thrown: unknown, name: string): Promise<{ hints: string[]; evidence: Artifact[] }>;
  close(): Promise<void>;
}
