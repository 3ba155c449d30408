/** Cuts a stream of UTF-8 into lines, wherever its chunks happen to end. */
import { Pieces } from "./pieces.ts";

const LF = 0x0a;
const CR = 0x0d;
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

export class LineReader {
  #line = new Pieces();
  #isFirst = true;
  #endedWithReturn = false;

  /** A line ends at LF or CRLF. With `endsAtReturn` it also ends at a CR alone. */
  constructor(readonly endsAtReturn: boolean) {}

  /** The lines that this chunk completes. */
  *read(chunk: Uint8Array): Generator<string> {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      const completesPair = byte === LF && this.#endedWithReturn;
      this.#endedWithReturn = byte === CR && this.endsAtReturn;
      if (byte !== LF && !this.#endedWithReturn) continue;
      if (!completesPair) {
        this.#line.add(chunk.subarray(start, at));
        yield this.takeRest();
      }
      start = at + 1;
    }
    this.#line.add(chunk.subarray(start));
  }

  /** What has come since the last line ended. */
  takeRest(): string {
    let line = UTF8.decode(this.#line.take());
    if (this.#isFirst && line.startsWith("\ufeff")) line = line.slice(1);
    this.#isFirst = false;
    return line.endsWith("\r") ? line.slice(0, -1) : line;
  }
}
