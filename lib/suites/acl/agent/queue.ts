/** Serves a session's requests one at a time, and notices when none comes. */
import { LONGEST_TIMER_MS } from "../../../core/clock.ts";
import { inactive } from "./reply.ts";
import type { SessionState } from "./store.ts";

export class RequestQueue {
  readonly #stop = new AbortController();
  #last: Promise<unknown> = Promise.resolve();
  #idleTimer?: ReturnType<typeof setTimeout>;

  /** `onIdle` gets the reason to end the session. With no `idleTimeoutMs`, it is never called. */
  constructor(
    readonly state: SessionState,
    readonly idleTimeoutMs: number | undefined,
    readonly onIdle: (reason: string) => void,
  ) {}

  /** Does `work` after all that was asked before it. Its signal aborts with `cancel`, and with {@link interrupt}. */
  serve<T>(work: (signal: AbortSignal) => Promise<T>, cancel?: AbortSignal): Promise<T> {
    const result = this.#last.then(async () => {
      if (this.state.status !== "active") throw inactive(this.state);
      clearTimeout(this.#idleTimer);
      try {
        return await work(AbortSignal.any([this.#stop.signal, ...cancel ? [cancel] : []]));
      } finally {
        this.startIdling();
      }
    });
    this.#last = result.catch(() => {});
    return result;
  }

  /** Aborts the request that is under way, and all later ones. */
  interrupt(): void {
    this.#stop.abort();
  }

  /** Call it once the session has started. After each request, the queue calls it itself. */
  startIdling(): void {
    const { state, idleTimeoutMs, onIdle } = this;
    if (state.status !== "active" || !idleTimeoutMs) return;
    const end = (): void => onIdle(`no command came for ${idleTimeoutMs} ms`);
    this.#idleTimer = setTimeout(end, Math.min(idleTimeoutMs, LONGEST_TIMER_MS));
  }
}
