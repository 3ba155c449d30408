/** HAR 1.2: every request, retries and polls included, with a page per run. */
import { VERSION } from "../../core/version.ts";
import { rowLabel } from "../../run/archive/rows.ts";
import { type Attempt, exchangesOf, type StepRecord } from "../../run/record.ts";
import { shownHeaders } from "../../run/sent_with.ts";
import type { Body } from "../../transport/body.ts";
import { wireBody } from "../../transport/charset.ts";
import { type HeaderMap, headerValue, type Request, type Response } from "../../transport/message.ts";
import { becomesGet } from "../../transport/redirect.ts";
import type { Subject } from "../subject.ts";

function pairs(entries: Iterable<[string, string]>): { name: string; value: string }[] {
  return [...entries].map(([name, value]) => ({ name, value }));
}

/** Cookies are credentials, and the transport tells neither the HTTP version nor the size of the headers. */
function commonFields(headers: HeaderMap, body: Body | undefined, isGrpc: boolean): object {
  const httpVersion = isGrpc ? "HTTP/2" : "HTTP/1.1";
  return {
    httpVersion,
    cookies: [],
    headers: pairs(Object.entries(headers)),
    headersSize: -1,
    // This is the size on the wire, which is not known of a body that came compressed.
    bodySize: headerValue(headers, "Content-Encoding") ? -1 : body?.size ?? 0,
  };
}

/** Text that is not plain UTF-8 goes as base64 too, so that it keeps its bytes. */
function contentOf(headers: HeaderMap, body: Body | undefined, encodingKey: string): object {
  const mimeType = headerValue(headers, "Content-Type") ?? (body?.isJson ? "application/json" : "x-unknown");
  if (!body || body.isPlainUtf8) return { mimeType, text: body?.text ?? "" };
  return { mimeType, text: body.bytes.toBase64(), [encodingKey]: "base64" };
}

function requestOf(request: Request): object {
  const { protocol, method, url } = request;
  const headers = shownHeaders(request);
  const body = wireBody(request);
  return {
    method: protocol ? "POST" : method,
    url: url.replace(/^grpc/, "http"),
    ...commonFields(headers, body, protocol !== undefined),
    queryString: pairs(URL.parse(url)?.searchParams ?? []),
    postData: body && contentOf(headers, body, "_encoding"),
  };
}

/** Status 0 is how browsers record a request that got no answer. */
function responseOf({ status, headers, body, grpcCode }: Response = { status: 0, headers: {} }): object {
  return {
    status,
    statusText: grpcCode ?? "",
    ...commonFields(headers, body, grpcCode !== undefined),
    content: { size: body?.size ?? 0, ...contentOf(headers, body, "encoding") },
    redirectURL: headerValue(headers, "Location") ?? "",
  };
}

/** An exchange as the requests that it took: one for each redirect, and the last. Of a redirect only the URLs are kept. */
function hopsOf(request: Request, response: Response | undefined): { request: Request; response?: Response }[] {
  const hops = [];
  for (const { status, to } of response?.redirects ?? []) {
    hops.push({ request, response: { status, headers: { Location: to } } });
    request = becomesGet(request.method, status)
      ? { method: "GET", url: to, headers: {} }
      : { ...request, url: to, headers: {}, sentWith: undefined };
  }
  return [...hops, { request, response }];
}

/** Browsers' tools read the first of these. HAR itself has no place for the messages of a stream. */
function messagesKey({ stream }: Response): string {
  return stream === "websocket" ? "_webSocketMessages" : "_messages";
}

/** In the form that Chrome writes: `time` is in seconds, and the opcode is 1 for text and 2 for bytes. */
function messagesOf({ messages = [], startTime }: StepRecord): object[] {
  return messages.map(({ direction, text, base64 }) => ({
    type: direction === "sent" ? "send" : "receive",
    time: Date.parse(startTime) / 1000,
    opcode: base64 === undefined ? 1 : 2,
    data: text ?? base64,
  }));
}

/** Only a step's start is recorded, so its requests are laid end to end from there. */
function entriesOf(step: StepRecord, pageref: string, onStream: readonly StepRecord[] = []): object[] {
  let elapsed = 0;
  return exchangesOf(step).flatMap((exchange) => {
    const total = exchange === step
      ? step.lastTryMs ?? Math.max(0, step.durationMs - elapsed)
      : (exchange as Attempt).durationMs ?? 0;
    const startedDateTime = new Date((Date.parse(step.startTime) || 0) + elapsed).toISOString();
    elapsed += total;
    return hopsOf(exchange.request, exchange.response).map(({ request, response }, index, hops) => {
      const time = index === hops.length - 1 ? total : 0;
      return {
        pageref,
        startedDateTime,
        time,
        request: requestOf(request),
        response: responseOf(response),
        cache: {},
        timings: { send: 0, wait: time, receive: 0 },
        ...response?.stream && { [messagesKey(response)]: onStream.flatMap(messagesOf) },
        comment: [step.stepId, exchange.error].filter(Boolean).join(": "),
      };
    });
  });
}

export default function har({ tests }: Subject): string {
  const pages: object[] = [];
  const entries: string[] = [];
  for (const test of tests) {
    if (!test.run) continue;
    const { runId: id, timestamp: startedDateTime } = test.run.metadata;
    pages.push({
      id,
      startedDateTime,
      title: rowLabel(test),
      pageTimings: { onContentLoad: -1, onLoad: test.durationMs },
    });
    const streamSteps = test.run.steps.filter(({ kind }) => kind === "stream").map((step) => step.load());
    const byStream = Map.groupBy(streamSteps, ({ via }) => via);
    for (const step of test.run.steps) {
      entries.push(...entriesOf(step.load(), id, byStream.get(step.stepId)).map((entry) => JSON.stringify(entry)));
    }
  }
  const head = JSON.stringify({ version: "1.2", creator: { name: "aat", version: VERSION }, pages }).slice(0, -1);
  return `{"log":${head},"entries":[\n${entries.join(",\n")}\n]}}\n`;
}
