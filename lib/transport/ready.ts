/** Whether a server is up yet, and the wait until it is. */
import { systemClock } from "../core/clock.ts";
import { createClient } from "./client.ts";
import { describeFetchError } from "./failure.ts";
import { proxyOf } from "./wire.ts";

const PROBE_MS = 2000;
const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;

export interface Probe {
  signal?: AbortSignal;
  /** The server is a program that runs beside us. No proxy is asked, and any status shows that it is there. */
  isLocal?: boolean;
}

export interface Wait extends Probe {
  signal: AbortSignal;
  timeoutMs: number;
  /** Hears why the server is not ready, before each pause. It may throw to end the wait. */
  onWait?(reason: string): void | Promise<void>;
}

/** Sends one GET, and follows no redirect. Gives nothing if the server answers below 500. */
export async function whyNotReady(url: string, { signal, isLocal }: Probe = {}): Promise<string | undefined> {
  const request = { method: "GET", url, headers: {} };
  const proxy = isLocal ? false : proxyOf(request);
  const late = AbortSignal.timeout(PROBE_MS);
  using client = createClient({ proxy });
  try {
    const either = signal ? AbortSignal.any([signal, late]) : late;
    const { status, body } = await fetch(url, { client, redirect: "manual", signal: either });
    await body?.cancel();
    return isLocal || status < 500 ? undefined : `it answers ${status}`;
  } catch (thrown) {
    signal?.throwIfAborted();
    if (late.aborted) return `it does not answer within ${PROBE_MS} ms`;
    const failure = describeFetchError(thrown, request, proxy || undefined);
    if (failure.code === "unsendable") throw failure;
    // The server is there. Whether to trust it is for the test to say, which may know its authority.
    return failure.code === "tls" ? undefined : failure.message.replace("executing HTTP request: ", "");
  }
}

/** Probes until the server is ready. If the time runs out first, it gives the last reason. */
export async function waitUntilReady(url: string, wait: Wait): Promise<string | undefined> {
  const deadline = Date.now() + wait.timeoutMs;
  for (let pause = FIRST_PAUSE_MS;; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const reason = await whyNotReady(url, wait);
    if (reason === undefined) return undefined;
    await wait.onWait?.(reason);
    if (Date.now() >= deadline) return reason;
    await systemClock.sleep(Math.min(pause, deadline - Date.now()), wait.signal);
  }
}
