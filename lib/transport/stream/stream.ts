/** An open stream, in one form for server-sent events, NDJSON, WebSocket and gRPC. */
import type { JsonObject } from "../../core/json.ts";
import { Body } from "../body.ts";
import type { HeaderMap, Response, SendContext } from "../message.ts";

export interface StreamMessage {
  /** The name of a server-sent event. `binary` for a binary WebSocket message, and `message` for any other. */
  type: string;
  /** For a server-sent event: the last id that the stream gave. */
  id?: string;
  /** Absent for a binary message. A gRPC message is JSON text. */
  text?: string;
  /** The bytes of a binary message. */
  base64?: string;
}

export interface StreamEnd {
  /** The close code of a WebSocket, or the status name of a gRPC call. */
  code?: number | string;
  reason?: string;
  /** The server's code says that something went wrong. */
  isFailure?: boolean;
  trailers?: HeaderMap;
  /** Why the stream broke, if the server did not end it. */
  error?: string;
  errorCode?: string;
}

/** What a reader gets next. */
export type Arrival =
  | { kind: "message"; message: StreamMessage }
  | { kind: "end"; end: StreamEnd }
  | { kind: "timeout" };

export interface Stream {
  /** `deadline` is a time of `performance.now()`. Rejects only if the signal aborts. */
  next(deadline: number, signal: AbortSignal): Promise<Arrival>;
  /** Throws a `Problem` if the message cannot be sent. */
  send(text: string, context: SendContext): Promise<void>;
  /** Tells the server that we have no more to say. What it has sent can still be read. */
  finish(): void;
  /** Lets go of the connection. It never throws, and may be called twice. */
  close(): Promise<void>;
}

/** The answer to a request for a stream. It has no stream if the server refused, or sent something else. */
export interface Opening {
  response: Response;
  stream?: Stream;
}

export function contentOf({ text = "", base64 }: StreamMessage): Body {
  return new Body(base64 === undefined ? text : Uint8Array.fromBase64(base64));
}

/** A message as plans read it. It has `data` only if it is JSON, so that reading that of any other is an error. */
export function messageValue(message: StreamMessage): JsonObject {
  const { type, id = null, base64 } = message;
  const content = contentOf(message);
  const value: JsonObject = { type, id };
  if (content.isText) value.text = content.text;
  if (content.isText && content.shallowJson !== undefined) value.data = content.shallowJson;
  if (base64 !== undefined) value.base64 = base64;
  return value;
}

/** How much a message counts against the STREAM_BYTES limit. */
export function sizeOf({ type, id = "", text = "", base64 = "" }: StreamMessage): number {
  return type.length + id.length + text.length + base64.length;
}

/** Such as `ended with 1008 (no such room)`. */
export function describeEnd({ code, reason, error }: StreamEnd): string {
  if (error !== undefined) return `broke (${error})`;
  return `ended${code === undefined ? "" : ` with ${code}`}${reason ? ` (${reason})` : ""}`;
}
