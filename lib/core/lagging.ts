/** A signal that aborts some time after another does, for work that an interrupt must not cut short at once. */
import { clearAlarm, setAlarm } from "./alarm.ts";

export interface LaggingSignal extends Disposable {
  signal: AbortSignal;
}

/** If `leader` has aborted already, the time counts from now. `reason` gives what the signal aborts with. */
export function laggingSignal(leader: AbortSignal, lagMs: number, reason: () => unknown): LaggingSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(reason());
  const countDown = (): void => setAlarm(abort, lagMs);
  if (leader.aborted) countDown();
  else leader.addEventListener("abort", countDown);
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      clearAlarm(abort);
      leader.removeEventListener("abort", countDown);
    },
  };
}
