/** The ids of runs, batches and traces, which are also the names of their folders. */
import { localTimestamp } from "../core/clock.ts";
import { uniqueText } from "../core/random.ts";

/** `run-20310506-070000-1a2b3c4d`, in local time. */
export function newId(prefix: "run" | "batch" | "trace"): string {
  return `${prefix}-${localTimestamp(new Date()).replace(/[-:]/g, "").replace("T", "-")}-${uniqueText(8, 16)}`;
}
