/** The servers under test, by alias, and the wait until they answer. */
import { systemClock } from "../../core/clock.ts";
import { Problem, problem } from "../../core/diagnostic.ts";
import { formatDuration } from "../../core/duration.ts";
import { Secrets } from "../../core/secrets.ts";
import { isWebUrl } from "../../core/text.ts";
import { sendHttp } from "../../transport/http.ts";

/** Base URLs with no closing slash. */
export type Targets = Record<string, string>;

/** The alias of the target that is given without one. */
export const DEFAULT = "default";

const PROBE_MS = 2000;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 1000;

/** Reads `URL` and `alias=URL`. */
export function targetsFrom(given: readonly string[]): Targets {
  const refusal = (message: string): Problem =>
    problem("bad-target", message, {
      kind: "usage",
      advice: "pass --target URL, or --target alias=URL for each server",
    });
  if (given.length === 0) throw refusal("no target to run against");
  const targets: Targets = Object.create(null);
  for (const text of given) {
    const [, alias = DEFAULT, written] = /^(?:([\w.-]+)=)?(.*)$/s.exec(text.trim())!;
    const url = written.includes("://") ? written : `http://${written}`;
    if (alias in targets) throw refusal(`the ${alias} target is given twice`);
    if (!isWebUrl(url) || /[?#]/.test(url)) {
      throw refusal(`the ${alias} target must be an http(s) URL with no query`);
    }
    targets[alias] = url.replace(/\/+$/, "");
  }
  return targets;
}

/** Why the server is not ready, if it is not. */
async function probe(url: string, timeoutMs: number, signal: AbortSignal): Promise<string | undefined> {
  const context = { signal, timeoutMs, secrets: new Secrets(), stepId: "ready", redirects: false, truncateAt: 1 };
  try {
    const { status } = await sendHttp({ method: "GET", url, headers: {} }, context);
    return status < 500 ? undefined : `it answers ${status}`;
  } catch (thrown) {
    if (!(thrown instanceof Problem) || thrown.code === "unsendable") throw thrown;
    return thrown.message.replace("executing HTTP request: ", "");
  }
}

/** Polls one target until it answers below 500. `waiting` hears why it is not ready yet. */
export async function awaitReady(
  url: string,
  timeoutMs: number,
  signal: AbortSignal,
  waiting?: (reason: string) => void,
): Promise<void> {
  const end = Date.now() + timeoutMs;
  for (let wait = FIRST_WAIT_MS, reason; (reason = await probe(url, PROBE_MS, signal)); wait *= 2) {
    if (Date.now() >= end) {
      throw problem(
        "not-ready",
        `${new URL(url).origin} was not ready within ${formatDuration(timeoutMs)}: ${reason}`,
        {
          kind: "runtime",
          advice: "start the server, or wait longer with --timeout",
        },
      );
    }
    waiting?.(reason);
    await systemClock.sleep(Math.min(wait, LONGEST_WAIT_MS, end - Date.now()), signal);
  }
}
