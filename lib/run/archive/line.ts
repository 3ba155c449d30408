/**
 * A step as one line of an archive. The line starts with the keys that a listing needs, ending in `durationMs`, so a
 * reader can list a huge archive without parsing its bodies.
 */
import { parseJson } from "../../core/json.ts";
import { uniqueText } from "../../core/random.ts";
import type { Request, Response } from "../../transport/message.ts";
import type { Exchange, StepOpening, StepRecord } from "../record.ts";
import { bodyPieces, liftBodies, reviveBody, type StoredMessage } from "./bodies.ts";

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

/** The line, in pieces, so that a large body is written from where it lies and never parsed. */
export function lineOf(step: StepRecord): (string | Uint8Array)[] {
  const bodies: (string | Uint8Array)[][] = [];
  function withMark(message: Request | Response | undefined): object | undefined {
    if (!message?.body) return message;
    bodies.push(bodyPieces(message, message.body));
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
  for (const tail of rest) pieces.push(...bodies[parseInt(tail)], tail.slice(tail.indexOf('"') + 1));
  return pieces;
}

/** The requests and responses of a stored step, those of its earlier tries and its iterations included. */
export function storedMessages(step: StepRecord): StoredMessage[] {
  const exchanges = [step, ...step.iterations ?? []].flatMap((last) => [last, ...last.attempts ?? []]);
  return exchanges.flatMap(({ request, response }) => [request, response]).filter((message) => message !== undefined);
}

/** The reverse of {@link lineOf}. The line may start with the comma that follows the one before. */
export function parseStep(line: string): StepRecord {
  const { rest, bodies } = liftBodies(line.replace(/^,/, ""));
  const step = parseJson(rest) as unknown as StepRecord;
  for (const message of storedMessages(step)) reviveBody(message, bodies[Number(message.body)]);
  return step;
}
