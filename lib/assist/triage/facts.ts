/** What is known of one failed step, for the rules to read and for people to check them against. */
import { shorten } from "../../core/text.ts";
import { bodyStart, statusLabel } from "../../report/terminal/step.ts";
import type { StoredRun } from "../../run/archive/read.ts";
import { type Check, type Exchange, type StepRecord, unmeantViolationsOf } from "../../run/record.ts";
import { describeChanges, type FormChange, formChanges } from "./difference.ts";

/** A failed step among its neighbours. */
export interface FailedStep {
  step: StepRecord;
  /** The steps just before it, each with the same step in the last passing run. */
  earlier: { step: StepRecord; before?: StepRecord }[];
  /** The same step in the last passing run. */
  before?: StepRecord;
  beforeRunId?: string;
  /** The same step in the run's earlier attempts. */
  reruns: StepRecord[];
}

export interface Facts extends FailedStep {
  /** 0 without a response. */
  status: number;
  /** The status that the test wants, with 0 for a digit that is free. */
  expected?: number;
  /** The start of the response. */
  said: string;
  checks: Check[];
  violations: { side: string; path: string; message: string; rule?: string }[];
  /** What each earlier try came to, such as `503` or `timeout`. */
  tries: string[];
  /** Against the last passing run. The response's are known only if both statuses are of one class. */
  requestChanges: FormChange[];
  responseChanges: FormChange[];
  /** The nearest earlier step whose response has lost something since the last passing run. */
  upstream?: { stepId: string; changes: FormChange[] };
}

const MOST_EARLIER = 30;

export function inItsHistory(
  step: StepRecord,
  run: StoredRun,
  passing: StoredRun | undefined,
  attempts: StoredRun[],
): FailedStep {
  const stepIn = (other: StoredRun | undefined, id: string) => other?.steps.find(({ stepId }) => stepId === id)?.load();
  const index = run.steps.findIndex(({ stepId }) => stepId === step.stepId);
  const earlier = run.steps.slice(Math.max(0, index - MOST_EARLIER), index)
    .map((one) => ({ step: one.load(), before: stepIn(passing, one.stepId) }));
  const before = stepIn(passing, step.stepId);
  const reruns = attempts.flatMap((attempt) => stepIn(attempt, step.stepId) ?? []);
  return { step, earlier, before: before?.passed ? before : undefined, beforeRunId: passing?.metadata.runId, reruns };
}

export function resultOf(exchange: Exchange): string {
  return statusLabel(exchange) || (exchange.errorCode ?? "an error");
}

export function statusClass(status: number | undefined): number {
  return Math.floor((status ?? 0) / 100);
}

function expectedStatus({ step, before }: FailedStep): number | undefined {
  const checks = step.validation?.results ?? [];
  const named = checks.find(({ type }) => type === "status");
  const written = step.expectFailure?.expected[0] ?? (named?.passed ? step.response?.status : named?.expected) ??
    checks.map(({ expr }) => /\$statusCode\s*==\s*(\d{3})/.exec(expr ?? "")?.[1]).find(Boolean);
  return Number(String(written).replace(/x/gi, "0")) || (step.expectFailure ? 400 : before?.response?.status);
}

function responseChanges(before: Exchange | undefined, { response }: Exchange): FormChange[] {
  const earlier = before?.response;
  if (!earlier || !response?.body?.isJson || statusClass(earlier.status) !== statusClass(response.status)) return [];
  return formChanges(earlier.body?.shallowJson, response.body.shallowJson);
}

export function factsOf(found: FailedStep): Facts {
  const { step, before, earlier, reruns } = found;
  const { request, response } = step;
  return {
    ...found,
    status: response?.status ?? 0,
    expected: expectedStatus(found),
    said: [response?.grpcMessage, response?.body?.text.slice(0, 4000)].filter(Boolean).join(" "),
    checks: step.validation?.results.filter(({ passed }) => !passed) ?? [],
    violations: unmeantViolationsOf(step),
    tries: [...reruns.flatMap((rerun) => [...rerun.attempts ?? [], rerun]), ...step.attempts ?? []].map(resultOf),
    requestChanges: before && request ? formChanges(before.request?.body?.shallowJson, request.body?.shallowJson) : [],
    responseChanges: responseChanges(before, step),
    upstream: earlier.map((one) => ({ stepId: one.step.stepId, changes: responseChanges(one.before, one.step) }))
      .findLast(({ changes }) => changes.some(({ kind }) => kind !== "added")),
  };
}

function sinceLastPass({ step, before, beforeRunId, ...facts }: Facts): string[] {
  if (!before) {
    return [beforeRunId ? `${beforeRunId} passed without this step` : "no earlier passing run to compare with"];
  }
  const { requestChanges, responseChanges, upstream } = facts;
  const originOf = ({ request }: StepRecord) => URL.parse(request?.url ?? "")?.origin;
  const then = originOf(before);
  const now = originOf(step);
  const sent = requestChanges.length > 0 ? `the request differs: ${describeChanges(requestChanges)}` : undefined;
  return [
    `it passed in ${beforeRunId}${before.response ? ` with ${resultOf(before)}` : ""}`,
    then && now && then !== now && `that run called ${then}`,
    sent ?? (step.request?.body && "the request's body has the same fields as then"),
    responseChanges.length > 0 && `in the response, ${describeChanges(responseChanges)}`,
    upstream && `in the response of ${upstream.stepId}, ${describeChanges(upstream.changes)}`,
  ].filter((line) => typeof line === "string");
}

/** The facts in words, one to a line. */
export function evidenceOf(facts: Facts): string[] {
  const { step, status, checks, violations, tries, reruns } = facts;
  const reason = step.error ?? (checks.length === 0 ? step.failure : undefined);
  const isOdd = status >= 400 || step.response?.body?.isJson === false;
  return [
    ...reason ? [reason] : [],
    ...checks.slice(0, 3).map(({ message }) => message),
    ...isOdd ? [`the response was ${resultOf(step)} ${bodyStart(step.response?.body, 160)}`] : [],
    ...violations.slice(0, 3).map(({ side, path, message }) =>
      `the ${side} breaks the contract at ${path}: ${message}`
    ),
    ...violations.length === 0 && step.oasValidation?.response?.valid ? ["the response keeps to the contract"] : [],
    ...tries.length > 0 ? [`the tries gave ${[...tries, resultOf(step)].join(", ")}`] : [],
    ...reruns.some(({ passed }) => passed) ? ["it passed in an earlier attempt of this run"] : [],
    ...sinceLastPass(facts),
  ].map((line) => shorten(line.replace(/\s+/g, " "), 300));
}
