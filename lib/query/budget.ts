import { limit, overLimit } from "../core/limits.ts";
import { shorten } from "../core/text.ts";

/** Counts the work of one query, and throws once it passes the limit. */
export type Spend = (steps: number) => void;

/** A node that is kept costs memory as well as time, so it counts as this many steps. */
export const KEPT = 5;

export function budget(what: string): Spend {
  let left = limit("QUERY_STEPS");
  return (steps) => {
    left -= steps;
    if (left < 0) throw overLimit("QUERY_STEPS", shorten(what, 100));
  };
}
