/** Draws one finished step: its line, and for a failure what was expected, what came and where it is written. */
import { formatDuration } from "../../core/duration.ts";
import { counted, shorten, showValue } from "../../core/text.ts";
import { type StepOpening, type StepRecord, unmeantViolationsOf, violationsOf } from "../../run/record.ts";
import type { Body } from "../../transport/body.ts";
import { drawPlace } from "./draw.ts";
import { messageStart, receivedNote } from "./messages.ts";
import type { Painter, Style } from "./screen.ts";

const BODY_START = 400;
const LONGEST_MESSAGE = 600;
const MOST_VIOLATIONS = 10;
const MOST_CHECK_LINES = 30;
const LAST_MESSAGES = 5;

/** `addProduct (addItem)`, or the id alone when it already says the node. */
export function stepLabel({ stepId, node }: Pick<StepOpening, "stepId" | "node">): string {
  return !node || stepId.replace(/^verify_|_\d+$/g, "") === node ? stepId : `${stepId} (${node})`;
}

/** `201` or `NOT_FOUND`; nothing without a response. */
export function statusLabel(step: Pick<StepRecord, "response">): string {
  return String(step.response?.grpcCode ?? step.response?.status ?? "");
}

/** The start of a body, on one line. */
export function bodyStart(body: Body | undefined, length: number = BODY_START): string {
  if (!body) return "(no body)";
  if (!body.isText) return `(${counted(body.size, "byte")}, not text)`;
  const start = shorten(body.text.slice(0, length * 8).replace(/\s+/g, " ").trim(), length);
  return start.endsWith("…") ? `${start} (${counted(body.size, "byte")})` : start;
}

/** Most steps simply pass, and drawing them must cost next to nothing. */
function isPlain(step: StepRecord): boolean {
  const { skipped, expectFailure, retryCount, iterations, response, oasValidation, knownIssue, fuzz } = step;
  return step.passed && !step.messages &&
    !(skipped || expectFailure || retryCount || iterations || response?.redirects || oasValidation || knownIssue ||
      fuzz);
}

function failureWord({ error, validation, timedOut }: StepRecord): string {
  if (error) return "ERROR";
  if (timedOut) return "TIMED OUT";
  return validation?.passed === false ? "ASSERTIONS FAILED" : "FAILED";
}

/** What follows a step's status and time. */
export function stepNotes(step: StepRecord, painter: Painter): string[] {
  const notes: string[] = [];
  if (isPlain(step)) return notes;
  const note = (text: string, style: Style): void => {
    notes.push(painter.paint(text, style));
  };
  const { fuzz, knownIssue, iterations = [], response } = step;
  const violations = fuzz || step.expectFailure ? 0 : violationsOf(step).length;
  if (!step.passed && !fuzz) note(failureWord(step), "red");
  if (step.skipped) note(`skipped: ${step.skipped}`, "dim");
  if (step.expectFailure?.passed) note("refused as expected", "dim");
  if (step.retryCount) note(`retried ${step.retryCount}x: ${[...new Set(step.retriedOn)].join(", ")}`, "yellow");
  if (iterations.length > 1) note(`${iterations.length} requests`, "dim");
  const received = receivedNote(step);
  if (received) note(received, "dim");
  if (response?.redirects) note(`after ${counted(response.redirects.length, "redirect")}`, "dim");
  if (violations > 0) note(`OAS: ${violations} ${step.passed ? "warning(s)" : "violation(s)"}`, "yellow");
  for (const side of ["request", "response"] as const) {
    if (step.oasValidation?.[side]?.skipped) note(`OAS: ${side} not validated`, "dim");
  }
  if (knownIssue?.applied) note(`known issue until ${knownIssue.until}`, "yellow");
  if (fuzz) note(`fuzz ${fuzz.id} (${fuzz.mode}${fuzz.judgedAs ? `→${fuzz.judgedAs}` : ""})`, "dim");
  if (fuzz?.finding) note(`[${fuzz.finding}]`, fuzz.fails ? "red" : "yellow");
  return notes;
}

export function stepLine(step: StepRecord, painter: Painter, labelWidth: number): string {
  const label = painter.paint(step.fuzz ? step.stepId.padEnd(labelWidth + 16) : stepLabel(step).padEnd(labelWidth));
  const status = painter.paint(statusLabel(step).padEnd(3), step.passed ? "green" : "red");
  const time = painter.paint(formatDuration(step.durationMs).padStart(5), "dim");
  return stepNotes(step, painter).reduce((line, note) => `${line}  ${note}`, `${label} ${status}  ${time}`);
}

/** Whether a step's `failure` says something that its failed checks do not. */
function isUnexplained({ validation, responseBodyError }: StepRecord): boolean {
  const failed = validation?.results.filter((check) => !check.passed) ?? [];
  return responseBodyError !== undefined || failed.every(({ type }) => type === "until");
}

function failureLines(step: StepRecord, painter: Painter): string[] {
  const red = (text: string): string => painter.paint(shorten(text, LONGEST_MESSAGE), "red");
  const field = (name: string, text: string): string =>
    `${painter.paint(name.padEnd(9), "dim")} ${painter.paint(text)}`;
  const checks = step.validation?.results.filter((check) => !check.passed) ?? [];
  const reason = step.error ?? (isUnexplained(step) ? step.failure : undefined);
  const { request, response, messages = [] } = step;
  return [
    ...reason ? [red(reason)] : [],
    ...checks.flatMap(({ type, message, source }) => [
      ...`${type}: ${message}`.split("\n").slice(0, MOST_CHECK_LINES).map(red),
      ...source ? drawPlace(source, painter) : [],
    ]),
    ...step.source && !checks.some((check) => check.source) ? drawPlace(step.source, painter) : [],
    ...request
      ? [field("request:", `${request.protocol ? "" : `${request.method} `}${shorten(request.url, 400)}`)]
      : [],
    ...request?.body && response ? [field("sent:", bodyStart(request.body, BODY_START / 2))] : [],
    ...response
      ? [field("response:", `${statusLabel(step)} ${response.stream ? "(an open stream)" : bodyStart(response.body)}`)]
      : [],
    ...messages.length > LAST_MESSAGES ? [field("", `… after ${messages.length - LAST_MESSAGES} more`)] : [],
    ...messages.slice(-LAST_MESSAGES).map((message) => field(`${message.direction}:`, messageStart(message))),
    ...step.evidence?.map(({ kind, path }) => field(`${kind}:`, path)) ?? [],
  ];
}

/** The lines beneath a step's own. Fuzz cases have none: their findings are drawn together at the end. */
export function stepDetails(step: StepRecord, painter: Painter): string[] {
  if (step.fuzz || (isPlain(step) && !step.displayOutputs && !step.warnings && !step.whenError)) return [];
  const yellow = (text: string): string => painter.paint(shorten(text, LONGEST_MESSAGE), "yellow");
  const violations = unmeantViolationsOf(step);
  const { knownIssue } = step;
  return [
    ...step.displayOutputs?.map(({ label, value }) =>
      painter.paint(shorten(`${label}: ${typeof value === "string" ? value : showValue(value)}`, 200))
    ) ?? [],
    ...step.warnings?.map((warning) => yellow(`warning: ${warning}`)) ?? [],
    ...violations.slice(0, MOST_VIOLATIONS).map(({ side, path, message }) => yellow(`OAS ${side} ${path}: ${message}`)),
    ...violations.length > MOST_VIOLATIONS ? [yellow(`… and ${violations.length - MOST_VIOLATIONS} more`)] : [],
    ...step.whenError ? [yellow(`ran because its "when" could not be evaluated: ${step.whenError}`)] : [],
    ...step.passed ? [] : failureLines(step, painter),
    ...knownIssue?.applied ? [yellow(`known issue: ${knownIssue.reason} ${knownIssue.url ?? ""}`.trim())] : [],
    ...knownIssue?.resolved ? [yellow("this step passes, so its knownIssue can be deleted")] : [],
  ];
}
