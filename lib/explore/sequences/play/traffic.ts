/** Counts a run's requests against its budget, and waits out a rate limit for every one of them, cleanups too. */
import { type Clock, systemClock } from "../../../core/clock.ts";
import { requestedWaitMs, type Send } from "../../../transport/message.ts";
import { send } from "../../../transport/send.ts";

export interface Budget {
  maxRequests?: number;
  durationMs?: number;
}

const MOST_WAITS = 8;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 60_000;

export class Traffic {
  count = 0;
  wasThrottled = false;
  /** How many requests in a row got no answer, or only a 429. */
  unanswered = 0;
  readonly #started: number;

  constructor(readonly budget: Budget, readonly clock: Clock = systemClock) {
    this.#started = clock.now();
  }

  /** From 0 to 1. */
  get shareSpent(): number {
    const { maxRequests = Infinity, durationMs = Infinity } = this.budget;
    return Math.max(this.count / maxRequests, (this.clock.now() - this.#started) / durationMs);
  }

  /** Time that has run out does not count here, so that a finding can still be confirmed. */
  allows(requests: number): boolean {
    return this.count + requests <= (this.budget.maxRequests ?? Infinity);
  }

  readonly send: Send = async (request, context) => {
    this.unanswered++;
    for (let waits = 0;; waits++) {
      this.count++;
      const response = await send(request, context);
      const asked = requestedWaitMs(response, this.clock.now());
      const isThrottled = response.status === 429 || ([403, 503].includes(response.status) && asked !== undefined);
      if (!isThrottled) this.unanswered = 0;
      if (!isThrottled || waits === MOST_WAITS || (asked ?? 0) > LONGEST_WAIT_MS) return response;
      this.wasThrottled = true;
      await this.clock.sleep(asked ?? FIRST_WAIT_MS * 2 ** waits, context.signal);
    }
  };
}
