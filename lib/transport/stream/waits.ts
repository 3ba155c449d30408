/** Bounded waits on a connection. */
import { LONGEST_TIMER_MS } from "../../core/clock.ts";
import { formatDuration } from "../../core/duration.ts";
import { transportProblem } from "../failure.ts";
import { DEFAULT_TIMEOUT_MS, type SendContext } from "../message.ts";

/** Whether `work` finished within the time. Rejects if it rejects, or if the signal aborts. */
export async function finishesWithin(work: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  const { promise, resolve, reject } = Promise.withResolvers<boolean>();
  const abort = (): void => reject(signal?.reason);
  const timer = setTimeout(() => resolve(false), Math.min(ms, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    return await Promise.race([work.then(() => true), promise]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Waits for a message to leave. It does not while the server reads nothing. */
export async function untilWritten(write: Promise<void>, context: SendContext): Promise<void> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = context;
  if (await finishesWithin(write, timeoutMs, signal)) return;
  throw transportProblem("timeout", `the server did not take the message within ${formatDuration(timeoutMs)}`);
}
