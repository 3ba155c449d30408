/** Reads a HAR file into the exchanges that a test should repeat. */
import { problem } from "../../core/diagnostic.ts";
import { decodeSource, readBytes } from "../../core/files.ts";
import { displayPath } from "../../core/path.ts";
import { isWebUrl, utf8 } from "../../core/text.ts";
import { splitAddress } from "../inline/address.ts";
import { bodyFromText, type Pair, type Part, type PlainBody, type PlainRequest } from "../inline/request.ts";
import { parseSavedJson } from "../inline/saved_json.ts";

export interface Exchange {
  origin: string;
  request: PlainRequest;
  status: number;
  headers: Pair[];
  mediaType: string;
  /** The response's body, if it was saved and is text. */
  text?: string;
  /** What the recording lacks for sending it again. */
  gap?: string;
}

export interface Recording {
  origin: string;
  exchanges: Exchange[];
  /** How many entries were left out, by the reason. */
  leftOut: Map<string, number>;
}

/** The parts of a HAR entry that are read. */
interface Entry {
  startedDateTime?: string;
  _resourceType?: string;
  request: {
    method: string;
    url: string;
    headers?: Pair[];
    bodySize?: number;
    postData?: { mimeType?: string; text?: string; params?: (Pair & { fileName?: string; contentType?: string })[] };
  };
  response: { status: number; headers?: Pair[]; content?: { mimeType?: string; text?: string; encoding?: string } };
}

const STATIC_KINDS = ["image", "stylesheet", "script", "font", "media", "manifest", "texttrack"];
const STATIC_TYPE = /^(?:image|font|audio|video)\/|css|(?:java|ecma)script|wasm|font-|manifest\+json/i;
const STATIC_NAME = /\.(?:m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|eot|mp[34]|webm|wasm)$/i;

/** What a browser adds by itself. A conditional request is sent plainly, since the test has no cache. */
const BROWSERS_OWN = new RegExp(
  "^(?:sec-.*|user-agent|referer|origin|accept-language|cache-control|pragma|priority|dnt|upgrade-insecure-requests|" +
    "if-none-match|if-modified-since|proxy-.*|traceparent|tracestate|baggage|sentry-trace)$",
  "i",
);

export function valueOf(headers: readonly Pair[] | undefined, name: string): string | undefined {
  return headers?.find((header) => header.name.toLowerCase() === name)?.value;
}

function arePairs(value: unknown): boolean {
  return value === undefined ||
    (Array.isArray(value) && value.every((pair) => typeof pair?.name === "string" && typeof pair.value === "string"));
}

function isEntry(entry: Entry | undefined): boolean {
  const { request, response } = entry ?? {};
  const texts = [
    request?.postData?.text,
    request?.postData?.mimeType,
    response?.content?.text,
    response?.content?.mimeType,
  ];
  return typeof request?.method === "string" && typeof request.url === "string" &&
    typeof response?.status === "number" &&
    arePairs(request.headers) && arePairs(response.headers) && texts.every((text) => typeof (text ?? "") === "string");
}

function entriesIn(path: string): Entry[] {
  const source = decodeSource(path, readBytes(path, undefined, "HAR_BYTES"));
  const entries = (parseSavedJson(source) as { log?: { entries?: Entry[] } } | null)?.log?.entries;
  if (!Array.isArray(entries)) {
    throw problem("bad-har", `${displayPath(path)} is not a HAR file: it has no log.entries`);
  }
  const broken = entries.findIndex((entry) => !isEntry(entry));
  if (broken >= 0) {
    throw problem(
      "bad-har",
      `entry ${broken + 1} of ${displayPath(path)} lacks a method, a URL or a status, or has a field of the wrong type`,
    );
  }
  const startOf = (entry: Entry): number => Date.parse(entry.startedDateTime ?? "") || 0;
  return entries.sort((a, b) => startOf(a) - startOf(b));
}

function whyLeftOut({ request, response, _resourceType: kind = "" }: Entry): string | undefined {
  if (
    !isWebUrl(request.url) || response.status === 101 || kind === "eventsource" ||
    /event-stream/.test(response.content?.mimeType ?? "")
  ) {
    return "stream or other protocol";
  }
  if (
    request.method === "OPTIONS" && (kind === "preflight" || valueOf(request.headers, "access-control-request-method"))
  ) return "preflight";
  const isStatic = STATIC_KINDS.includes(kind) || STATIC_TYPE.test(response.content?.mimeType ?? "") ||
    STATIC_NAME.test(request.url.split(/[?#]/)[0]);
  if (isStatic && request.method === "GET") return "static file";
  return response.status < 100 ? "request that got no response" : undefined;
}

function partsIn(text: string, contentType: string): Part[] {
  const boundary = /boundary="?([^";]+)/.exec(contentType)?.[1];
  return (boundary ? text.split(`--${boundary}`) : []).flatMap((part) => {
    const [head, content = ""] = part.split(/\r?\n\r?\n(.*)/s);
    const name = /\bname="([^"]*)"/.exec(head)?.[1];
    const filename = /\bfilename="([^"]*)"/.exec(head)?.[1];
    const type = /^content-type: *(.*)/im.exec(head)?.[1].trim();
    return name === undefined ? [] : { name, value: content.replace(/\r?\n$/, ""), filename, contentType: type };
  });
}

function bodyOf({ postData, headers }: Entry["request"]): PlainBody | undefined {
  const type = valueOf(headers, "content-type") ?? postData?.mimeType ?? "";
  const { text = "", params } = postData ?? {};
  const fields = Array.isArray(params)
    ? params.map((param) => ({ ...param, name: String(param.name), value: String(param.value ?? "") }))
    : [];
  if (/multipart/i.test(type)) {
    const listed = fields.map(({ name, value, fileName, contentType }) => ({
      name,
      value,
      filename: fileName,
      contentType,
    }));
    const parts = text ? partsIn(text, type) : listed;
    return parts.length > 0 ? { kind: "multipart", parts } : undefined;
  }
  if (text) return bodyFromText(text, type);
  return fields.length > 0 ? { kind: "form", fields } : undefined;
}

function gapOf({ bodySize = 0 }: Entry["request"], body: PlainBody | undefined): string | undefined {
  if (!body) return bodySize > 0 ? "the recording lacks this request's body" : undefined;
  const lost = body.kind === "multipart" &&
    body.parts.find(({ filename, value }) => filename && (!value || /\ufffd|^\(binary\)$/.test(value)));
  return lost ? `the recording lacks the bytes of ${lost.filename}; name the file in the part ${lost.name}` : undefined;
}

function exchangeOf({ request, response }: Entry): Exchange {
  const { origin, path, login } = splitAddress(request.url);
  const isUsualAccept = ({ name, value }: Pair): boolean =>
    /^accept$/i.test(name) && /^(?:\*\/\*|text\/html,)/.test(value);
  const headers = (request.headers ?? []).filter((header) => !BROWSERS_OWN.test(header.name) && !isUsualAccept(header));
  if (login && !valueOf(headers, "authorization")) {
    headers.push({ name: "Authorization", value: `Basic ${utf8(login).toBase64()}` });
  }
  const body = bodyOf(request);
  const type = request.postData?.mimeType;
  if (body && type && !valueOf(headers, "content-type")) headers.push({ name: "Content-Type", value: type });
  const { mimeType = "", text, encoding } = response.content ?? {};
  const mediaType = (mimeType || (valueOf(response.headers, "content-type") ?? "")).split(";")[0].toLowerCase();
  const isText = /json|xml|^text\//.test(mediaType) && text !== undefined;
  return {
    origin,
    request: { method: request.method.toUpperCase(), path, headers, body },
    status: response.status,
    headers: response.headers ?? [],
    mediaType,
    text: isText ? (encoding === "base64" ? new TextDecoder().decode(Uint8Array.fromBase64(text)) : text) : undefined,
    gap: gapOf(request, body),
  };
}

/** The origin that got the most calls. A write or a JSON answer counts for more than a page does. */
function mainOrigin(entries: readonly Entry[], server: string | undefined): string | undefined {
  const byOrigin = Map.groupBy(entries, ({ request }) => splitAddress(request.url).origin);
  if (server && byOrigin.has(splitAddress(server).origin)) return splitAddress(server).origin;
  const siteOf = (origin: string): string => origin.replace(/^\w+:\/\/|:\d+$/g, "").split(".").slice(-2).join(".");
  // Trackers can be busier than the API, but they are on another site than the first request.
  const [first = ""] = byOrigin.keys();
  const isCall = ({ request, response }: Entry): boolean =>
    request.method !== "GET" || /json/.test(response.content?.mimeType ?? "");
  const ranked = [...byOrigin].map(([origin, all]) => {
    const calls = all.filter(isCall).length;
    return { origin, isOwn: calls > 0 && siteOf(origin) === siteOf(first), calls, total: all.length };
  });
  ranked.sort((a, b) => Number(b.isOwn) - Number(a.isOwn) || b.calls - a.calls || b.total - a.total);
  return ranked.at(0)?.origin;
}

export function readRecording(path: string, server: string | undefined): Recording {
  const leftOut = new Map<string, number>();
  const keeps = (reason: string | undefined): boolean => {
    if (reason) leftOut.set(reason, (leftOut.get(reason) ?? 0) + 1);
    return reason === undefined;
  };
  const calls = entriesIn(path).filter((entry) => keeps(whyLeftOut(entry)));
  const origin = mainOrigin(calls, server);
  if (!origin) throw problem("bad-har", `${displayPath(path)} holds no request that a test could repeat`);
  const own = calls.filter(({ request }) => {
    const other = splitAddress(request.url).origin;
    return keeps(other === origin ? undefined : `request to ${other}`);
  });
  try {
    return { origin, exchanges: own.map(exchangeOf), leftOut };
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw problem("bad-har", `${displayPath(path)} holds a body that is marked as base64, and is not`, { cause });
  }
}
