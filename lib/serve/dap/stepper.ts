/** Decides where a run stops, and holds it there. */
import type { Debugger, Frame, PausePoint } from "../../run/pause.ts";
import type { Send } from "../../transport/message.ts";
import { send } from "../../transport/send.ts";
import type { Breakpoints } from "./breakpoints.ts";

export interface Stop {
  reason: "entry" | "breakpoint" | "step" | "pause" | "exception";
  hitBreakpointIds?: number[];
  text?: string;
}

/** For each way of going on, the deepest call at which to stop, given the depth now. */
const REACH = {
  continue: () => 0,
  next: (depth: number) => depth,
  stepIn: () => Infinity,
  stepOut: (depth: number) => depth - 1,
};
export type Motion = keyof typeof REACH;
export const MOTIONS = Object.keys(REACH) as Motion[];

export class Stepper implements Debugger {
  #last?: PausePoint;
  #held?: PromiseWithResolvers<void>;
  #goal?: { depth: number; reason: Stop["reason"] };
  #detached = false;

  constructor(readonly breakpoints: Breakpoints, readonly onStop: (stop: Stop) => void) {}

  /** Innermost first. Absent while the run is going. */
  get frames(): Frame[] | undefined {
    return this.#held && this.#last?.stack.toReversed();
  }

  async pause(point: PausePoint): Promise<void> {
    await this.untilReleased();
    if (this.#detached) return;
    this.#last = point;
    const hitBreakpointIds = this.breakpoints.hit(point);
    if (hitBreakpointIds.length > 0) this.stop({ reason: "breakpoint", hitBreakpointIds });
    else if (this.#goal && point.stack.length <= this.#goal.depth) this.stop({ reason: this.#goal.reason });
    await this.untilReleased();
  }

  /**
   * Stops now, at the last pause point, or at the first if none has come. A request that is under way goes on, but
   * the run does nothing with its response, and sends no other, until it is resumed.
   */
  stop(stop: Stop): void {
    if (this.#held || this.#detached) return;
    this.#goal = this.#last ? undefined : { depth: Infinity, reason: stop.reason };
    if (!this.#last) return;
    this.#held = Promise.withResolvers();
    this.onStop(stop);
  }

  resume(motion: Motion): void {
    this.#goal = { depth: REACH[motion](this.#last?.stack.length ?? 0), reason: "step" };
    this.#held?.resolve();
    this.#held = undefined;
  }

  /** From now on nothing stops the run. */
  detach(): void {
    this.#detached = true;
    this.resume("continue");
  }

  /** Resolves when the run is not held. */
  async untilReleased(): Promise<void> {
    while (this.#held) await this.#held.promise;
  }

  /** The run's way to the network. */
  readonly send: Send = async (request, context) => {
    await this.untilReleased();
    return await send(request, context).finally(() => this.untilReleased());
  };
}
