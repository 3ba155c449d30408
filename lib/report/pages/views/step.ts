/** One step as its page shows it: the record, with each body cut to a size that a browser draws at once. */
import { shorten } from "../../../core/text.ts";
import { escapeKey, gjsonRaw } from "../../../query/gjson/mod.ts";
import { curlCommand } from "../../../run/curl.ts";
import type { RunMetadata } from "../../../run/outcome.ts";
import { type Attempt, type StepRecord, triesOf } from "../../../run/record.ts";
import { shownHeaders } from "../../../run/sent_with.ts";
import type { Body } from "../../../transport/body.ts";
import { describeEnd } from "../../../transport/stream/stream.ts";
import { BODY_CHARACTERS, type BodyView, bodyView } from "./body.ts";
import { cutValue, cutValues } from "./cut.ts";

/** `T` with a {@link BodyView} for each of its bodies. */
export type Shown<T> = T extends Body ? BodyView
  : T extends (infer Item)[] ? Shown<Item>[]
  : T extends { headers: object } | { request?: object; error?: string }
    ? { [K in keyof T]: K extends BodyHolder ? Shown<T[K]> : T[K] }
  : T;
type BodyHolder = "request" | "response" | "body" | "attempts" | "iterations";

export interface Visualizer {
  id: string;
  name: string;
  html: string;
  match?: { node?: string; bodyContains?: string; bodyPath?: string };
}

export interface StepView extends Shown<StepRecord> {
  curl?: string;
  /** How many messages the step has. `messages` holds only the last of them, each cut short. */
  messageCount?: number;
  /** How the stream ended, in words. */
  ending?: string;
  visualizers: { id: string; name: string }[];
  /** The step as its plan has it, and with defaults and layers applied. */
  planStep?: object | string;
  instantiatedStep?: object | string;
}

const MOST_MESSAGES = 200;

/** In the view, `attempts` holds the last try too. */
function shown<T extends Attempt & Pick<StepRecord, "attempts">>(exchange: T, most: number): Shown<T> {
  const { request, response, attempts } = exchange;
  return {
    ...exchange,
    request: request && { ...request, headers: shownHeaders(request), body: bodyView(request, most) },
    response: response && { ...response, body: bodyView(response, most) },
    attempts: attempts && triesOf(exchange).map((attempt) => shown(attempt, most / 16)),
  } as Shown<T>;
}

function matches({ match: { node, bodyContains, bodyPath } = {} }: Visualizer, step: StepRecord): boolean {
  const body = step.response?.body;
  if (!body?.isJson || (node && node !== step.node)) return false;
  return (!bodyContains || gjsonRaw(body.text, escapeKey(bodyContains)) !== undefined) &&
    (!bodyPath || (gjsonRaw(body.text, bodyPath) ?? "null") !== "null");
}

function writtenIn(plan: object | undefined, stepId: string): object | undefined {
  type Written = { id?: string; node?: string }[];
  const { steps = [], verification = [] } = (plan as { execution?: Record<string, Written> })?.execution ?? {};
  return steps.find(({ id, node }) => (id ?? node) === stepId) ??
    verification.find(({ id, node }) => (id ?? `verify_${node}`) === stepId);
}

export function stepView(
  step: StepRecord,
  metadata: RunMetadata,
  visualizers: readonly Visualizer[],
  most: number = BODY_CHARACTERS,
): StepView {
  const { request, response, iterations, resolutions, stepId, streamEnd, fuzz } = step;
  const mostOfValue = most / 8;
  return {
    ...shown(step, most),
    iterations: iterations?.map((one) => shown({ ...one, inputs: undefined, outputs: undefined }, most / 16)),
    inputs: cutValues(step.inputs, mostOfValue),
    outputs: cutValues(step.outputs, mostOfValue),
    displayOutputs: undefined,
    generated: undefined,
    fuzz: fuzz && { ...fuzz, value: cutValue(fuzz.value, mostOfValue) },
    resolutions: resolutions?.map((one) => ({
      ...one,
      rawValue: undefined,
      tried: undefined,
      finalValue: cutValue(one.finalValue, mostOfValue),
    })),
    ending: streamEnd && describeEnd(streamEnd),
    messages: step.messages?.slice(-MOST_MESSAGES).map(({ text, base64, ...message }) => ({
      ...message,
      text: text && shorten(text, most / 64),
      base64: base64 && shorten(base64, most / 64),
    })),
    messageCount: step.messages?.length,
    curl: request && (request.body?.size ?? 0) <= 8 * most ? curlCommand(request, response) : undefined,
    visualizers: visualizers.filter((one) => matches(one, step)).map(({ id, name }) => ({ id, name })),
    planStep: cutValue(writtenIn(metadata.plan, stepId), mostOfValue),
    instantiatedStep: cutValue(writtenIn(metadata.instantiatedPlan, stepId), mostOfValue),
  };
}
