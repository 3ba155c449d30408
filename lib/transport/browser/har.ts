/** Records the requests of every tab as HAR 1.2, without response bodies and without credentials in headers. */
import { limit } from "../../core/limits.ts";
import { REDACTED } from "../../core/secrets.ts";
import { isSensitiveSetting } from "../../core/sensitive/names.ts";
import { VERSION } from "../../core/version.ts";
import { headerValue } from "../message.ts";
import type { Connection } from "./connection.ts";

type Headers = Record<string, string>;

interface Answer {
  status: number;
  statusText: string;
  protocol?: string;
  mimeType: string;
  headers: Headers;
}

interface Sent {
  requestId: string;
  timestamp: number;
  wallTime: number;
  request: { url: string; method: string; headers: Headers; postData?: string; postDataEntries?: { bytes?: string }[] };
  redirectResponse?: Answer;
}

interface Exchange extends Sent {
  response?: Answer;
  answeredAt?: number;
  endedAt?: number;
  size?: number;
  errorText?: string;
}

function pairs(headers: Headers = {}): object[] {
  return Object.entries(headers).map(([name, value]) => ({ name, value: isSensitiveSetting(name) ? REDACTED : value }));
}

/** The protocol deprecates `postData`, and older browsers have only that. A part with no bytes is a file. */
function bodyOf({ postData, postDataEntries }: Sent["request"]): string | undefined {
  const parts = postDataEntries?.flatMap(({ bytes }) => bytes ?? []);
  return parts?.map((bytes) => new TextDecoder().decode(Uint8Array.fromBase64(bytes))).join("") ?? postData;
}

function millisecondsOf(seconds: number): number {
  return Math.max(0, Math.round(seconds * 1000));
}

function entryOf({ request, response, wallTime, timestamp, size = 0, errorText, ...times }: Exchange): object {
  const { url, method, headers } = request;
  const text = bodyOf(request);
  const { answeredAt = times.endedAt ?? timestamp, endedAt = answeredAt } = times;
  const wait = millisecondsOf(answeredAt - timestamp);
  const receive = millisecondsOf(endedAt - answeredAt);
  const common = { httpVersion: response?.protocol?.toUpperCase() ?? "", cookies: [], headersSize: -1, bodySize: -1 };
  const queryString = [...URL.parse(url)?.searchParams ?? []].map(([name, value]) => ({ name, value }));
  const postData = text === undefined ? undefined : { mimeType: headerValue(headers, "content-type") ?? "", text };
  return {
    startedDateTime: new Date(wallTime * 1000).toISOString(),
    time: wait + receive,
    request: { method, url, ...common, headers: pairs(headers), queryString, postData },
    response: {
      status: response?.status ?? 0,
      statusText: response?.statusText ?? "",
      ...common,
      headers: pairs(response?.headers),
      content: { size, mimeType: response?.mimeType ?? "" },
      redirectURL: headerValue(response?.headers, "location") ?? "",
      _error: errorText,
    },
    cache: {},
    timings: { send: 0, wait, receive },
  };
}

/** Gives a function that stops the recording and gives the document. */
export function recordHar(connection: Connection): () => object {
  const all: Exchange[] = [];
  const open = new Map<string, Exchange>();
  type Later = Pick<Exchange, "requestId" | "timestamp" | "response" | "errorText"> & { dataLength: number };
  const update = (method: string, change: (event: Later, exchange: Exchange) => Partial<Exchange>): () => void =>
    connection.on<Later>(`Network.${method}`, (event) => {
      const exchange = open.get(event.requestId);
      if (exchange) Object.assign(exchange, change(event, exchange));
    });
  const stops = [
    connection.on<Sent>("Network.requestWillBeSent", (sent) => {
      Object.assign(open.get(sent.requestId) ?? {}, { response: sent.redirectResponse, answeredAt: sent.timestamp });
      open.delete(sent.requestId);
      if (all.length >= limit("BROWSER_LOG_ENTRIES")) return;
      all.push(sent);
      open.set(sent.requestId, sent);
    }),
    update("responseReceived", ({ response, timestamp }) => ({ response, answeredAt: timestamp })),
    update("dataReceived", ({ dataLength }, { size = 0 }) => ({ size: size + dataLength })),
    update("loadingFinished", ({ timestamp }) => ({ endedAt: timestamp })),
    update("loadingFailed", ({ timestamp, errorText }) => ({ endedAt: timestamp, errorText })),
  ];
  return () => {
    for (const stop of stops) stop();
    return { log: { version: "1.2", creator: { name: "aat", version: VERSION }, entries: all.map(entryOf) } };
  };
}
