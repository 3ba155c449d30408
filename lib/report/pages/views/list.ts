/** A line of the list of runs and batches. */
import type { Shelving } from "./run.ts";

export interface Listed extends Shelving {
  ref: string;
  type: "run" | "batch";
  title: string;
  /** Or `running`, `unfinished` or `damaged`. */
  outcome: string;
  timestamp: string;
  durationMs?: number;
  passed?: number;
  total?: number;
  error?: string;
  skipReason?: string;
  /** How many attempts it took, if more than one. */
  attempts?: number;
  /** Its environment, layers and data row. */
  variant: string[];
  badges: string[];
  /** The batch that it lies in. */
  batch?: string;
}
