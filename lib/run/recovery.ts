/** What finishing an interrupted run's cleanup came to. */
import type { Problem } from "../core/diagnostic.ts";

export interface RecoveryItem {
  /** The last three may have left something behind. `owed` is what a dry run would send. */
  state: "cleaned" | "already-gone" | "owed" | "held" | "failed" | "may-exist";
  node: string;
  /** The step whose resource it is. */
  step?: string;
  /** Its inputs, or for `may-exist` its request. */
  sent: string;
  detail?: string;
}

export interface Recovery {
  run: string;
  plan?: string;
  state: "recovered" | "incomplete" | "owed" | "live" | "checkpoint" | "forgotten" | "error";
  items: RecoveryItem[];
  /** For the state `error`. */
  problem?: Problem;
}

/** Whether something is still on the server, or may be. */
export function isLeft({ state }: RecoveryItem): boolean {
  return state !== "cleaned" && state !== "already-gone";
}
