/** Gathers the pieces of one message, up to the limit on its size. */
import { limit, overLimit } from "../../core/limits.ts";
import { transportProblem } from "../failure.ts";

export function checkMessageSize(bytes: number): void {
  if (bytes <= limit("STREAM_MESSAGE_BYTES")) return;
  throw transportProblem("response-too-large", overLimit("STREAM_MESSAGE_BYTES", "a message").message);
}

export class Pieces {
  #bytes = new Uint8Array(1024);
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** The piece is copied: a small one can sit in a large buffer, which keeping it would keep too. */
  add(piece: Uint8Array): void {
    const needed = this.#size + piece.length;
    checkMessageSize(needed);
    if (needed > this.#bytes.length) {
      this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(Math.max(needed, 2 * this.#size)));
    }
    this.#bytes.set(piece, this.#size);
    this.#size = needed;
  }

  /** Gives all that was added, and starts again. The bytes are good only until the next `add`. */
  take(): Uint8Array {
    const whole = this.#bytes.subarray(0, this.#size);
    this.#size = 0;
    return whole;
  }
}
