/** Expressions deal in JSON values. This keeps the bytes behind a value, so that a file can be sent on unchanged. */
import type { Json } from "../../../core/json.ts";
import { toByteString, utf8 } from "../../../core/text.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export class Originals {
  #ofText = new Map<string, Bytes>();
  #ofStructure = new WeakMap<object, Bytes>();
  #binaries = new Set<string>();

  get hasBinaries(): boolean {
    return this.#binaries.size > 0;
  }

  /** Gives the value that stands for bytes that are no text: one character for each byte. */
  addBinary(bytes: Bytes): string {
    const value = toByteString(bytes);
    this.#binaries.add(value);
    this.#ofText.set(value, bytes);
    return value;
  }

  /** Notes what a value was read from, if writing it again could differ: in its spacing, charset or byte order mark. */
  add(value: Json | undefined, bytes: Bytes): void {
    if (typeof value === "object" && value !== null) this.#ofStructure.set(value, bytes);
    else if (typeof value === "string" && utf8(value).length !== bytes.length) this.#ofText.set(value, bytes);
  }

  isBinary(value: Json | undefined): boolean {
    return typeof value === "string" && this.#binaries.has(value);
  }

  bytesOf(value: Json): Bytes | undefined {
    if (typeof value === "string") return this.#ofText.get(value);
    return typeof value === "object" && value !== null ? this.#ofStructure.get(value) : undefined;
  }
}
