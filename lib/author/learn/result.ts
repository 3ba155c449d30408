/** What `aat learn` reports. Paths count from the project's folder. */
import type { FoundDeparture } from "./prove.ts";

export interface OperationResult {
  /** Such as `GET /pets/{id}`. */
  operation: string;
  node: string;
  /** `untried` is for a dry run. An operation that is `left-out` is called only with `--allow`. */
  state: "covered" | "learnt" | "failed" | "left-out" | "untried";
  reason?: string;
}

export interface PlanNote {
  plan: string;
  reason: string;
}

export interface LearnResult {
  version: 1;
  summary: { operations: number; covered_before: number; covered: number; requests: number; duration_ms: number };
  operations: OperationResult[];
  /** The plans that were written, and the other files that were changed. */
  written: string[];
  departures: (FoundDeparture & { node: string })[];
  /** Each 5xx, with the plan that reproduces it. */
  findings: (PlanNote & { operation: string })[];
  set_aside: PlanNote[];
  /** Plans that a person wrote or edited, which fail and were left where they are. */
  failing: PlanNote[];
  /** What may remain on the server, and what could not be written. */
  problems: string[];
}

/** The parts of a result that are gathered along the way. */
export type Notes = Pick<LearnResult, "written" | "findings" | "set_aside" | "failing" | "problems">;
