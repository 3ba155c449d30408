/** Server-sent events and NDJSON: a response whose body is read message by message. */
import { Problem } from "../../core/diagnostic.ts";
import { describeFetchError, transportProblem } from "../failure.ts";
import { exchangeHttp } from "../http.ts";
import { mergeHeaders, type Request, type SendContext } from "../message.ts";
import { headersOf, readResponse } from "../response.ts";
import { transmit } from "../wire.ts";
import { Inbox } from "./inbox.ts";
import { EventParser, NdjsonParser, type Parser } from "./parsers.ts";
import type { Opening, Stream } from "./stream.ts";

const ACCEPT = "text/event-stream, application/x-ndjson;q=0.9, */*;q=0.8";

const PARSERS = { sse: EventParser, ndjson: NdjsonParser };

/** Servers give lines of JSON many labels, and some give none. A page of HTML is no stream. */
function formatOf({ status, headers }: Response): keyof typeof PARSERS | undefined {
  if (status >= 300 || status === 204) return undefined;
  const type = headers.get("Content-Type")?.split(";")[0].trim().toLowerCase() ?? "";
  if (type === "text/event-stream") return "sse";
  return type.includes("json") || ["", "text/plain", "application/octet-stream"].includes(type) ? "ndjson" : undefined;
}

function streamOf(body: ReadableStream<Uint8Array>, parser: Parser, request: Request): Stream {
  const inbox = new Inbox();
  const reader = body.getReader();

  async function close(): Promise<void> {
    inbox.end({});
    // Cancelling a body that has broken rejects with the error that the inbox already has.
    await reader.cancel().catch(() => {});
  }

  async function fillInbox(): Promise<void> {
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        for (const message of parser.read(read.value)) inbox.add(message);
        await inbox.untilRoom();
      }
      for (const message of parser.finish()) inbox.add(message);
    } catch (thrown) {
      inbox.break(
        thrown instanceof Problem ? thrown : describeFetchError(thrown, request, undefined, "reading the stream"),
      );
    }
    await close();
  }

  fillInbox();
  return {
    next: (deadline, signal) => inbox.next(deadline, signal),
    send: () => Promise.reject(transportProblem("unsendable", "only a WebSocket or a gRPC stream takes messages")),
    finish: close,
    close,
  };
}

export async function openHttpStream(request: Request, context: SendContext): Promise<Opening> {
  let stream: Stream | undefined;
  const headers = mergeHeaders({ Accept: ACCEPT }, request.headers);
  const response = await exchangeHttp({ ...request, headers }, context, {
    transmit,
    async read(answer, options) {
      const { head, isDecompressed } = answer;
      const format = formatOf(head);
      if (!format || !head.body) return await readResponse(answer, options);
      const coding = head.headers.get("Content-Encoding") ?? "identity";
      if (!isDecompressed && coding !== "identity") {
        await head.body.cancel();
        throw transportProblem(
          "bad-response",
          `the stream is compressed as ${coding}, which aat cannot read as it comes`,
        );
      }
      stream = streamOf(head.body, new PARSERS[format](), request);
      return { status: head.status, headers: headersOf(head), stream: format };
    },
  });
  return { response, stream };
}
