/**
 * Timeouts that nearly always get cancelled, as a request's does. They share one timer, and it is not `setTimeout`,
 * whose first use loads Node's timers and costs a short run a tenth of its time.
 */
import { LONGEST_TIMER_MS } from "./clock.ts";

/** Each alarm, with when it is due. */
const pending = new Map<() => void, number>();
let timer: { signal: AbortSignal; due: number } | undefined;

/** Makes sure that the timer fires no later than `due`. */
function watch(due: number): void {
  timer?.signal.removeEventListener("abort", ring);
  if (!timer || timer.signal.aborted || due < timer.due) {
    const wait = Math.min(Math.max(Math.ceil(due - performance.now()), 0), LONGEST_TIMER_MS);
    timer = { signal: AbortSignal.timeout(wait), due };
  }
  timer.signal.addEventListener("abort", ring);
}

function ring(): void {
  const now = performance.now();
  try {
    for (const [alarm, due] of pending) {
      if (due > now) continue;
      pending.delete(alarm);
      alarm();
    }
  } finally {
    if (pending.size > 0) watch(pending.values().reduce((a, b) => Math.min(a, b)));
  }
}

/** Calls `alarm` after `ms`, unless it is cleared first. */
export function setAlarm(alarm: () => void, ms: number): void {
  const due = performance.now() + ms;
  if (pending.size === 0 || !timer || due < timer.due) watch(due);
  pending.set(alarm, due);
}

export function clearAlarm(alarm: () => void): void {
  // A timeout signal keeps the process alive only while something listens to it.
  if (pending.delete(alarm) && pending.size === 0) timer?.signal.removeEventListener("abort", ring);
}
