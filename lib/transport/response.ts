/** Reads what `fetch` returned into a response of ours, never holding more body than the limit allows. */
import type { Problem } from "../core/diagnostic.ts";
import { bareObject } from "../core/json.ts";
import { limit, overLimit } from "../core/limits.ts";
import { Body } from "./body.ts";
import { declaredCharset } from "./charset.ts";
import { transportProblem } from "./failure.ts";
import type { HeaderMap, Response, SendOptions } from "./message.ts";
import { fromWire } from "./sendable.ts";
import type { WireResponse } from "./wire.ts";

const SPELLINGS = new Map<string, string>();
const MOST_SPELLINGS = 500;

/** `fetch` lower-cases names; archives spell them `Content-Type`. */
export function headersOf(answer: globalThis.Response): HeaderMap {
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
    size = needed;
    if (size > most) break;
  }
  return new Uint8Array(bytes.buffer.transfer(size));
}

function tooLarge({ maxBodyBytes }: SendOptions): Problem {
  const message = maxBodyBytes === undefined
    ? overLimit("BODY_BYTES", "the response").message
    : `the response is over the limit of ${maxBodyBytes} bytes`;
  return transportProblem("response-too-large", message);
}

export async function readResponse({ head, isDecompressed }: WireResponse, options: SendOptions): Promise<Response> {
  const response: Response = { status: head.status, headers: headersOf(head) };
  const { "Content-Length": length, "Content-Encoding": codings, "Transfer-Encoding": chunked } = response.headers;
  const { truncateAt, maxBodyBytes: most = limit("BODY_BYTES") } = options;
  // A range of a compressed body cannot be decompressed, and neither can a body that we have cut.
  const isCompressed = codings !== undefined && !isDecompressed && head.status !== 206;
  const wanted = isCompressed ? most : truncateAt ?? most;
  const isBounded = codings === undefined && chunked === undefined && Number(length) <= wanted;
  let bytes = isBounded || !head.body ? await head.bytes() : await readUpTo(head.body, wanted);
  if (isCompressed && bytes.length > 0) {
    const { decompress } = await import("./compression.ts");
    const plain = bytes.length > most ? undefined : decompress(bytes, codings, most);
    if (!plain) throw tooLarge(options);
    bytes = plain;
  }
  if (truncateAt === undefined && bytes.length > most) throw tooLarge(options);
  if (truncateAt !== undefined && bytes.length > truncateAt) {
    bytes = bytes.subarray(0, truncateAt);
    response.truncated = true;
  }
  if (bytes.length > 0) {
    response.body = new Body(bytes, bytes.length, declaredCharset(response.headers["Content-Type"], bytes));
  }
  return response;
}
