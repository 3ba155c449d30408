/** One step as its page shows it: the record, with each body cut to a size that a browser draws at once. */
import { shorten } from "../../../core/text.ts";
import { escapeKey, gjsonRaw } from "../../../query/gjson/mod.ts";
import { curlCommand } from "../../../run/curl.ts";
import type { RunMetadata } from "../../../run/outcome.ts";
import type { StepRecord } from "../../../run/record.ts";
import { Body } from "../../../transport/body.ts";
import type { Request, Response } from "../../../transport/message.ts";

export interface BodyView {
  size: number;
  kind: "json" | "text" | "binary";
  text: string;
  cut?: boolean;
}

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
  visualizers: { id: string; name: string }[];
  /** The step as its plan has it, and with defaults and layers applied. */
  planStep?: object;
  instantiatedStep?: object;
}

export const BODY_CHARACTERS = 131_072;
const MOST_MESSAGES = 200;
const LONGEST_CURL_BODY = 1 << 20;

function bodyView(body: Body, most: number = BODY_CHARACTERS): BodyView {
  if (!body.isText) return { size: body.size, kind: "binary", text: "" };
  const cut = body.text.length > most || undefined;
  return {
    size: body.size,
    kind: (cut ? /^\s*[[{]/.test(body.text) : body.isJson) ? "json" : "text",
    text: body.text.slice(0, most),
    cut,
  };
}

function shown<T extends Pick<StepRecord, "request" | "response" | "attempts">>(exchange: T, most: number): Shown<T> {
  const withView = (message?: Request | Response) =>
    message && { ...message, body: message.body && bodyView(message.body, most) };
  const attempts = exchange.attempts?.map((attempt) => shown(attempt, most / 16));
  return { ...exchange, request: withView(exchange.request), response: withView(exchange.response), attempts } as Shown<
    T
  >;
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
  const { request, iterations, stepId } = step;
  return {
    ...shown(step, most),
    iterations: iterations?.map((one) => shown(one, most / 16)),
    messages: step.messages?.slice(-MOST_MESSAGES).map(({ text, base64, ...message }) => ({
      ...message,
      text: text && shorten(text, most / 64),
      base64: base64 && shorten(base64, most / 64),
    })),
    messageCount: step.messages?.length,
    curl: request && (request.body?.size ?? 0) <= LONGEST_CURL_BODY ? curlCommand(request) : undefined,
    visualizers: visualizers.filter((one) => matches(one, step)).map(({ id, name }) => ({ id, name })),
    planStep: writtenIn(metadata.plan, stepId),
    instantiatedStep: writtenIn(metadata.instantiatedPlan, stepId),
  };
}

/** What a GJSON path selects in a body. */
export function selectedView(body: Body, path: string): BodyView {
  return bodyView(new Body(gjsonRaw(body.text, path) ?? ""));
}
