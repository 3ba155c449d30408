/** One gRPC call from start to end: JSON text in, JSON text out. */
import { encodeMessage, repliesWithStream, type RpcMethod } from "../../contract/protobuf/mod.ts";
import { limit, overLimit } from "../../core/limits.ts";
import { type CallEnd, type CallStart, decodeReply, startCall } from "./duplex.ts";
import { callProblem } from "./failure.ts";

export interface GrpcCall extends CallStart {
  message: string;
  signal?: AbortSignal;
  /** Reading a stream stops, as a success, at `max` messages or after `timeoutMs`. */
  stream?: { max?: number; timeoutMs?: number };
}

export interface GrpcReply extends CallEnd {
  headers: Record<string, string>;
  /** The reply, `{"messages": […]}` for a stream, or `{code, message, details}` for a failure. */
  body: string;
}

/** How a call counts that we ended at one of its bounds. */
const STOPPED: CallEnd = { code: "OK", message: "", details: [], trailers: {} };

export function replyOf(
  method: RpcMethod,
  headers: Record<string, string>,
  frames: Uint8Array[],
  end: CallEnd,
): GrpcReply {
  const { code, message, details } = end;
  const messages = frames.map((frame) => decodeReply(method, frame));
  const isStream = repliesWithStream(method);
  if (code !== "OK") {
    const body = JSON.stringify({ code, message, ...details.length > 0 && { details }, ...isStream && { messages } });
    return { ...end, headers, body };
  }
  if (!isStream && messages.length !== 1) {
    throw callProblem("bad-response", `the server sent ${messages.length} messages in reply to a unary call`);
  }
  return { ...end, headers, body: JSON.stringify(isStream ? { messages } : messages[0]) };
}

/**
 * Sends one message and half-closes. Throws a `Problem` if the server gave no status, and the signal's reason when it
 * aborts. Any status is a reply.
 */
export async function callGrpc(call: GrpcCall): Promise<GrpcReply> {
  const { method, signal } = call;
  signal?.throwIfAborted();
  const request = encodeMessage(method.request, call.message);
  const { max, timeoutMs } = repliesWithStream(method) ? call.stream ?? {} : {};
  const ending = Promise.withResolvers<CallEnd>();
  const frames: Uint8Array[] = [];
  let headers: Record<string, string> = {};
  let bytes = 0;
  const duplex = startCall(call, Date.now() + call.timeoutMs + (timeoutMs ?? 0), {
    onHeaders(received) {
      headers = received;
    },
    onFrame(frame) {
      if (frames.length === max) return;
      frames.push(frame);
      bytes += frame.length;
      if (frames.length === max) ending.resolve(STOPPED);
      if (bytes > limit("BODY_BYTES")) ending.reject(overLimit("BODY_BYTES", `the stream of ${method.name}`));
      if (frames.length > limit("STREAM_MESSAGES")) ending.reject(overLimit("STREAM_MESSAGES", method.name));
    },
    onEnd: ending.resolve,
    onFailure: ending.reject,
  });
  const abort = () => ending.reject(signal?.reason);
  // A bound on time is met only by a server that we reached.
  const expire = () => duplex.isConnected() && ending.resolve(STOPPED);
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
  signal?.addEventListener("abort", abort);
  duplex.write(request);
  duplex.halfClose();
  try {
    const end = await ending.promise;
    return replyOf(method, headers, frames, end);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    duplex.cancel();
  }
}
