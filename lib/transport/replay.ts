/** Stands in for the network: answers each request with what was recorded, and notes how the request has changed. */
import { problem } from "../core/diagnostic.ts";
import { parseJson, sortedJson } from "../core/json.ts";
import { REDACTED } from "../core/secrets.ts";
import { fitsPieces } from "../core/text.ts";
import type { Body } from "./body.ts";
import { mergeHeaders, type Request, type Response, type Send } from "./message.ts";

export interface Recording {
  request?: Request;
  response?: Response;
  error?: string;
  errorCode?: string;
}

/** A request as lines. One side is empty for a request that was only recorded, or is only sent now. */
export interface Divergence {
  stepId: string;
  /** Which of the step's requests, from 1. */
  request: number;
  recorded: string[];
  now: string[];
}

function bodyLines(body: Body | undefined): string[] {
  if (!body?.size) return [];
  if (body.json !== undefined) return JSON.stringify(parseJson(sortedJson(body.json)), null, 2).split("\n");
  // Bytes are read one for one, so that the text parts of an upload still compare as lines.
  return (body.isText ? body.text : new TextDecoder("latin1").decode(body.bytes)).split(/\r?\n/);
}

/** Neither the order of headers and JSON keys nor JSON's spacing is a difference. */
function requestLines({ method, url, headers, body }: Request): string[] {
  const fields = Object.entries(headers).map(([name, value]) => `${name.toLowerCase()}: ${value}`).sort();
  return [`${method} ${url}`, ...fields, ...body?.size ? ["", ...bodyLines(body)] : []];
}

/** Whatever was hidden in the recorded line may be anything now. */
export function fitsLine(recorded: string, now: string): boolean {
  return recorded === now || fitsPieces(recorded.split(/"?\[REDACTED\]"?/), now);
}

function fitsRequest(recorded: Request, now: Request): boolean {
  const recordedLines = requestLines(recorded);
  const lines = requestLines(now);
  return recordedLines.length === lines.length && recordedLines.every((line, at) => fitsLine(line, lines[at]));
}

export class Replayer {
  readonly divergences: Divergence[] = [];
  /** How many requests were sent as recorded. */
  matched = 0;
  #sent = new Map<string, number>();
  #current?: { stepId: string; recordings: Recording[] };

  /** `redact` hides in today's request what would be hidden in its archive. */
  constructor(readonly recordingsOf: (stepId: string) => Recording[], readonly redact: (request: Request) => Request) {}

  readonly send: Send = (request, { stepId, credential, signal }) => {
    if (signal.aborted) return Promise.reject(signal.reason);
    const index = this.#sent.get(stepId) ?? 0;
    this.#sent.set(stepId, index + 1);
    if (this.#current?.stepId !== stepId) this.#current = { stepId, recordings: this.recordingsOf(stepId) };
    const recording = this.#current.recordings.at(index);
    const headers = mergeHeaders(request.headers, credential && { [credential.header]: REDACTED });
    const sent = { ...request, headers };
    const recorded = recording?.request;
    // A recording may hide more or less than today's run would, so the request may fit as it is or as it is shown.
    if (recorded && (fitsRequest(recorded, sent) || fitsRequest(recorded, this.redact(sent)))) this.matched++;
    else this.#noteDivergence(stepId, index, recorded, sent);
    if (recording?.response) return Promise.resolve(recording.response);
    const { errorCode = "not-recorded", error = "the recorded run has no response to this request" } = recording ?? {};
    return Promise.reject(problem(errorCode, error, { kind: "runtime" }));
  };

  /** Notes the recorded requests of these steps that were not sent again. */
  finish(stepIds: Iterable<string>): void {
    for (const stepId of stepIds) {
      const index = this.#sent.get(stepId) ?? 0;
      const unsent = this.recordingsOf(stepId).at(index);
      if (unsent) this.#noteDivergence(stepId, index, unsent.request, undefined);
    }
  }

  #noteDivergence(stepId: string, index: number, recorded: Request | undefined, now: Request | undefined): void {
    const linesOf = (request?: Request): string[] => (request ? requestLines(this.redact(request)) : []);
    this.divergences.push({ stepId, request: index + 1, recorded: linesOf(recorded), now: linesOf(now) });
  }
}
