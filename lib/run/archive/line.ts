/**
 * A step as one line of an archive. The line starts with the keys that a listing needs, ending in `durationMs`, so a
 * reader can list a huge archive without parsing its bodies.
 */
import { type Json, parseJson, tryParseJson } from "../../core/json.ts";
import { uniqueText } from "../../core/random.ts";
import { gjsonRaw } from "../../query/gjson/mod.ts";
import { skipValue } from "../../query/gjson/scan.ts";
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
  return {
    stepId,
    node,
    kind,
    phase,
    parent,
    cleanupFor,
    passed,
    skipped,
    status,
    grpcCode,
    outputNames,
    startTime,
    durationMs,
  };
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
  return [body.size > 65_536 && !body.charset ? body.bytes : body.text, size];
}

/** The line, in pieces, so that a large body is written from where it lies and never parsed. */
export function lineOf(step: StepRecord): (string | Uint8Array)[] {
  const bodies: Body[] = [];
  function withMark(message: Request | Response | undefined): object | undefined {
    if (!message?.body) return message;
    bodies.push(message.body);
    return { ...message, body: `${MARK}${bodies.length - 1}` };
  }
  function withMarks(exchange: Exchange & { attempts?: Exchange[] }): object {
    const { request, response, attempts } = exchange;
    return {
      ...exchange,
      request: withMark(request),
      response: withMark(response),
      attempts: attempts?.map(withMarks),
    };
  }
  const text = JSON.stringify({ ...headOf(step), ...withMarks(step), iterations: step.iterations?.map(withMarks) });
  const [first, ...rest] = text.split(`"${MARK}`);
  const pieces: (string | Uint8Array)[] = [first];
  for (const tail of rest) pieces.push(...bodyParts(bodies[parseInt(tail)]), tail.slice(tail.indexOf('"') + 1));
  return pieces;
}

export interface StoredMessage {
  headers?: object;
  body?: Json | Body;
  bodyEncoding?: string;
  bodyBytes?: number;
}

function reviveBody(message: StoredMessage): void {
  const { body, bodyEncoding, bodyBytes } = message;
  if (body === undefined || body instanceof Body) return;
  if (bodyEncoding === "base64") message.body = new Body(Uint8Array.fromBase64(String(body)), bodyBytes);
  else message.body = new Body(bodyEncoding === "text" ? String(body) : JSON.stringify(body), bodyBytes);
  delete message.bodyEncoding;
  delete message.bodyBytes;
}

/** The requests and responses of a stored step, those of its earlier tries and its iterations included. */
export function storedMessages(step: StepRecord): StoredMessage[] {
  const exchanges = [step, ...step.iterations ?? []].flatMap((last) => [last, ...last.attempts ?? []]);
  return exchanges.flatMap(({ request, response }) => [request, response]).filter((message) => message !== undefined);
}

const LONG_LINE = 1 << 20;

/** The line with each JSON body written as text, which no depth of nesting can make unreadable. */
function withTextBodies(line: string): string {
  const opening = /"body":(?=[[{])/g;
  let text = "";
  let copied = 0;
  while (opening.test(line)) {
    const start = opening.lastIndex;
    const end = skipValue(line, opening.lastIndex);
    if (!line.startsWith(',"bodyBytes":', end)) continue;
    text += `${line.slice(copied, start)}${JSON.stringify(line.slice(start, end))},"bodyEncoding":"text"`;
    copied = end;
    opening.lastIndex = end;
  }
  return text + line.slice(copied);
}

function parseWhole(line: string): unknown {
  return tryParseJson(line) ?? parseJson(withTextBodies(line));
}

/** A long line's response body is lifted out as text, since building it only to write it again is most of the work. */
function parseLine(line: string): unknown {
  const raw = line.length > LONG_LINE ? gjsonRaw(line, "response.body") : undefined;
  if (raw === undefined || raw.length < LONG_LINE || raw[0] === '"') return parseWhole(line);
  const at = line.indexOf('"body":', line.indexOf(',"response":{')) + '"body":'.length;
  const rest = line.startsWith(raw, at) && tryParseJson(`${line.slice(0, at)}null${line.slice(at + raw.length)}`);
  const { response } = (rest || {}) as { response?: StoredMessage };
  if (response?.body !== null) return parseWhole(line);
  response.body = new Body(raw, response.bodyBytes);
  delete response.bodyBytes;
  return rest;
}

/** Turns a step as JSON has it into a record, in place. */
export function reviveStep(stored: object): StepRecord {
  const step = stored as StepRecord;
  storedMessages(step).forEach(reviveBody);
  return step;
}

/** The reverse of {@link lineOf}. The line may start with the comma that follows the one before. */
export function parseStep(line: string): StepRecord {
  return reviveStep(parseLine(line.replace(/^,/, "")) as object);
}
