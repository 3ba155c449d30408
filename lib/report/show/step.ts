/** One stored step: what it sent and got, where its inputs came from, and how it was judged. */
import { formatDuration } from "../../core/duration.ts";
import type { JsonObject } from "../../core/json.ts";
import { placeLabel } from "../../core/place.ts";
import { counted, shorten, showValue } from "../../core/text.ts";
import { type Attempt, type Resolution, type StepRecord, triesOf } from "../../run/record.ts";
import { describeEnd } from "../../transport/stream/stream.ts";
import { resultWord } from "../formats/explain.ts";
import { snakeKeys } from "../json.ts";
import { indented } from "../terminal/draw.ts";
import { messageStart } from "../terminal/messages.ts";
import { columns, type Painter } from "../terminal/screen.ts";
import { statusLabel, stepDetails, stepLabel, stepNotes } from "../terminal/step.ts";

const LONGEST_VALUE = 120;
const MOST_MESSAGES = 50;

export function stepJson(step: StepRecord): object {
  const { request, response } = step;
  return snakeKeys({
    stepId: step.stepId,
    node: step.node,
    cleanup: step.phase === "cleanup" || undefined,
    cleanupFor: step.cleanupFor,
    method: request?.method,
    url: request?.url,
    status: response?.status,
    grpcStatus: response?.grpcCode,
    passed: step.passed,
    durationMs: step.durationMs,
    retries: step.retryCount,
    retriedOn: step.retriedOn,
    tries: step.attempts &&
      triesOf(step).map(({ response, error, reason, durationMs }) =>
        snakeKeys({ status: response?.status, error, reason, durationMs })
      ),
    error: step.error,
    failure: step.failure,
    inputs: step.inputs,
    outputs: step.outputs,
    validation: step.validation,
    oasValidation: step.oasValidation,
    requestBodyBytes: request?.body?.size,
    responseBodyBytes: response?.body?.size,
    redirects: response?.redirects,
    iterations: step.iterations?.map((one) =>
      snakeKeys({ url: one.request?.url, status: one.response?.status, untilMet: one.untilMet })
    ),
    repeatStop: step.repeatStop,
    stream: response?.stream,
    via: step.via,
    messageCount: step.messages?.length,
    streamEnd: step.streamEnd && snakeKeys(step.streamEnd),
    resolutions: step.resolutions,
    warnings: step.warnings,
    source: step.source,
  });
}

function origin({ source, layer, fromStep, fromOutput, fromInput, expression, poolRef, error }: Resolution): string {
  const detail = error ?? expression ?? poolRef ?? [fromStep, fromOutput ?? fromInput].filter(Boolean).join(".");
  return [source, detail, layer && `(layer ${layer})`].filter(Boolean).join(" ");
}

export function stepLines(step: StepRecord, painter: Painter): string[] {
  const { request, response, resolutions = [], messages = [], iterations = [], streamEnd } = step;
  const section = (title: string, rows: string[][] = []): string[] =>
    rows.length > 0
      ? ["", `${title}:`, ...columns(rows.map((row) => row.map((cell) => painter.paint(cell))), "  ")]
      : [];
  const values = (object: JsonObject = {}): string[][] =>
    Object.entries(object).map(([name, value]) => [name, shorten(showValue(value), LONGEST_VALUE)]);
  const tries = (all: readonly Attempt[] = []): string[][] =>
    all.map((one, index) => [
      `${index + 1}`,
      one.error ?? statusLabel(one),
      formatDuration(one.durationMs),
      one.request?.url ?? "",
      one.reason ? `tried again: ${shorten(one.reason, LONGEST_VALUE)}` : "",
    ]);
  const inputs = resolutions.length === 0 ? values(step.inputs) : resolutions.map((one) => {
    const value = step.inputs?.[one.inputName];
    return [one.inputName, value === undefined ? "-" : shorten(showValue(value), LONGEST_VALUE), origin(one)];
  });
  const size = (bytes = 0): string => counted(bytes, "byte");
  const facts = [
    ["request", request && `${request.protocol ? "" : `${request.method} `}${request.url}`],
    ["status", response && `${statusLabel(step)} ${response.grpcMessage ?? ""}`.trim()],
    ["bodies", request && `${size(request.body?.size)} sent, ${size(response?.body?.size)} received`],
    ["opened", response?.stream && `a stream (${response.stream})`],
    ["stream", step.via && `${step.via}${streamEnd ? `, which ${describeEnd(streamEnd)}` : ""}`],
    ["cleanup for", step.cleanupFor],
    ["written at", step.source && placeLabel(step.source)],
  ].flatMap(([name, value]) => (value ? [painter.paint(`${name}: ${value}`)] : []));
  const result = paintedResult(step, painter);
  const details = stepDetails({ ...step, displayOutputs: undefined }, painter);
  return [
    [painter.paint(stepLabel(step), "bold"), result, formatDuration(step.durationMs), ...stepNotes(step, painter)].join(
      "  ",
    ),
    ...facts,
    ...details.length > 0 ? ["", ...indented(details, 2)] : [],
    ...section("inputs", inputs),
    ...section(
      messages.length > MOST_MESSAGES ? `messages (the last ${MOST_MESSAGES} of ${messages.length})` : "messages",
      messages.slice(-MOST_MESSAGES).map((message) => [message.direction, messageStart(message)]),
    ),
    ...section("outputs", values(step.outputs)),
    ...section(
      "checks",
      step.validation?.results.map((one) => [resultWord(one), one.type, shorten(one.message, 300)]),
    ),
    ...section("redirects", response?.redirects?.map(({ status, to }) => [`${status}`, to])),
    ...section("tries", tries(triesOf(step))),
    ...iterations.flatMap((one, index) => section(`tries of request ${index + 1}`, tries(triesOf(one)))),
    ...section(`requests (stopped: ${step.repeatStop})`, tries(iterations)),
  ];
}

const RESULT_STYLES = { skip: "dim", pass: "green", FAIL: "red" } as const;

export function paintedResult(step: Pick<StepRecord, "skipped" | "passed">, painter: Painter): string {
  return painter.paint(resultWord(step), RESULT_STYLES[resultWord(step)]);
}
