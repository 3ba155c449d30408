/** Bounds the memory of the running script. Scripts are synchronous, so only one runs at a time. */
import type { Problem } from "../../../core/diagnostic.ts";
import { limit, overLimit } from "../../../core/limits.ts";

/** Measuring is slow, so it waits for this many bytes to be handled, or this many milliseconds to pass. */
const BYTES_BETWEEN_LOOKS = 4 << 20;
const MS_BETWEEN_LOOKS = 5;

let running: { ceiling: number; touched: number; lookedAt: number; refusal?: Problem; onStop(): void } | undefined;

function inUse(): number {
  const { heapUsed, external } = Deno.memoryUsage();
  return heapUsed + external;
}

/** Runs `work`, and throws the limit's refusal if it went over, even if something in between caught that. */
export function metered<T>(work: () => T, onStop: () => void): T {
  running = { ceiling: inUse() + limit("SCRIPT_BYTES"), touched: 0, lookedAt: performance.now(), onStop };
  try {
    const result = work();
    rethrowStop();
    return result;
  } finally {
    running = undefined;
  }
}

/** Throws if the script has been stopped. Called wherever Lua would swallow an error. */
export function rethrowStop(): void {
  if (running?.refusal) throw running.refusal;
}

function look(extra: number): void {
  if (!running || running.refusal) return;
  running.touched = 0;
  running.lookedAt = performance.now();
  if (inUse() + extra <= running.ceiling) return;
  running.refusal = overLimit("SCRIPT_BYTES", "the script");
  running.onStop();
  rethrowStop();
}

/** Says that `bytes` which already exist are being read, perhaps to be copied. */
export function touch(bytes: number): void {
  if (running && (running.touched += bytes) > BYTES_BETWEEN_LOOKS) look(0);
}

/** Says that `bytes` are about to be allocated. */
export function reserve(bytes: number): void {
  if (bytes > BYTES_BETWEEN_LOOKS) look(bytes);
  else touch(bytes);
}

/** Called regularly during work that allocates little at a time. */
export function poll(): void {
  if (running && performance.now() - running.lookedAt > MS_BETWEEN_LOOKS) look(0);
}
