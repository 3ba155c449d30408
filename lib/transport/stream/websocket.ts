/** A WebSocket. Its handshake is an HTTP exchange like any other, with redirects, cookies and a deadline. */
import type { Socket } from "node:net";
import { Problem } from "../../core/diagnostic.ts";
import { utf8 } from "../../core/text.ts";
import { asHttpUrl } from "../../request/url.ts";
import { describeFetchError, transportProblem } from "../failure.ts";
import { exchangeHttp } from "../http.ts";
import type { Request, SendContext } from "../message.ts";
import { headersOf, readResponse } from "../response.ts";
import { encodeFrame, type Frame, FrameReader, OPCODES, refuseFrame } from "./frames.ts";
import { shakeHands } from "./handshake.ts";
import { Inbox } from "./inbox.ts";
import type { Arrival, Opening, Stream, StreamEnd } from "./stream.ts";
import { finishesWithin, untilWritten } from "./waits.ts";

const NORMAL_CLOSURE = 1000;
/** Stands for the code of a close frame that has none. */
const NO_CODE = 1005;
/** How long a server gets to answer our close frame. */
const FAREWELL_MS = 250;

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function textOf(payload: Uint8Array): string {
  try {
    return STRICT_UTF8.decode(payload);
  } catch {
    return refuseFrame("text that is not UTF-8");
  }
}

function endOf(payload: Uint8Array): StreamEnd {
  if (payload.length === 1) refuseFrame("half a close code");
  const code = payload.length === 0 ? NO_CODE : payload[0] * 256 + payload[1];
  const isFailure = code !== NORMAL_CLOSURE && code !== NO_CODE;
  return { code, reason: textOf(payload.subarray(2)) || undefined, isFailure: isFailure || undefined };
}

class WebSocketStream implements Stream {
  #inbox = new Inbox();
  #reading: Promise<void>;
  #closeFrameWritten?: Promise<void>;

  constructor(readonly socket: Socket, readonly request: Request) {
    this.#reading = this.#fillInbox();
  }

  next(deadline: number, signal: AbortSignal): Promise<Arrival> {
    return this.#inbox.next(deadline, signal);
  }

  async send(text: string, context: SendContext): Promise<void> {
    if (this.#closeFrameWritten && !this.#inbox.hasEnded) {
      throw transportProblem("unsendable", "nothing can be sent after close");
    }
    this.#inbox.requireOpen();
    await untilWritten(this.#write({ opcode: OPCODES.text, payload: utf8(text) }), context);
  }

  finish(): void {
    const payload = Uint8Array.of(NORMAL_CLOSURE >> 8, NORMAL_CLOSURE & 0xff);
    // If the connection is gone, the reader says so.
    this.#closeFrameWritten ??= this.#write({ opcode: OPCODES.close, payload }).catch(() => {});
  }

  async close(): Promise<void> {
    this.#inbox.end({});
    this.finish();
    await finishesWithin(this.#reading, FAREWELL_MS);
    this.socket.destroy();
  }

  #write(frame: Frame): Promise<void> {
    return new Promise((resolve, reject) => {
      this.socket.write(encodeFrame(frame), (error) => {
        if (error) reject(describeFetchError(error, this.request, undefined, "writing to the stream"));
        else resolve();
      });
    });
  }

  async #fillInbox(): Promise<void> {
    const inbox = this.#inbox;
    const frames = new FrameReader();
    try {
      for await (const chunk of this.socket) {
        for (const { opcode, payload } of frames.read(chunk)) {
          if (opcode === OPCODES.text) inbox.add({ type: "message", text: textOf(payload) });
          if (opcode === OPCODES.binary) inbox.add({ type: "binary", base64: payload.toBase64() });
          if (opcode === OPCODES.ping) await this.#answerPing(payload);
          if (opcode === OPCODES.close) return await this.#answerClose(payload);
        }
        await inbox.untilRoom();
      }
      throw transportProblem("connection-reset", "the server dropped the connection without closing the WebSocket");
    } catch (thrown) {
      const isOurs = thrown instanceof Problem;
      inbox.break(isOurs ? thrown : describeFetchError(thrown, this.request, undefined, "reading the stream"));
    }
  }

  /** Waiting for the pong to leave keeps a flood of pings from filling memory. */
  async #answerPing(payload: Uint8Array): Promise<void> {
    if (this.#closeFrameWritten) return;
    // A server may have hung up just after its last messages, which are still to be read.
    await this.#write({ opcode: OPCODES.pong, payload }).catch(() => {});
  }

  async #answerClose(payload: Uint8Array): Promise<void> {
    this.#inbox.end(endOf(payload));
    this.finish();
    await this.#closeFrameWritten;
  }
}

export async function openWebSocket(written: Request, context: SendContext): Promise<Opening> {
  if (written.method.toUpperCase() !== "GET" || written.body?.size) {
    throw transportProblem("unsendable", "a WebSocket opens with a GET that has no body; send messages with via");
  }
  const request = { ...written, url: asHttpUrl(written.url) };
  let stream: Stream | undefined;
  const response = await exchangeHttp(request, context, {
    transmit: shakeHands,
    async read(answer, options) {
      if (!answer.socket) return await readResponse(answer, options);
      stream = new WebSocketStream(answer.socket, request);
      return { status: answer.head.status, headers: headersOf(answer.head), stream: "websocket" };
    },
  });
  return { response, stream };
}
