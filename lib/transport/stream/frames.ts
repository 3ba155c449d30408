/** WebSocket frames (RFC 6455, section 5), as a client reads and writes them. No extension is spoken. */
import { transportProblem } from "../failure.ts";
import { checkMessageSize, Pieces } from "./pieces.ts";

export const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 } as const;

const FINAL_BIT = 0x80;
const RESERVED_BITS = 0x70;
const OPCODE_BITS = 0x0f;
const MASKED_BIT = 0x80;
const LONGEST_SHORT_PAYLOAD = 125;
/** In place of a length, these say that it follows in two bytes, or in eight. */
const LENGTH_IN_TWO = 126;
const LENGTH_IN_EIGHT = 127;

/** A control frame, or a message with its fragments joined. The payload is good until the next one is read. */
export interface Frame {
  opcode: number;
  payload: Uint8Array;
}

interface Header {
  opcode: number;
  isFinal: boolean;
  /** How much of the payload is still to come. */
  missing: number;
}

export function refuseFrame(what: string): never {
  throw transportProblem("bad-response", `the server broke the WebSocket protocol: it sent ${what}`);
}

function isControl(opcode: number): boolean {
  return opcode >= OPCODES.close;
}

/** Nothing while the header is not whole. */
function parseHeader(bytes: readonly number[]): Header | undefined {
  if (bytes.length < 2) return undefined;
  const [first, second, ...lengthBytes] = bytes;
  const opcode = first & OPCODE_BITS;
  const isFinal = (first & FINAL_BIT) !== 0;
  if (first & RESERVED_BITS) refuseFrame("a frame of an extension that was not agreed");
  if (second & MASKED_BIT) refuseFrame("a masked frame");
  if (!Object.values<number>(OPCODES).includes(opcode)) refuseFrame(`a frame with the unknown opcode ${opcode}`);
  if (isControl(opcode) && (!isFinal || second > LONGEST_SHORT_PAYLOAD)) refuseFrame("a split or long control frame");
  if (second <= LONGEST_SHORT_PAYLOAD) return { opcode, isFinal, missing: second };
  if (lengthBytes.length < (second === LENGTH_IN_TWO ? 2 : 8)) return undefined;
  return { opcode, isFinal, missing: lengthBytes.reduce((length, byte) => length * 256 + byte) };
}

export class FrameReader {
  #headerBytes: number[] = [];
  #header?: Header;
  #message = new Pieces();
  /** The opcode of the message whose fragments are being gathered. */
  #messageOpcode?: number;
  /** A control frame may come between two fragments. */
  #control = new Pieces();

  /** The frames that this chunk completes. */
  *read(chunk: Uint8Array): Generator<Frame> {
    let at = 0;
    while (at < chunk.length) {
      this.#header ??= this.#readHeaderByte(chunk[at++]);
      const header = this.#header;
      if (!header) continue;
      const pieces = isControl(header.opcode) ? this.#control : this.#message;
      const piece = chunk.subarray(at, at + header.missing);
      pieces.add(piece);
      at += piece.length;
      header.missing -= piece.length;
      if (header.missing > 0) return;
      this.#header = undefined;
      if (isControl(header.opcode)) yield { opcode: header.opcode, payload: pieces.take() };
      else if (header.isFinal) yield this.#takeMessage(header);
    }
  }

  #readHeaderByte(byte: number): Header | undefined {
    this.#headerBytes.push(byte);
    const header = parseHeader(this.#headerBytes);
    if (!header) return undefined;
    this.#headerBytes = [];
    if (isControl(header.opcode)) return header;
    const continues = header.opcode === OPCODES.continuation;
    if (continues !== (this.#messageOpcode !== undefined)) refuseFrame("the fragments of a message out of order");
    this.#messageOpcode ??= header.opcode;
    checkMessageSize(this.#message.size + header.missing);
    return { ...header, opcode: this.#messageOpcode };
  }

  #takeMessage({ opcode }: Header): Frame {
    this.#messageOpcode = undefined;
    return { opcode, payload: this.#message.take() };
  }
}

function lengthBytesOf(length: number): number[] {
  if (length <= LONGEST_SHORT_PAYLOAD) return [MASKED_BIT | length];
  const eight = new Uint8Array(8);
  new DataView(eight.buffer).setBigUint64(0, BigInt(length));
  return length <= 0xffff ? [MASKED_BIT | LENGTH_IN_TWO, ...eight.slice(6)] : [MASKED_BIT | LENGTH_IN_EIGHT, ...eight];
}

/** One whole frame, masked as a client's must be. */
export function encodeFrame({ opcode, payload }: Frame): Uint8Array {
  const mask = crypto.getRandomValues(new Uint8Array(4));
  const header = [FINAL_BIT | opcode, ...lengthBytesOf(payload.length), ...mask];
  const frame = new Uint8Array(header.length + payload.length);
  frame.set(header);
  frame.set(payload.map((byte, at) => byte ^ mask[at % 4]), header.length);
  return frame;
}
