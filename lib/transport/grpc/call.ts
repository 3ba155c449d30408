/** One gRPC call: JSON text in, JSON text out. */
import { connectivityState, type StatusObject } from "@grpc/grpc-js";
import { Buffer } from "node:buffer";
import { decodeMessage, encodeMessage, type RpcMethod, statusDetails } from "../../contract/protobuf/mod.ts";
import { messageOf, problem } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { limit, overLimit } from "../../core/limits.ts";
import type { TlsSettings } from "../message.ts";
import { GRPC_STATUSES, type GrpcStatus } from "../status.ts";
import { clientFor, discard } from "./channel.ts";
import { callProblem, ownFailure } from "./failure.ts";
import { fromMetadata, toMetadata } from "./metadata.ts";

export interface GrpcCall {
  /** `grpc://host:port` or `grpcs://host[:port]`. */
  target: string;
  method: RpcMethod;
  metadata?: Iterable<readonly [string, string]>;
  message: string;
  tls?: TlsSettings;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Reading a stream stops, as a success, at `max` messages or after `timeoutMs`. */
  stream?: { max?: number; timeoutMs?: number };
}

export interface GrpcReply {
  code: GrpcStatus;
  message: string;
  details: Json[];
  headers: Record<string, string>;
  trailers: Record<string, string>;
  /** The reply, `{"messages": […]}` for a stream, or `{code, message, details}` for a failure. */
  body: string;
}

interface Received {
  frames: Uint8Array[];
  headers: Record<string, string>;
  /** Absent when we ended the call at one of its bounds. */
  status?: StatusObject;
  /** Our deadline had passed, or all but, when the status came. */
  isLate?: boolean;
}

/** A server rounds the deadline that it is told, so it may give up this much before we do. */
const DEADLINE_SLACK_MS = 5;

/** Every kind of call looks the same on the wire, so each is made as a stream that we half-close after one message. */
function exchange(call: GrpcCall, client: ReturnType<typeof clientFor>, request: Uint8Array): Promise<Received> {
  const { max, timeoutMs } = call.method.streams === "neither" ? {} : call.stream ?? {};
  const same = (bytes: Buffer) => bytes;
  const deadline = Date.now() + call.timeoutMs + (timeoutMs ?? 0);
  const stream = client.makeBidiStreamRequest(`/${call.method.name}`, same, same, toMetadata(call.metadata ?? []), {
    deadline,
  });
  const received: Received = { frames: [], headers: {} };
  const { promise, resolve, reject } = Promise.withResolvers<Received>();
  const abort = () => reject(call.signal?.reason);
  // A bound on time is met only by a server that we reached.
  const expire = () => client.getChannel().getConnectivityState(false) === connectivityState.READY && resolve(received);
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
  let bytes = 0;
  call.signal?.addEventListener("abort", abort);
  stream.on("metadata", (metadata) => {
    received.headers = fromMetadata(metadata);
  });
  stream.on("data", (frame: Buffer) => {
    if (received.frames.length === max) return;
    if (received.frames.push(frame) === max) resolve({ ...received });
    bytes += frame.length;
    if (bytes > limit("BODY_BYTES")) {
      reject(overLimit("BODY_BYTES", `the stream of ${call.method.name}`));
    }
    if (received.frames.length > limit("STREAM_MESSAGES")) reject(overLimit("STREAM_MESSAGES", call.method.name));
  });
  stream.on("error", () => {});
  // Messages that came before the status may still be buffered.
  stream.on("status", (status) => {
    while (stream.read() !== null);
    resolve({ ...received, status, isLate: Date.now() >= deadline - DEADLINE_SLACK_MS });
  });
  stream.end(Buffer.from(request));
  return promise.finally(() => {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", abort);
    stream.cancel();
  });
}

function decodeAll({ response, name }: RpcMethod, frames: Uint8Array[]): Json[] {
  try {
    return frames.map((frame) => decodeMessage(response, frame));
  } catch (cause) {
    const message = `the reply of ${name} is not a ${response.fullName.slice(1)}: ${messageOf(cause)}`;
    throw problem("bad-reply", message, {
      cause,
      kind: "runtime",
      advice: "check that the descriptors match the server",
    });
  }
}

/** Throws a `Problem` if the server gave no status, and the signal's reason when it aborts. Any status is a reply. */
export async function callGrpc(call: GrpcCall): Promise<GrpcReply> {
  const { method } = call;
  if (method.streams === "client") {
    throw problem("client-streaming", `${method.name} is client streaming, which aat does not call`);
  }
  call.signal?.throwIfAborted();
  const request = encodeMessage(method.request, call.message);
  const client = clientFor(call.target, call.tls);
  const { frames, headers, status, isLate = false } = await exchange(call, client, request);
  const failure = status && ownFailure(status, { target: call.target, timeoutMs: call.timeoutMs, isLate });
  if (failure) {
    if (["connection-refused", "connection-reset", "tls"].includes(failure.code)) discard(client);
    throw failure;
  }
  const messages = decodeAll(method, frames);
  const trailers = status ? fromMetadata(status.metadata) : {};
  const isStream = method.streams !== "neither";
  if (!status?.code) {
    if (!isStream && messages.length !== 1) {
      throw callProblem("bad-response", `the server sent ${messages.length} messages in reply to a unary call`);
    }
    const body = JSON.stringify(isStream ? { messages } : messages[0]);
    return { code: "OK", message: "", details: [], headers, trailers, body };
  }
  const code = GRPC_STATUSES[status.code] ?? "UNKNOWN";
  const message = status.details;
  const [packed] = status.metadata.get("grpc-status-details-bin");
  const details = packed ? statusDetails(packed as Buffer, method.response.root) : [];
  const body = JSON.stringify({ code, message, ...details.length > 0 && { details }, ...isStream && { messages } });
  return { code, message, details, headers, trailers, body };
}
