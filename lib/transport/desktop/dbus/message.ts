/** The two kinds of D-Bus message that a client needs: its calls, and their replies. */
import { Reader, type Value, Writer } from "./wire.ts";

/** The connection that holds an object, and the object's path. */
export type Address = [holder: string, path: string];

export interface Call {
  to: Address;
  /** With its interface, such as `org.a11y.atspi.Accessible.GetState`. */
  method: string;
  signature?: string;
  values?: Value[];
}

export interface Reply {
  /** The serial number of the call. */
  serial: number;
  /** The error's name, if the call failed. */
  error?: string;
  values: Value[];
}

const METHOD_CALL = 1;
const PROTOCOL_VERSION = 1;
const FIELDS = { path: 1, interface: 2, member: 3, error: 4, replySerial: 5, destination: 6, signature: 8 };
/** Byte order, kind, flags, version, length of the body, serial number, and the fields. */
const HEADER = "yyyyuua(yv)";
/** The header up to and with the length of its fields. */
const FIXED_BYTES = 16;

export function encodeCall({ to, method, signature = "", values = [] }: Call, serial: number): Uint8Array {
  const [holder, path] = to;
  const dot = method.lastIndexOf(".");
  const body = new Writer().write(signature, values).bytes;
  const fields: Value[] = [
    [FIELDS.path, ["o", path]],
    [FIELDS.interface, ["s", method.slice(0, dot)]],
    [FIELDS.member, ["s", method.slice(dot + 1)]],
    [FIELDS.destination, ["s", holder]],
    [FIELDS.signature, ["g", signature]],
  ];
  const header = new Writer();
  header.write(HEADER, ["l".charCodeAt(0), METHOD_CALL, 0, PROTOCOL_VERSION, body.length, serial, fields]);
  header.align(8);
  return Uint8Array.from(header.bytes.concat(body));
}

/** The length of the message at the start of `bytes`, once all of it has come. */
export function wholeMessageLength(bytes: Uint8Array): number | undefined {
  if (bytes.length < FIXED_BYTES) return undefined;
  const [, bodyLength, , fieldsLength] = new Reader(bytes).read("uuuu").map(Number);
  const length = FIXED_BYTES + Math.ceil(fieldsLength / 8) * 8 + bodyLength;
  return length <= bytes.length ? length : undefined;
}

/** Gives nothing for a signal, or for a call to us. */
export function decodeReply(message: Uint8Array): Reply | undefined {
  const reader = new Reader(message);
  const fields = new Map(reader.read(HEADER).at(-1) as [number, Value][]);
  if (!fields.has(FIELDS.replySerial)) return undefined;
  reader.align(8);
  return {
    serial: Number(fields.get(FIELDS.replySerial)),
    error: fields.get(FIELDS.error)?.toString(),
    values: fields.has(FIELDS.signature) ? reader.read(String(fields.get(FIELDS.signature))) : [],
  };
}
