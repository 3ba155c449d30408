/** One HTTP exchange on `fetch`: its redirects and cookies, and one deadline over all of it. */
import { clearAlarm, setAlarm } from "../core/alarm.ts";
import { Problem } from "../core/diagnostic.ts";
import { formatDuration } from "../core/duration.ts";
import { describeFetchError, transportProblem } from "./failure.ts";
import { DEFAULT_TIMEOUT_MS } from "./message.ts";
import type { Redirect, Request, Response, SendContext } from "./message.ts";
import { isFollowed, redirected, redirectTarget } from "./redirect.ts";
import { readResponse } from "./response.ts";
import { checkSendable, fromWire, urlOf } from "./sendable.ts";
import { proxyOf, transmit, type WireResponse } from "./wire.ts";

/** By interrupt signal, how to abort each request in flight. One listener for them all is cheaper than one each. */
const inFlight = new WeakMap<AbortSignal, Set<() => void>>();

function abortersFor(signal: AbortSignal): Set<() => void> {
  const known = inFlight.get(signal);
  if (known) return known;
  const aborters = new Set<() => void>();
  inFlight.set(signal, aborters);
  signal.addEventListener("abort", () => aborters.forEach((abort) => abort()));
  return aborters;
}

/** How the requests of an exchange reach the wire, and how its last answer is read. */
export interface Wire<Answer extends WireResponse> {
  transmit(request: Request, context: SendContext, signal: AbortSignal): Promise<Answer>;
  read(answer: Answer, context: SendContext): Promise<Response>;
}

export function sendHttp(request: Request, context: SendContext): Promise<Response> {
  return exchangeHttp(request, context, { transmit, read: readResponse });
}

export async function exchangeHttp<Answer extends WireResponse>(
  request: Request,
  context: SendContext,
  wire: Wire<Answer>,
): Promise<Response> {
  checkSendable(request);
  context.signal.throwIfAborted();
  const timeoutMs = context.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  setAlarm(abort, timeoutMs);
  const aborters = abortersFor(context.signal).add(abort);
  const redirects: Redirect[] = [];
  let answer: Answer | undefined;
  try {
    while (true) {
      answer = await wire.transmit(request, context, controller.signal);
      context.cookies?.store(urlOf(request), answer.head.headers.getSetCookie().map(fromWire));
      const { status, headers, body } = answer.head;
      const location = isFollowed(request.method, status, context.redirects) && headers.get("location");
      if (!location) break;
      await body?.cancel();
      answer = undefined;
      const url = urlOf(request);
      const to = redirectTarget(location, url, redirects.length, context);
      redirects.push({ status, from: url.href, to: to.href });
      request = redirected(request, status, to, context.secrets);
      // A client certificate is a credential too.
      if (to.origin !== url.origin) context = { ...context, tls: { caFile: context.tls?.caFile } };
    }
    const response = await wire.read(answer, context);
    if (redirects.length > 0) response.redirects = redirects;
    return response;
  } catch (thrown) {
    context.signal.throwIfAborted();
    if (thrown instanceof Problem) throw thrown;
    const proxy = context.direct ? undefined : proxyOf(request) || undefined;
    if (!controller.signal.aborted) throw describeFetchError(thrown, request, proxy);
    const waited = `no response within aat's ${formatDuration(timeoutMs)} request timeout`;
    const detail = answer ? ` (status ${answer.head.status} came, but its body did not end)` : "";
    throw transportProblem("timeout", `executing HTTP request: ${waited}${detail}`, thrown);
  } finally {
    clearAlarm(abort);
    aborters.delete(abort);
  }
}
