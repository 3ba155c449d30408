/** One HTTP exchange on `fetch`: redirects followed as browsers do, cookies, and one deadline over all of it. */
import { clearAlarm, setAlarm } from "../core/alarm.ts";
import { Problem } from "../core/diagnostic.ts";
import { formatDuration } from "../core/duration.ts";
import { VERSION } from "../core/version.ts";
import { clientFor } from "./client.ts";
import { describeFetchError, transportProblem } from "./failure.ts";
import { DEFAULT_TIMEOUT_MS, headerKey, headerValue } from "./message.ts";
import type { Redirect, Request, Response, SendContext } from "./message.ts";
import { isFollowed, redirected, redirectTarget } from "./redirect.ts";
import { readResponse } from "./response.ts";
import { checkSendable, toWire, urlOf } from "./sendable.ts";

/** A Blob that hands over its bytes at once. A plain one reads them back from the runtime, a turn of the loop later. */
function readyBlob(bytes: Uint8Array<ArrayBuffer>): Blob {
  const stream = () => new ReadableStream({ start: (queue) => (queue.enqueue(bytes.slice()), queue.close()) });
  return Object.assign(new Blob([bytes]), { stream });
}

/**
 * When a reused connection closes with no answer, `fetch` sends the request again unasked, which would create a
 * resource twice. It cannot do that to a Blob. An empty Blob would lose its Content-Length, so a request with no body
 * gets a connection of its own instead.
 */
function wireBody({ method, body }: Request): { body?: BodyInit; ownConnection?: boolean } {
  const mustNotRepeat = method === "POST" || method === "PATCH";
  if (!body?.size) return { ownConnection: mustNotRepeat };
  return { body: mustNotRepeat ? readyBlob(body.bytes) : body.bytes };
}

function fetchOnce(request: Request, context: SendContext, signal: AbortSignal) {
  const headers: [string, string][] = [];
  const cookies = context.cookies?.headerFor(urlOf(request), headerValue(request.headers, "Cookie"));
  for (const name in request.headers) {
    if (!/^content-length$/i.test(name) && !(cookies && /^cookie$/i.test(name))) {
      headers.push([name, toWire(request.headers[name])]);
    }
  }
  if (cookies) {
    headers.push(["Cookie", cookies]);
    context.secrets.addHeaders({ Cookie: cookies });
  }
  if (!headerKey(request.headers, "User-Agent")) headers.push(["User-Agent", `aat/${VERSION}`]);
  const { body, ownConnection = false } = wireBody(request);
  const client = clientFor(context.tls, headerKey(request.headers, "Host") !== undefined, ownConnection);
  if (context.unverified?.(urlOf(request)) && /^https:/i.test(request.url)) {
    const init = { method: request.method, headers, body: request.body?.size ? request.body.bytes : undefined, signal };
    return import("./unverified.ts").then(({ fetchUnverified }) => fetchUnverified(urlOf(request), init));
  }
  return fetch(request.url, { method: request.method, headers, body, redirect: "manual", signal, client });
}

/** By interrupt signal, how to abort each request in flight. One listener for them all is cheaper than one each. */
const inFlight = new WeakMap<AbortSignal, Set<() => void>>();

function abortersFor(signal: AbortSignal): Set<() => void> {
  if (!inFlight.has(signal)) {
    const aborters = new Set<() => void>();
    inFlight.set(signal, aborters);
    signal.addEventListener("abort", () => aborters.forEach((abort) => abort()));
  }
  return inFlight.get(signal)!;
}

export async function sendHttp(request: Request, context: SendContext): Promise<Response> {
  checkSendable(request);
  context.signal.throwIfAborted();
  const timeoutMs = context.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  setAlarm(abort, timeoutMs);
  const aborters = abortersFor(context.signal).add(abort);
  const redirects: Redirect[] = [];
  let answer: globalThis.Response | undefined;
  try {
    while (true) {
      answer = await fetchOnce(request, context, controller.signal);
      context.cookies?.store(urlOf(request), answer.headers.getSetCookie());
      const { status } = answer;
      const location = isFollowed(request.method, status, context.redirects) && answer.headers.get("location");
      if (!location) break;
      await answer.body?.cancel();
      answer = undefined;
      const url = urlOf(request);
      const to = redirectTarget(location, url, redirects.length, context);
      redirects.push({ status, from: url.href, to: to.href });
      request = redirected(request, status, to, context.secrets);
      // A client certificate is a credential too.
      if (to.origin !== url.origin) context = { ...context, tls: { caFile: context.tls?.caFile } };
    }
    const response = await readResponse(answer, context);
    if (redirects.length > 0) response.redirects = redirects;
    return response;
  } catch (thrown) {
    context.signal.throwIfAborted();
    if (thrown instanceof Problem) throw thrown;
    if (!controller.signal.aborted) throw describeFetchError(thrown, urlOf(request));
    const waited = `no response within aat's ${formatDuration(timeoutMs)} request timeout`;
    const detail = answer ? ` (status ${answer.status} came, but its body did not end)` : "";
    throw transportProblem("timeout", `executing HTTP request: ${waited}${detail}`, thrown);
  } finally {
    clearAlarm(abort);
    aborters.delete(abort);
  }
}
