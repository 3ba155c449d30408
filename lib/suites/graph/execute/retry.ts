/** Names the kind of a failure, and tries again when the step's `retry` rule says so. */
import { formatDuration } from "../../../core/duration.ts";
import type { Step } from "../../../run/step.ts";
import { requestedWaitMs } from "../../../transport/message.ts";
import { grpcStatusNamed, statusMatches, type StatusPattern } from "../../../transport/status.ts";
import type { Category, Retry } from "../format/controls.ts";
import { type BoundNode, isRepeatable, methodOf } from "../project/bound.ts";
import { describeBodyError } from "./detection.ts";
import type { Answer } from "./send.ts";

const DEFAULT_RULES = ["transient", "timeout", "server"];
const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 10_000;

/** The longest that a server may ask a step to wait. */
export const LONGEST_WAIT_MS = 60_000;

/** By the code of a transport's `Problem`. Any other problem is the adapter's. */
const CATEGORY_OF_CODE: Record<string, Category | undefined> = {
  "connection-refused": "transient",
  "connection-reset": "transient",
  timeout: "timeout",
  "auth-failed": "auth",
  dns: "network",
  tls: "network",
  network: "network",
  "bad-response": "network",
  "response-too-large": "network",
  "too-many-redirects": "network",
};

function categoryOfStatus(status: number): Category {
  if ([429, 502, 503, 504].includes(status)) return "transient";
  return status >= 500 ? "server" : status === 401 || status === 403 ? "auth" : "client";
}

/** What failed, if anything did: its category first, then all else that a retry rule can call it. */
function classify(
  { problem, response, status = 0, bodyError }: Answer,
  isGrpc: boolean,
): { names: string[]; detail: string } | undefined {
  if (problem) {
    const category = CATEGORY_OF_CODE[problem.code] ?? "adapter";
    const grpcName = { transient: "UNAVAILABLE", timeout: "DEADLINE_EXCEEDED" }[category as string];
    return { names: isGrpc && grpcName ? [category, grpcName] : [category], detail: problem.message };
  }
  const byStatus = status >= 400 ? [categoryOfStatus(status), String(status)] : [];
  if (bodyError) return { names: ["response_error", ...byStatus], detail: describeBodyError(bodyError) };
  const name = response?.grpcCode;
  return status >= 400
    ? { names: name ? [...byStatus, name] : byStatus, detail: `status ${name ?? status}` }
    : undefined;
}

function anyMatches(rules: readonly string[], names: readonly string[]): boolean {
  return rules.some((rule) => names.includes(grpcStatusNamed(rule) ?? rule.toLowerCase()));
}

/** The part of a rule that covers being throttled, which is all that a fuzz case is retried for. */
export function throttlingOnly({ max, on = [], failOn = [] }: Retry = {}): Retry | undefined {
  const names = ["transient", "429", "RESOURCE_EXHAUSTED"];
  return anyMatches(on.length > 0 ? on : DEFAULT_RULES, names) ? { max, on: ["429"], failOn } : undefined;
}

/**
 * The rule for asking a busy server again. After a 503 the request may have taken effect, so it must be safe to repeat.
 * A step that names a busy status is there to see it.
 */
export function whileBusy(max: number, node: BoundNode, expected: readonly StatusPattern[] = []): Retry | undefined {
  if (max === 0) return undefined;
  const busy = isRepeatable(methodOf(node)) ? [429, 503] : [429];
  const unexpected = busy.filter((status) => !expected.some((pattern) => statusMatches(pattern, status)));
  return unexpected.length > 0 ? { max, on: unexpected.map(String) } : undefined;
}

/** Gives the last answer, having recorded the retries and how the last failure was classified. */
export async function withRetries(
  step: Step,
  retry: Retry | undefined,
  attempt: () => Promise<Answer>,
): Promise<Answer> {
  const { record, run } = step;
  const { max = 0, on = [], failOn = [] } = retry ?? {};
  for (let retryAttempt = 0;; retryAttempt++) {
    const answer = await attempt();
    const failure = classify(answer, record.kind === "grpc");
    if (!failure) return answer;
    const { names, detail } = failure;
    const [category] = names;
    const isWanted = retryAttempt < max && anyMatches(on.length > 0 ? on : DEFAULT_RULES, names);
    const asked = (answer.response && requestedWaitMs(answer.response, run.clock.now())) ?? 0;
    const isRefused = anyMatches(failOn, names) || (isWanted && asked > LONGEST_WAIT_MS);
    if (isRefused || !isWanted) {
      if (isWanted && asked > LONGEST_WAIT_MS) {
        step.warn(`not retried: the server asked for a wait of ${formatDuration(asked)}, over 60s`);
      }
      record.errorClassification = { category, detail, action: isRefused ? "failed_fast" : "failed", retryAttempt };
      return answer;
    }
    const backoff = Math.min(FIRST_WAIT_MS * 2 ** retryAttempt, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 2);
    const wait = Math.max(backoff, asked);
    step.progress(`${detail}; retry ${retryAttempt + 1} of ${max} in ${formatDuration(wait)}`);
    await step.sleep(wait);
    step.noteRetry(detail, category);
  }
}
