/** The steps that use an open stream: `send` and `receive`. */
import { collecting, locating, problem } from "../../../core/diagnostic.ts";
import { formatDuration, millisecondsOf } from "../../../core/duration.ts";
import { bareObject, type JsonObject } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { counted } from "../../../core/text.ts";
import { evaluate } from "../../../expr/evaluate.ts";
import { parseExpression } from "../../../expr/parse.ts";
import type { Check } from "../../../run/record.ts";
import type { Step } from "../../../run/step.ts";
import { DEFAULT_TIMEOUT_MS } from "../../../transport/message.ts";
import { describeEnd, messageValue, sizeOf, type Stream, type StreamEnd } from "../../../transport/stream/stream.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { closeCodeTargets } from "../format/statuses.ts";
import type { Receive } from "../format/stream.ts";
import type { MessagesRead } from "../resolve/messages.ts";
import type { StepScope } from "../resolve/scope.ts";
import { judgeCheck } from "./checks.ts";
import type { Flow } from "./flow.ts";
import { judgeOutputs } from "./verdict.ts";

function streamOf(flow: Flow, { via = "" }: PlannedStep, { record }: Step): Stream {
  record.via = flow.recordedId(via);
  return flow.streams.get(record.via);
}

export async function sendVia(flow: Flow, planned: PlannedStep, scope: StepScope): Promise<JsonObject> {
  const { step, step: { run, signal, record } } = scope;
  const { send: written, close } = planned;
  const stream = streamOf(flow, planned, step);
  if (written !== undefined) {
    const value = locating(spanOf(planned, "send"), () => scope.expand(written));
    const text = typeof value === "string" ? value : JSON.stringify(value);
    step.noteMessage("sent", { type: "message", text });
    await stream.send(text, { timeoutMs: flow.target.timeoutMs, signal, secrets: run.secrets, stepId: record.stepId });
  }
  if (close) stream.finish();
  return await judgeOutputs(flow, planned, scope, bareObject());
}

/** Why reading stopped, and how `until` came out on the last message. */
interface Stop {
  cause: "met" | "count" | "timeout" | StreamEnd;
  until?: Check;
}

/** In a replay, `until` cannot hold of a value that the archive hides. It is met where the recorded step stopped. */
function isMetAsRecorded(step: Step, until: Check): boolean {
  const { run, record } = step;
  return run.recordedStep?.(record.stepId)?.messages?.length === record.messages?.length && step.isExcused(until);
}

/** A message that `until` cannot be evaluated on, such as a heartbeat that lacks its fields, is passed over. */
async function readMessages(
  stream: Stream,
  receive: Receive,
  timeoutMs: number,
  scope: StepScope,
  read: MessagesRead,
): Promise<Stop> {
  const { step } = scope;
  const count = receive.count ?? (receive.end || receive.until !== undefined ? Infinity : 1);
  const deadline = performance.now() + timeoutMs;
  let until: Check | undefined;
  let size = 0;
  while (read.messages.length < count) {
    const arrival = await stream.next(deadline, step.signal);
    if (arrival.kind === "timeout") return { cause: "timeout", until };
    if (arrival.kind === "end") return { cause: arrival.end, until };
    size += sizeOf(arrival.message);
    if (size > limit("STREAM_BYTES")) throw overLimit("STREAM_BYTES", "the stream");
    if (read.messages.length === limit("STREAM_MESSAGES")) throw overLimit("STREAM_MESSAGES", "the stream");
    step.noteMessage("received", arrival.message);
    read.messages.push(messageValue(arrival.message));
    if (receive.until === undefined) continue;
    until = { ...judgeCheck(receive.until, scope), type: "until" };
    if (until.passed || isMetAsRecorded(step, until)) return { cause: "met", until };
  }
  return { cause: until ? "count" : "met", until };
}

/** What the step was waiting for, such as `3 messages`. */
function awaited({ until, count = 1, end }: Receive): string {
  if (end) return "the end of the stream";
  return until === undefined ? counted(count, "message") : until.replace(/\s+/g, " ").trim();
}

/** Whether a check says that `closed.code` is this code, which is then no failure. */
function isNamed({ code }: StreamEnd, { check = [] }: PlannedStep, scope: StepScope): boolean {
  const targets = check.map(parseExpression).flatMap(closeCodeTargets);
  const named = targets.flatMap((target) => collecting([], () => evaluate(target, scope, scope)) ?? []);
  return named.some((one) => one === code);
}

/** Why the step fails for the way that its reading stopped, if it does. */
function failureOf({ cause }: Stop, planned: PlannedStep, scope: StepScope, timeoutMs: number): string | undefined {
  const { receive = {} } = planned;
  if (cause === "met") return undefined;
  const got = `got ${counted(scope.read?.messages.length ?? 0, "message")}`;
  if (cause === "count") return `${got}, and none met ${awaited(receive)}`;
  if (cause === "timeout") {
    return `timed out after ${formatDuration(timeoutMs)} waiting for ${awaited(receive)}; ${got}`;
  }
  if (!receive.end) return `was waiting for ${awaited(receive)} when the stream ${describeEnd(cause)}; ${got}`;
  return cause.isFailure && !isNamed(cause, planned, scope)
    ? `${got}, and the stream ${describeEnd(cause)}`
    : undefined;
}

export async function receiveVia(flow: Flow, planned: PlannedStep, scope: StepScope): Promise<JsonObject | undefined> {
  const { step, step: { record } } = scope;
  const { receive = {} } = planned;
  const stream = streamOf(flow, planned, step);
  const timeoutMs = millisecondsOf(receive.timeout) || (flow.target.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const read: MessagesRead = { messages: [] };
  scope.read = read;
  record.messages = [];
  const stop = await readMessages(stream, receive, timeoutMs, scope, read);
  if (stop.cause === "timeout") record.timedOut = true;
  if (typeof stop.cause === "object") {
    const { error, errorCode = "network" } = stop.cause;
    record.streamEnd = stop.cause;
    read.end = stop.cause;
    if (error !== undefined) throw problem(errorCode, `${error}; got ${counted(read.messages.length, "message")}`);
  }
  const failure = failureOf(stop, planned, scope, timeoutMs);
  if (failure) step.fail(failure);
  if (stop.until) step.check(stop.until, spanOf(receive, "until"));
  return failure ? undefined : await judgeOutputs(flow, planned, scope, bareObject());
}
