/** Values as the D-Bus specification lays them out in bytes. */
import { utf8 } from "../../../core/text.ts";

/** An array, a struct and a dictionary's entry are lists. A variant is written as `[type, value]`, and read as its value. */
export type Value = string | number | Value[];

/** The types of a fixed size, each with the `DataView` methods' name for it. */
const FIXED = {
  y: { size: 1, name: "Uint8" },
  n: { size: 2, name: "Int16" },
  q: { size: 2, name: "Uint16" },
  b: { size: 4, name: "Uint32" },
  i: { size: 4, name: "Int32" },
  u: { size: 4, name: "Uint32" },
  d: { size: 8, name: "Float64" },
} as const;

function isFixed(type: string): type is keyof typeof FIXED {
  return type in FIXED;
}

function alignmentOf(type: string): number {
  if (isFixed(type)) return FIXED[type].size;
  if (type === "g" || type === "v") return 1;
  return /^[({]/.test(type) ? 8 : 4;
}

/** The whole types of a signature: `sa(so)` holds `s` and `a(so)`. */
function typesIn(signature: string): string[] {
  const types: string[] = [];
  let type = "";
  let depth = 0;
  for (const code of signature) {
    type += code;
    if (code === "(" || code === "{") depth++;
    if (code === ")" || code === "}") depth--;
    if (depth > 0 || code === "a") continue;
    types.push(type);
    type = "";
  }
  return types;
}

/** Writes little-endian. */
export class Writer {
  readonly bytes: number[] = [];

  align(boundary: number): void {
    while (this.bytes.length % boundary !== 0) this.bytes.push(0);
  }

  write(signature: string, values: readonly Value[]): this {
    for (const [at, type] of typesIn(signature).entries()) this.#value(type, values[at]);
    return this;
  }

  #value(type: string, value: Value): void {
    this.align(alignmentOf(type));
    if (typeof value === "string") this.#text(type, value);
    else if (typeof value === "number") this.#number(type, value, this.bytes.length);
    else if (type === "v") this.write(`g${value[0]}`, value);
    else if (type[0] === "a") this.#array(type.slice(1), value);
    else this.write(type.slice(1, -1), value);
  }

  #number(type: string, value: number, at: number): void {
    if (!isFixed(type)) throw new TypeError(`a number cannot be written as the D-Bus type ${type}`);
    const bytes = new Uint8Array(FIXED[type].size);
    new DataView(bytes.buffer)[`set${FIXED[type].name}`](0, value, true);
    this.bytes.splice(at, bytes.length, ...bytes);
  }

  #text(type: string, text: string): void {
    const bytes = utf8(text);
    this.#value(type === "g" ? "y" : "u", bytes.length);
    for (const byte of bytes) this.bytes.push(byte);
    this.bytes.push(0);
  }

  #array(itemType: string, items: readonly Value[]): void {
    const lengthAt = this.bytes.length;
    this.#value("u", 0);
    this.align(alignmentOf(itemType));
    const start = this.bytes.length;
    for (const item of items) this.#value(itemType, item);
    this.#number("u", this.bytes.length - start, lengthAt);
  }
}

const decoder = new TextDecoder();

/** Reads one message, whose first byte gives its byte order. */
export class Reader {
  #at = 0;
  readonly #view: DataView;
  readonly #isLittleEndian: boolean;

  constructor(readonly message: Uint8Array) {
    this.#view = new DataView(message.buffer, message.byteOffset, message.byteLength);
    this.#isLittleEndian = message[0] === "l".charCodeAt(0);
  }

  align(boundary: number): void {
    this.#at = Math.ceil(this.#at / boundary) * boundary;
  }

  read(signature: string): Value[] {
    return typesIn(signature).map((type) => this.#value(type));
  }

  #value(type: string): Value {
    this.align(alignmentOf(type));
    if (isFixed(type)) return this.#number(type);
    if (type === "s" || type === "o") return this.#text(this.#number("u"));
    if (type === "g") return this.#text(this.#number("y"));
    if (type === "v") return this.#value(this.#text(this.#number("y")));
    if (type[0] === "a") return this.#array(type.slice(1));
    if (/^[({]/.test(type)) return this.read(type.slice(1, -1));
    throw new TypeError(`the D-Bus type ${type} is not one that AT-SPI uses`);
  }

  #number(type: keyof typeof FIXED): number {
    const { size, name } = FIXED[type];
    const value = this.#view[`get${name}`](this.#at, this.#isLittleEndian);
    this.#at += size;
    return value;
  }

  #text(length: number): string {
    const text = decoder.decode(this.message.subarray(this.#at, this.#at + length));
    this.#at += length + 1;
    return text;
  }

  #array(itemType: string): Value[] {
    const length = this.#number("u");
    this.align(alignmentOf(itemType));
    const end = this.#at + length;
    const items: Value[] = [];
    while (this.#at < end) items.push(this.#value(itemType));
    return items;
  }
}
