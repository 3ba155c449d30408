/** Waiting for a browser or a terminal, within a time limit and until a signal aborts. */
import { LONGEST_TIMER_MS, systemClock } from "../core/clock.ts";

export interface Patience {
  signal: AbortSignal;
  timeoutMs: number;
}

const FIRST_PAUSE_MS = 4;
const LONGEST_PAUSE_MS = 50;

/** Asks until the answer is truthy. Gives `undefined` once the time is up. */
export async function poll<T>(
  { signal, timeoutMs }: Patience,
  ask: () => T | undefined | false | Promise<T | undefined | false>,
): Promise<T | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = FIRST_PAUSE_MS;; pause = Math.min(pause * 1.3, LONGEST_PAUSE_MS)) {
    const answer = await ask();
    if (answer) return answer;
    if (performance.now() >= deadline) return undefined;
    await systemClock.sleep(pause, signal);
  }
}

/** Stops waiting for `work` when the signal aborts, or with `late()` once the time is up. */
export function within<T>({ signal, timeoutMs }: Patience, work: Promise<T>, late: () => unknown): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = (): void => reject(signal.reason);
  const timer = setTimeout(() => reject(late()), Math.min(timeoutMs, LONGEST_TIMER_MS));
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  work.then(resolve, reject);
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  });
}
