/** The messages that have come and wait to be read. When it is full the connection is not read, so none is lost. */
import { LONGEST_TIMER_MS } from "../../core/clock.ts";
import type { Problem } from "../../core/diagnostic.ts";
import { limit } from "../../core/limits.ts";
import { type Arrival, describeEnd, sizeOf, type StreamEnd, type StreamMessage } from "./stream.ts";
import { transportProblem } from "../failure.ts";

export class Inbox {
  /** New messages are added to `#newer`. `#older` is reversed, so that the next to read is its last. */
  #newer: StreamMessage[] = [];
  #older: StreamMessage[] = [];
  #size = 0;
  #end?: StreamEnd;
  #wakeReader?: () => void;
  #room?: PromiseWithResolvers<void>;

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  get isFull(): boolean {
    return this.#newer.length + this.#older.length >= limit("STREAM_MESSAGES") || this.#size >= limit("STREAM_BYTES");
  }

  add(message: StreamMessage): void {
    if (this.#end) return;
    this.#newer.push(message);
    this.#size += sizeOf(message);
    this.#wakeReader?.();
  }

  /** Only the first end counts. It is read after the messages that came before it. */
  end(end: StreamEnd): void {
    this.#end ??= end;
    this.#wakeReader?.();
    this.#room?.resolve();
  }

  break({ message, code }: Problem): void {
    this.end({ error: message, errorCode: code });
  }

  /** Resolves once there is room for more, or the stream has ended. */
  async untilRoom(): Promise<void> {
    if (!this.isFull || this.#end) return;
    this.#room ??= Promise.withResolvers();
    await this.#room.promise;
  }

  /** Throws if the stream has ended, since a message sent then would be lost in silence. */
  requireOpen(): void {
    if (!this.#end) return;
    throw transportProblem("connection-reset", `nothing can be sent, since the stream ${describeEnd(this.#end)}`);
  }

  async next(deadline: number, signal: AbortSignal): Promise<Arrival> {
    while (true) {
      signal.throwIfAborted();
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) return { kind: "timeout" };
      const message = this.#take();
      if (message) return { kind: "message", message };
      if (this.#end) return { kind: "end", end: this.#end };
      await this.#untilChange(leftMs, signal);
    }
  }

  #take(): StreamMessage | undefined {
    if (this.#older.length === 0) this.#older = this.#newer.splice(0).reverse();
    const message = this.#older.pop();
    if (message) this.#size -= sizeOf(message);
    if (this.#room && !this.isFull) {
      this.#room.resolve();
      this.#room = undefined;
    }
    return message;
  }

  async #untilChange(mostMs: number, signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => resolve();
    const timer = setTimeout(wake, Math.min(mostMs, LONGEST_TIMER_MS));
    signal.addEventListener("abort", wake);
    this.#wakeReader = wake;
    await promise;
    clearTimeout(timer);
    signal.removeEventListener("abort", wake);
  }
}
