/** Reads what `fetch` returned into a response of ours, never holding more body than the limit allows. */
import { bareObject } from "../core/json.ts";
import { limit, overLimit } from "../core/limits.ts";
import { Body } from "./body.ts";
import { transportProblem } from "./failure.ts";
import type { HeaderMap, Response, SendOptions } from "./message.ts";
import { fromWire } from "./sendable.ts";

const SPELLINGS = new Map<string, string>();
const MOST_SPELLINGS = 500;

/** `fetch` lower-cases names; archives spell them `Content-Type`. */
function headersOf(answer: globalThis.Response): HeaderMap {
  const headers: HeaderMap = bareObject();
  answer.headers.forEach((value, lower) => {
    let name = SPELLINGS.get(lower);
    if (name === undefined) {
      name = lower.replace(/(?:^|-)[a-z]/g, (start) => start.toUpperCase());
      if (SPELLINGS.size < MOST_SPELLINGS) SPELLINGS.set(lower, name);
    }
    headers[name] = name in headers ? `${headers[name]}, ${fromWire(value)}` : fromWire(value);
  });
  return headers;
}

/** Reads to the end, or stops once more than `most` bytes have come. */
async function readUpTo(stream: ReadableStream<Uint8Array>, most: number): Promise<Uint8Array<ArrayBuffer>> {
  let bytes = new Uint8Array(4096);
  let size = 0;
  // Chunks are copied at once: a small one can sit in a large buffer, which keeping it would keep too.
  for await (const chunk of stream) {
    const needed = size + chunk.length;
    if (needed > bytes.length) {
      bytes = new Uint8Array(bytes.buffer.transfer(Math.max(needed, Math.min(2 * size, most))));
    }
    bytes.set(chunk, size);
    if ((size = needed) > most) break;
  }
  return new Uint8Array(bytes.buffer.transfer(size));
}

export async function readResponse(answer: globalThis.Response, options: SendOptions): Promise<Response> {
  const response: Response = { status: answer.status, headers: headersOf(answer) };
  const most = options.truncateAt ?? options.maxBodyBytes ?? limit("BODY_BYTES");
  const { "Content-Length": length, "Content-Encoding": encoding, "Transfer-Encoding": chunked } = response.headers;
  const isBounded = encoding === undefined && chunked === undefined && Number(length) <= most;
  let bytes = isBounded || !answer.body ? await answer.bytes() : await readUpTo(answer.body, most);
  if (bytes.length > most) {
    if (options.truncateAt === undefined) {
      const message = options.maxBodyBytes === undefined
        ? overLimit("BODY_BYTES", "the response").message
        : `the response is over the limit of ${most} bytes`;
      throw transportProblem("response-too-large", message);
    }
    bytes = bytes.subarray(0, most);
    response.truncated = true;
  }
  if (bytes.length > 0) response.body = new Body(bytes);
  return response;
}
