/** One gRPC call on the wire. Every kind of call looks the same there, so each is made as a stream in both directions. */
import { connectivityState, type StatusObject } from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import { decodeMessage, type RpcMethod, statusDetails } from "../../contract/protobuf/mod.ts";
import { messageOf, type Problem, problem } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import type { TlsSettings } from "../message.ts";
import { GRPC_STATUSES, type GrpcStatus } from "../status.ts";
import { clientFor, discard } from "./channel.ts";
import { ownFailure } from "./failure.ts";
import { fromMetadata, toMetadata } from "./metadata.ts";

export interface CallStart {
  /** `grpc://host:port` or `grpcs://host[:port]`. */
  target: string;
  method: RpcMethod;
  metadata?: Iterable<readonly [string, string]>;
  tls?: TlsSettings;
  timeoutMs: number;
}

/** The status that the server sent. */
export interface CallEnd {
  code: GrpcStatus;
  message: string;
  details: Json[];
  trailers: Record<string, string>;
}

/** A call has one `onEnd` or one `onFailure`, after its frames, unless it is cancelled. */
export interface CallListener {
  onHeaders(headers: Record<string, string>): void;
  onFrame(frame: Uint8Array): void;
  onEnd(end: CallEnd): void;
  /** The server gave no status. */
  onFailure(failure: Problem): void;
}

export interface Duplex {
  /** Resolves once the frame has left, or the call is over. */
  write(frame: Uint8Array): Promise<void>;
  halfClose(): void;
  /** Reads no frames until `resumed` resolves. */
  pauseUntil(resumed: Promise<void>): void;
  cancel(): void;
  isConnected(): boolean;
  untilConnected(): Promise<void>;
}

/** A server rounds the deadline that it is told, so it may give up this much before we do. */
const DEADLINE_SLACK_MS = 5;

function endOf({ code, details, metadata }: StatusObject, method: RpcMethod): CallEnd {
  const trailers = fromMetadata(metadata);
  if (code === 0) return { code: "OK", message: "", details: [], trailers };
  const [packed] = metadata.get("grpc-status-details-bin");
  const unpacked = packed ? statusDetails(packed as Buffer, method.response.root) : [];
  return { code: GRPC_STATUSES[code] ?? "UNKNOWN", message: details, details: unpacked, trailers };
}

/** `deadline` is in milliseconds since 1970, or `Infinity`. */
export function startCall(call: CallStart, deadline: number, listener: CallListener): Duplex {
  const { target, method, timeoutMs } = call;
  const client = clientFor(target, call.tls);
  const same = (bytes: Buffer) => bytes;
  const metadata = toMetadata(call.metadata ?? []);
  const stream = client.makeBidiStreamRequest(`/${method.name}`, same, same, metadata, { deadline });
  const over = Promise.withResolvers<void>();
  let isCancelled = false;
  stream.on("metadata", (headers) => listener.onHeaders(fromMetadata(headers)));
  stream.on("data", listener.onFrame);
  stream.on("error", () => {});
  stream.on("status", (status: StatusObject) => {
    over.resolve();
    if (isCancelled) return;
    // Messages that came before the status may still be buffered.
    while (stream.read() !== null);
    const failure = ownFailure(status, { target, timeoutMs, isLate: Date.now() >= deadline - DEADLINE_SLACK_MS });
    if (!failure) return listener.onEnd(endOf(status, method));
    // grpc-js is still winding the call up, so the client is closed only once this event is over.
    if (["connection-refused", "connection-reset", "tls"].includes(failure.code)) queueMicrotask(() => discard(client));
    listener.onFailure(failure);
  });
  return {
    write: (frame) => Promise.race([new Promise<void>((done) => stream.write(Buffer.from(frame), done)), over.promise]),
    halfClose: () => stream.end(),
    pauseUntil(resumed) {
      stream.pause();
      resumed.then(() => stream.resume());
    },
    cancel() {
      isCancelled = true;
      stream.cancel();
    },
    isConnected: () => client.getChannel().getConnectivityState(false) === connectivityState.READY,
    untilConnected: () => new Promise((resolve) => client.waitForReady(Infinity, (error) => error || resolve())),
  };
}

export function decodeReply({ response, name }: RpcMethod, frame: Uint8Array): Json {
  try {
    return decodeMessage(response, frame);
  } catch (cause) {
    const message = `the reply of ${name} is not a ${response.fullName.slice(1)}: ${messageOf(cause)}`;
    throw problem("bad-reply", message, {
      cause,
      kind: "runtime",
      advice: "check that the descriptors match the server",
    });
  }
}
