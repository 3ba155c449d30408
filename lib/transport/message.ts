/** Requests and responses. HTTP and gRPC share one form, so that everything that reads them is written once. */
import { bareObject, type Json } from "../core/json.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Body } from "./body.ts";
import type { CookieJar } from "./cookies.ts";
import { parseHttpDate } from "./date.ts";
import type { Pacer } from "./pacing.ts";

/** Names keep their spelling and order, and compare without case. */
export type HeaderMap = Record<string, string>;

export interface Request {
  /** Absent for HTTP. */
  protocol?: "grpc";
  /** An HTTP method, or `package.Service/Method`. */
  method: string;
  /** For gRPC, `grpc://host:port/package.Service/Method`. */
  url: string;
  /** Where the request would have gone without an override. */
  originalUrl?: string;
  /** For gRPC, the metadata. */
  headers: HeaderMap;
  body?: Body;
  /** Only in a record. */
  sentWith?: SentWith;
}

/** What it takes to send a recorded request again, beside its own URL, headers and body. */
export interface SentWith {
  /** The headers that carried a credential, with only the secret itself hidden: `Bearer [REDACTED]`. */
  maskedHeaders?: HeaderMap;
  tls?: TlsSettings;
  /** For gRPC, the absolute paths of the `.proto` files or descriptor sets. */
  protoFiles?: string[];
}

export interface Redirect {
  status: number;
  from: string;
  to: string;
}

export interface Response {
  /** For gRPC, the HTTP code that its status stands for. */
  status: number;
  /** A repeated header is joined with `, `. */
  headers: HeaderMap;
  /** Absent when empty. */
  body?: Body;
  /** The body was cut at `SendOptions.truncateAt`. */
  truncated?: boolean;
  redirects?: Redirect[];
  trailers?: HeaderMap;
  /** The status name, such as `NOT_FOUND`. */
  grpcCode?: string;
  grpcMessage?: string;
  grpcDetails?: Json[];
  /** The response opened a stream of this kind. It then has no body. */
  stream?: "sse" | "ndjson" | "websocket" | "grpc";
}

/** Absolute paths of PEM files. `serverName` and `insecureSkipVerify` apply to gRPC only. */
export interface TlsSettings {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  serverName?: string;
  insecureSkipVerify?: boolean;
}

/** One header that proves who is calling. It is added below the record, so a replay needs no secrets. */
export interface Credential {
  readonly header: string;
  /** Registers what it reveals with `options.secrets`. */
  value(options: SendContext): string | Promise<string>;
  /** Hears that a request with this value got a 401, so that a token which has expired is not sent again. */
  refused?(value: string, response: Response): void;
}

export interface SendOptions {
  /** For the whole exchange: redirects and the body too. Default: 30 s. */
  timeoutMs?: number;
  credential?: Credential;
  tls?: TlsSettings;
  cookies?: CookieJar;
  pacer?: Pacer;
  /** Default: the REDIRECTS limit. */
  maxRedirects?: number;
  /**
   * `true` follows every redirect as a browser does, and `false` none. By default they are followed, but for a 301 or
   * 302 that would turn a write into a GET: that one comes back, and fails its step. See `redirectsFor`.
   */
  redirects?: boolean;
  /** Go through no proxy, whatever the environment says. */
  direct?: boolean;
  /** Refuse a redirect from https to http. */
  refuseDowngrade?: boolean;
  /** Whether to accept any certificate from this https URL's host. Asked again at each redirect. */
  unverified?(url: URL): boolean;
  /** A longer body is an error. Default: the BODY_BYTES limit. */
  maxBodyBytes?: number;
  /** A longer body is cut here instead. */
  truncateAt?: number;
  /** Carries the request in place of HTTP, once pacing and the credential are applied. gRPC comes in here. */
  carrier?: Send;
}

export interface SendContext extends SendOptions {
  signal: AbortSignal;
  secrets: Secrets;
  /** The step that is sending. */
  stepId: string;
  /** Hears the value of the credential's header, before the request goes out. */
  noteCredential?(value: string): void;
}

/** Throws a `Problem` whose code is a `TransportFailure`, or the signal's reason once it aborts. */
export type Send = (request: Request, context: SendContext) => Promise<Response>;

export const DEFAULT_TIMEOUT_MS = 30_000;

/** The name under which `headers` holds `name`, in whatever case. */
export function headerKey(headers: Readonly<HeaderMap>, name: string): string | undefined {
  const wanted = name.toLowerCase();
  for (const key in headers) if (key.length === wanted.length && key.toLowerCase() === wanted) return key;
  return undefined;
}

export function headerValue(headers: Readonly<HeaderMap> | undefined, name: string): string | undefined {
  const key = headers && headerKey(headers, name);
  return key === undefined ? undefined : headers?.[key];
}

/** A message's body as a contract check reads it. The JSON is parsed only if the check asks for it. */
export function payloadOf({ headers, body }: Request | Response): { contentType?: string; text: string; json?: Json } {
  return {
    contentType: headerValue(headers, "Content-Type"),
    text: body?.text ?? "",
    get json() {
      return body?.json;
    },
  };
}

/** Sets a header, replacing it in any other spelling; `undefined` removes it. */
export function setHeader(headers: HeaderMap, name: string, value: string | undefined): void {
  const key = headerKey(headers, name);
  if (key !== undefined) delete headers[key];
  if (value !== undefined) headers[name] = value;
}

/** Later sources win. */
export function mergeHeaders(...sources: (Readonly<HeaderMap> | undefined)[]): HeaderMap {
  const merged: HeaderMap = bareObject();
  for (const source of sources) for (const name in source) setHeader(merged, name, source[name]);
  return merged;
}

/** A count of seconds this large is a time since 1970, as some servers put in `RateLimit-Reset`. */
const EPOCH_SECONDS = 1e9;

/** The wait that a response asks for, from `Retry-After`, or `RateLimit-Reset` on a 429: seconds or an HTTP date. */
export function requestedWaitMs(response: Response, now: number): number | undefined {
  const read = (name: string) => headerValue(response.headers, name) ?? headerValue(response.trailers, name);
  const text = read("Retry-After") ?? (response.status === 429 ? read("RateLimit-Reset") : undefined) ?? "";
  // A header that came twice is a list.
  const seconds = Number(/^\s*(\d+(?:\.\d+)?)\s*(?:,|$)/.exec(text)?.[1]);
  if (seconds < EPOCH_SECONDS) return seconds * 1000;
  const until = Number.isNaN(seconds) ? parseHttpDate(text) : seconds * 1000;
  // The time is by the server's clock, which need not agree with ours.
  return until === undefined ? undefined : Math.max(0, until - (parseHttpDate(read("Date") ?? "") ?? now));
}
