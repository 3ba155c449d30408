/** A gRPC call that stays open: a server's stream, a client's, or both. */
import { encodeMessage, type RpcMethod } from "../../contract/protobuf/mod.ts";
import { Problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { transportProblem } from "../failure.ts";
import { replyOf } from "../grpc/call.ts";
import { type CallEnd, decodeReply, type Duplex, startCall } from "../grpc/duplex.ts";
import { callProblem } from "../grpc/failure.ts";
import { asTransportProblem, callOf, responseOf } from "../grpc/send.ts";
import type { HeaderMap, Request, Response, SendContext } from "../message.ts";
import { Inbox } from "./inbox.ts";
import { checkMessageSize } from "./pieces.ts";
import type { Arrival, Opening, Stream } from "./stream.ts";
import { finishesWithin, untilWritten } from "./waits.ts";

/**
 * A server need not answer before it has a message to send, so silence on a working connection means that the stream
 * is open. It gets this long to refuse the call, and longer if the step expects it to.
 */
const SILENCE_MS = 200;
const SILENCE_BEFORE_REFUSAL_MS = 5000;

export interface GrpcOpening {
  method: RpcMethod;
  /** The request has a message of its own. A client's stream need not start with one. */
  hasMessage: boolean;
  expectsRefusal: boolean;
}

class GrpcStream implements Stream {
  readonly duplex: Duplex;
  /** Settles with the first that is heard: the server's headers, its status, or our own failure. */
  readonly answer = Promise.withResolvers<{ headers: HeaderMap; end?: CallEnd }>();
  #inbox = new Inbox();
  #isFinished = false;

  constructor(readonly method: RpcMethod, request: Request, context: SendContext) {
    this.duplex = startCall(callOf(method, request, context), Infinity, {
      onHeaders: (headers) => this.answer.resolve({ headers }),
      onFrame: (frame) => this.#receive(frame),
      onEnd: (end) => {
        const { code, message, trailers } = end;
        this.#inbox.end({ code, reason: message || undefined, isFailure: code !== "OK" || undefined, trailers });
        this.answer.resolve({ headers: {}, end });
      },
      onFailure: (failure) => {
        this.#inbox.break(failure);
        this.answer.reject(failure);
      },
    });
  }

  next(deadline: number, signal: AbortSignal): Promise<Arrival> {
    return this.#inbox.next(deadline, signal);
  }

  async send(text: string, context: SendContext): Promise<void> {
    const { name, streams, request } = this.method;
    if (streams === "server") throw transportProblem("unsendable", `${name} takes one message, which connect sends`);
    if (this.#isFinished) throw transportProblem("unsendable", "nothing can be sent after close");
    this.#inbox.requireOpen();
    await untilWritten(this.duplex.write(encodeMessage(request, text)), context);
  }

  finish(): void {
    if (!this.#isFinished) this.duplex.halfClose();
    this.#isFinished = true;
  }

  close(): Promise<void> {
    this.#inbox.end({});
    this.duplex.cancel();
    return Promise.resolve();
  }

  #receive(frame: Uint8Array): void {
    try {
      checkMessageSize(frame.length);
      this.#inbox.add({ type: "message", text: JSON.stringify(decodeReply(this.method, frame)) });
      if (this.#inbox.isFull) this.duplex.pauseUntil(this.#inbox.untilRoom());
    } catch (thrown) {
      if (!(thrown instanceof Problem)) throw thrown;
      this.#inbox.break(thrown);
      this.duplex.cancel();
    }
  }
}

async function responseTo(
  stream: GrpcStream,
  grpc: GrpcOpening,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Response> {
  const { answer, duplex } = stream;
  const isReached = await finishesWithin(Promise.race([answer.promise, duplex.untilConnected()]), timeoutMs, signal);
  if (!isReached) throw callProblem("timeout", `no connection within aat's ${formatDuration(timeoutMs)} timeout`);
  const silenceMs = Math.min(timeoutMs, grpc.expectsRefusal ? SILENCE_BEFORE_REFUSAL_MS : SILENCE_MS);
  const hasAnswered = await finishesWithin(answer.promise, silenceMs, signal);
  const { headers, end } = hasAnswered ? await answer.promise : { headers: {}, end: undefined };
  const open: Response = { status: 200, headers, stream: "grpc" };
  return end && end.code !== "OK" ? responseOf(replyOf(grpc.method, headers, [], end)) : open;
}

export async function openGrpcStream(request: Request, context: SendContext, grpc: GrpcOpening): Promise<Opening> {
  const { method, hasMessage } = grpc;
  if (method.streams === "neither") {
    throw transportProblem("unsendable", `${method.name} has no stream, so call it without connect`);
  }
  let stream: GrpcStream | undefined;
  try {
    const { message, timeoutMs } = callOf(method, request, context);
    const first = hasMessage || method.streams === "server" ? encodeMessage(method.request, message) : undefined;
    stream = new GrpcStream(method, request, context);
    if (first) stream.duplex.write(first);
    if (method.streams === "server") stream.finish();
    const response = await responseTo(stream, grpc, timeoutMs, context.signal);
    return { response, stream: response.stream && stream };
  } catch (thrown) {
    await stream?.close();
    throw context.signal.aborted ? thrown : asTransportProblem(thrown);
  }
}
