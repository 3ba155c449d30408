/**
 * https on `node:https`, for the two things that `fetch` cannot do: to skip the check of one host's certificate, and to
 * trust a self-signed certificate that also calls itself an authority, as those of `openssl req -x509` do.
 */
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { Readable } from "node:stream";
import type { TlsSettings } from "./message.ts";
import { certificatesOf } from "./trust.ts";

export interface HttpsOptions {
  method: string;
  headers: [string, string][];
  body?: Uint8Array;
  signal: AbortSignal;
  tls?: TlsSettings;
  verify: boolean;
}

export function responseOf(answer: IncomingMessage): Response {
  const { statusCode: status = 0, rawHeaders } = answer;
  const headers = new Headers();
  for (let at = 0; at < rawHeaders.length; at += 2) headers.append(rawHeaders[at], rawHeaders[at + 1]);
  if (![101, 204, 205, 304].includes(status)) {
    return new Response(Readable.toWeb(answer) as ReadableStream, { status, headers });
  }
  answer.resume();
  return new Response(null, { status, headers });
}

/** Like `fetch` with manual redirects. It neither asks for compression nor undoes any, and goes through no proxy. */
export function fetchOverNode(
  url: URL,
  { method, headers, body, signal, tls, verify }: HttpsOptions,
): Promise<Response> {
  const { authorities: ca, cert, key } = certificatesOf(tls);
  const options = { method, headers: Object.fromEntries(headers), signal, ca, cert, key, rejectUnauthorized: verify };
  return new Promise<IncomingMessage>((resolve, reject) => request(url, options, resolve).on("error", reject).end(body))
    .then(responseOf);
}
