/**
 * A step as one line of an archive. The line starts with the keys that a listing needs, ending in `durationMs`, so a
 * reader can list a huge archive without parsing its bodies.
 */
import { type Json, parseJson } from "../../core/json.ts";
import { uniqueText } from "../../core/random.ts";
import { utf8 } from "../../core/text.ts";
import { Body } from "../../transport/body.ts";
import type { Request, Response } from "../../transport/message.ts";
import type { Exchange, StepOpening, StepRecord } from "../record.ts";

/** A step without its bodies. */
export interface StepHead extends Omit<StepOpening, "description"> {
  passed: boolean;
  skipped?: string;
  status?: number;
  grpcCode?: string;
  outputNames?: string[];
  startTime: string;
  durationMs: number;
}

export function headOf(step: StepRecord): StepHead {
  const { stepId, node, kind, phase, parent, cleanupFor, passed, skipped, response, startTime, durationMs } = step;
  const outputNames = step.outputs && Object.keys(step.outputs).sort();
  const { status, grpcCode } = response ?? {};
  const head = { stepId, node, kind, phase, parent, cleanupFor, passed, skipped, status, grpcCode, outputNames };
  return { ...head, startTime, durationMs };
}

/** The head of a line that we wrote, or `undefined` if `start` stops short of its end. */
export function parseHead(start: string): StepHead | undefined {
  const end = /,"durationMs":\d+(?=[,}])/.exec(start);
  return end ? JSON.parse(`${start.slice(0, end.index + end[0].length)}}`) : undefined;
}

/** Stands where a body goes until the body's own bytes are spliced in. No data can guess it. */
const MARK = `body-${uniqueText(24, 36)}`;

function bodyParts(body: Body): (string | Uint8Array)[] {
  const size = `,"bodyBytes":${body.size}`;
  if (!body.isText) return [`"${body.bytes.toBase64()}","bodyEncoding":"base64"${size}`];
  if (!body.isJson) return [`${JSON.stringify(body.text)},"bodyEncoding":"text"${size}`];
  // In valid JSON a raw line break can only be spacing. A byte order mark is in the bytes but not in the text.
  if (body.text.includes("\n") || body.text.includes("\r") || body.bytes[0] === 0xef) {
    return [body.text.replace(/[\r\n][\r\n\t ]*/g, ""), size];
  }
  return [body.size > 65_536 ? body.bytes : body.text, size];
}

/** The line, in pieces, so that a large body is written from where it lies and never parsed. */
export function lineOf(step: StepRecord, prefix: string): Uint8Array[] {
  const bodies: Body[] = [];
  const marked = (message: Request | Response | undefined) =>
    message?.body ? (bodies.push(message.body), { ...message, body: `${MARK}${bodies.length - 1}` }) : message;
  const mark = (exchange: Exchange & { attempts?: Exchange[] }): object => ({
    ...exchange,
    request: marked(exchange.request),
    response: marked(exchange.response),
    attempts: exchange.attempts?.map(mark),
  });
  const text = JSON.stringify({ ...headOf(step), ...mark(step), iterations: step.iterations?.map(mark) });
  const [first, ...rest] = text.split(`"${MARK}`);
  const pieces: Uint8Array[] = [];
  let pending = prefix + first;
  for (const tail of rest) {
    for (const part of [...bodyParts(bodies[parseInt(tail)]), tail.slice(tail.indexOf('"') + 1)]) {
      if (typeof part === "string") pending += part;
      else pieces.push(utf8(pending), part), pending = "";
    }
  }
  return [...pieces, utf8(pending)];
}

interface StoredMessage {
  headers?: object;
  body?: Json | Body;
  bodyEncoding?: string;
  bodyBytes?: number;
}

function reviveExchange(exchange: Exchange & { attempts?: Exchange[] }): void {
  for (const message of [exchange.request, exchange.response] as (StoredMessage | undefined)[]) {
    if (message) message.headers ??= {};
    if (message?.body === undefined) continue;
    const { body, bodyEncoding, bodyBytes } = message;
    // AAT's own archives have neither key, and there a string is a body that was not JSON.
    const isText = typeof body === "string" && (bodyEncoding === "text" || bodyBytes === undefined);
    const content = bodyEncoding === "base64" ? Uint8Array.fromBase64(String(body)) : undefined;
    message.body = new Body(content ?? (isText ? body : JSON.stringify(body)), bodyBytes);
    delete message.bodyEncoding;
    delete message.bodyBytes;
  }
  exchange.attempts?.forEach(reviveExchange);
}

/** Turns a stored step back into a record, filling in what AAT's own archives lack. */
export function reviveStep(stored: string | object, isCleanup: boolean): StepRecord {
  const step = (typeof stored === "string" ? parseJson(stored) : stored) as StepRecord & { duration_ms?: number };
  [step, ...step.iterations ?? []].forEach(reviveExchange);
  step.stepId ??= step.node;
  step.kind ??= step.request?.protocol ?? "http";
  step.phase ??= isCleanup ? "cleanup" : step.stepId.startsWith("verify_") ? "verification" : "main";
  step.durationMs ??= step.duration_ms ?? 0;
  const answered = step.expectFailure?.passed ?? ((step.response?.status ?? 0) < 400 && !step.responseBodyError);
  step.passed ??= !step.error && answered && step.validation?.passed !== false;
  return step;
}
