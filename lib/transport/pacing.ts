/** Spaces the starts of requests. One pacer serves everything that a command sends, parallel runs included. */
import { type Clock, systemClock } from "../core/clock.ts";

export class Pacer {
  /** When the next request would start if there were no burst. */
  #due = -Infinity;

  /** `burst` requests may start at once after a quiet time; from then on, one every `intervalMs`. */
  constructor(readonly intervalMs: number, readonly burst: number = 1, readonly clock: Clock = systemClock) {}

  /** A waiter looks again after sleeping, so a late timer never lets two requests start together. */
  async wait(signal: AbortSignal): Promise<void> {
    while (true) {
      const now = this.clock.now();
      const early = this.#due - (this.burst - 1) * this.intervalMs - now;
      if (early <= 0) {
        this.#due = Math.max(this.#due, now) + this.intervalMs;
        return;
      }
      await this.clock.sleep(early, signal);
    }
  }
}
