/** The raw output of a program: its newest bytes, and the modes in it that tmux does not report. */
import { fromByteString } from "../../core/text.ts";

const PASTE_MODE = /\[\?(?:\d+;)*2004(?:;\d+)*([hl])/g;
/** Enough for a sequence that was cut in two. */
const OVERLAP = 32;

export class Output {
  total = 0;
  bracketedPaste = false;
  /** One character per byte. */
  #kept = "";
  #tail = "";

  constructor(readonly most: number) {}

  add(bytes: string): void {
    this.total += bytes.length;
    this.#kept += bytes;
    if (this.#kept.length > 2 * this.most) this.#kept = this.#kept.slice(-this.most);
    const text = this.#tail + bytes;
    for (const { 1: mode, index } of text.matchAll(PASTE_MODE)) {
      if (text[index - 1] === "\x1b") this.bracketedPaste = mode === "h";
    }
    this.#tail = text.slice(-OVERLAP);
  }

  get retained(): Uint8Array<ArrayBuffer> {
    return fromByteString(this.#kept.slice(-this.most));
  }
}
