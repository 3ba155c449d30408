/** Cuts a byte stream into messages: one a line, or each under a `Content-Length` header, as MCP and DAP send them. */
import { limit, overLimit } from "../core/limits.ts";
import { utf8 } from "../core/text.ts";

export type Framing = "line" | "header";

/** A message, or why one could not be read. Reading goes on after a fault. */
export type Framed = { framing: Framing } & ({ text: string; fault?: undefined } | { fault: string });

const LINE_FEED = 10;
const DECODER = new TextDecoder();

class Bytes {
  #rest: Uint8Array = new Uint8Array();

  constructor(readonly reader: ReadableStreamDefaultReader<Uint8Array>) {}

  /** Text up to where `end` finds an end in a chunk. Null if it is too long to keep, undefined at the stream's end. */
  async #take(end: (chunk: Uint8Array, taken: number) => number): Promise<string | null | undefined> {
    const pieces: Uint8Array[] = [];
    let size = 0;
    for (let at = -1; at < 0;) {
      at = end(this.#rest, size);
      const piece = at < 0 ? this.#rest : this.#rest.subarray(0, at);
      size += piece.length;
      if (size <= limit("MESSAGE_BYTES")) pieces.push(piece);
      const next = at < 0 ? (await this.reader.read()).value : this.#rest.subarray(at);
      this.#rest = next ?? new Uint8Array();
      if (!next && size === 0) return undefined;
      if (!next) break;
    }
    if (size > limit("MESSAGE_BYTES")) return null;
    return pieces.map((piece) => DECODER.decode(piece, { stream: true })).join("") + DECODER.decode();
  }

  line(): Promise<string | null | undefined> {
    return this.#take((chunk) => chunk.indexOf(LINE_FEED) + 1 || -1);
  }

  exactly(count: number): Promise<string | null | undefined> {
    return this.#take((chunk, taken) => (count - taken <= chunk.length ? count - taken : -1));
  }
}

/** The framing is told apart message by message. */
export async function* readMessages(reader: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<Framed> {
  const bytes = new Bytes(reader);
  const framed = (framing: Framing, text: string | null): Framed =>
    text === null ? { framing, fault: overLimit("MESSAGE_BYTES", "the message").message } : { framing, text };
  for (let line; (line = await bytes.line()) !== undefined;) {
    if (line === null || !/^content-(?:length|type):/i.test(line)) {
      if (line?.trim() !== "") yield framed("line", line);
      continue;
    }
    let length: string | undefined;
    for (; line?.trim(); line = await bytes.line()) length ??= /^content-length:\s*(\d{1,15})\s*$/i.exec(line)?.[1];
    if (length === undefined) yield { framing: "header", fault: "the header has no valid Content-Length" };
    else {
      const text = await bytes.exactly(Number(length));
      yield framed("header", text === undefined ? "" : text);
    }
  }
}

export function frame(message: object, framing: Framing): string {
  const text = JSON.stringify(message);
  return framing === "line" ? `${text}\n` : `Content-Length: ${utf8(text).length}\r\n\r\n${text}`;
}

/** A connection to one client, such as standard input and output. */
export interface Channel {
  input: ReadableStream<Uint8Array>;
  write(text: string): void;
  /** Ends the conversation, as the end of the input does. */
  signal: AbortSignal;
}

/** The messages of a channel, until its input ends or its signal aborts. */
export async function* messagesOf({ input, signal }: Channel): AsyncGenerator<Framed> {
  const reader = input.getReader();
  const stop = (): void => void reader.cancel().catch(() => {});
  signal.addEventListener("abort", stop, { once: true });
  try {
    if (!signal.aborted) yield* readMessages(reader);
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
