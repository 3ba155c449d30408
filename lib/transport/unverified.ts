/** https without checking the certificate, which `fetch` cannot do for one host. */
import { request } from "node:https";
import { Readable } from "node:stream";

interface Init {
  method: string;
  headers: [string, string][];
  body?: Uint8Array;
  signal: AbortSignal;
}

/** Like `fetch` with manual redirects. It asks for no compression, and goes through no proxy. */
export function fetchUnverified(url: URL, { method, headers, body, signal }: Init): Promise<Response> {
  return new Promise((resolve, reject) => {
    const options = { method, headers: Object.fromEntries(headers), signal, rejectUnauthorized: false };
    request(url, options, (answer) => {
      const { statusCode: status = 0, rawHeaders: raw } = answer;
      const pairs = Array.from({ length: raw.length / 2 }, (_, i): [string, string] => [raw[2 * i], raw[2 * i + 1]]);
      const content = [204, 205, 304].includes(status)
        ? void answer.resume()
        : Readable.toWeb(answer) as ReadableStream;
      Promise.try(() => new Response(content, { status, headers: pairs })).then(resolve, reject);
    }).on("error", reject).end(body);
  });
}
