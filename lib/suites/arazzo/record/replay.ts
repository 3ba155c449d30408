/** Reads a `trace.v1`, and answers a run from it through the replayer that archives use too. */
import { messageOf, problem } from "../../../core/diagnostic.ts";
import { readSource } from "../../../core/files.ts";
import { isObject, type Json, tryParseJson } from "../../../core/json.ts";
import { valueAt } from "../../../query/pointer.ts";
import type { Run } from "../../../run/run.ts";
import { Body } from "../../../transport/body.ts";
import { mergeHeaders, type Request, type Response, setHeader } from "../../../transport/message.ts";
import { type Divergence, fitsLine, type Recording, Replayer } from "../../../transport/replay.ts";
import { type Trace, type TracedRequest, tracedRequest } from "./trace.ts";

type TracedStep = Trace["steps"][number];

function isText(value: Json | undefined): boolean {
  return typeof value === "string";
}

function isAbsentOrTexts(value: Json | undefined): boolean {
  return value === undefined || ((isObject(value) || Array.isArray(value)) && Object.values(value).every(isText));
}

function isSoundStep(step: Json): boolean {
  const at = (...keys: string[]): Json | undefined => valueAt(step, keys);
  const hasSoundRequest = !at("request") || (isText(at("request", "url")) && isAbsentOrTexts(at("request", "headers")));
  const hasSoundResponse = !at("response") ||
    (Number.isInteger(at("response", "statusCode")) && isAbsentOrTexts(at("response", "headers")) &&
      isText(at("response", "body") ?? ""));
  return isText(at("stepId")) && hasSoundRequest && hasSoundResponse;
}

function faultIn(trace: Json | undefined): string | undefined {
  if (!isObject(trace)) return "it is not a JSON object";
  const ofRun = (key: string): Json | undefined => valueAt(trace, ["run", key]);
  if (trace.schemaVersion !== "trace.v1") return 'its schemaVersion is not "trace.v1"';
  if (!isText(ofRun("specPath")) || !isText(ofRun("workflowId"))) return "it has no run.specPath or run.workflowId";
  if (!isObject(trace.inputs) || !["headers", "servers", "openapi"].map(ofRun).every(isAbsentOrTexts)) {
    return "its inputs or options are malformed";
  }
  if (!Array.isArray(trace.steps) || !trace.steps.every(isSoundStep)) return "its steps are malformed";
  return ofRun("dryRun") ? "it is of a dry run, which has no real responses" : undefined;
}

export function loadTrace(path: string): Trace {
  let trace: Json | undefined;
  try {
    trace = tryParseJson(readSource(path).text);
  } catch (cause) {
    throw problem("trace-load", messageOf(cause), { cause });
  }
  const fault = faultIn(trace);
  if (fault) throw problem("trace-load", `${path} is not a trace that can be replayed: ${fault}`);
  return trace as unknown as Trace;
}

/** arazzo-cli records a User-Agent of its own, which is no difference. */
function requestOf({ method, url, headers: traced, body }: TracedRequest): Request {
  const headers = mergeHeaders(traced);
  setHeader(headers, "User-Agent", undefined);
  const text = body === undefined || typeof body === "string" ? body : JSON.stringify(body);
  return { method, url, headers, body: text === undefined ? undefined : new Body(text) };
}

function recordingOf({ request, response, error }: TracedStep): Recording {
  const sent = request && requestOf(request);
  if (!response && error) return { request: sent, error, errorCode: "network" };
  if (!response) {
    return {
      request: sent,
      error: "the trace holds no response to this request",
      errorCode: "replay-response-missing",
    };
  }
  const text = response.body ?? response.bodyPreview;
  const body = text ? new Body(text) : undefined;
  // arazzo-cli marks a cut body only with its ending.
  const isCut = response.bodyTruncated ?? (body?.text.endsWith("...") && response.bodyBytes > body.size);
  const redirects = request?.redirects?.map(({ statusCode, from, to }) => ({ status: statusCode, from, to }));
  const { statusCode: status, headers = {} } = response;
  return { request: sent, response: { status, headers, body, truncated: isCut || undefined, redirects } };
}

function firstDifference({ recorded, now }: Divergence): string {
  const differs = recorded.findIndex((line, index) => index >= now.length || !fitsLine(line, now[index]));
  const index = differs < 0 ? recorded.length : differs;
  const shown = (line: string | undefined): string => line === undefined ? "nothing" : JSON.stringify(line.trim());
  return `it had ${shown(recorded[index])}, and now has ${shown(now[index])}`;
}

/** Finds the traced step that each request of a run stands for. */
export class TraceAnswers {
  readonly #steps: TracedStep[];
  /** Indexes into the steps, by workflow and step and oldest last, so that steps may run in another order. */
  readonly #waiting: Map<string, number[]>;
  readonly #replayer: Replayer;

  /** `workflowId` is the one that runs now, which stands for the recorded one. */
  constructor(trace: Trace, workflowId: string, readonly run: Run) {
    const steps = trace.steps.filter((step) => step.request);
    const keyOf = (step: TracedStep): string => {
      return `${step.workflowId === trace.run.workflowId ? workflowId : step.workflowId} ${step.stepId}`;
    };
    this.#steps = steps;
    this.#waiting = Map.groupBy([...steps.keys()].reverse(), (index) => keyOf(steps[index]));
    this.#replayer = new Replayer(
      (index) => [recordingOf(steps[Number(index)])],
      (request) => requestOf(tracedRequest(request, run.redactor)),
    );
  }

  /** How many requests were sent as recorded. */
  get matched(): number {
    return this.#replayer.matched;
  }

  async answer(request: Request, workflowId: string, stepId: string): Promise<Response> {
    const index = this.#takeNext(`${workflowId} ${stepId}`);
    if (index === undefined) {
      throw problem("replay-trace-exhausted", "the trace holds no further request for this step");
    }
    const { signal, secrets } = this.run;
    const response = this.#replayer.send(request, { stepId: String(index), signal, secrets });
    const divergence = this.#replayer.divergences.pop();
    if (!divergence) return await response;
    response.catch(() => {});
    throw problem(
      "replay-request-mismatch",
      `the request differs from the recorded one: ${firstDifference(divergence)}`,
    );
  }

  checkNoneLeft(): void {
    if (this.matched === this.#steps.length) return;
    const message = `the trace has ${this.#steps.length} requests, and the replay made ${this.matched}`;
    throw problem("replay-request-count-mismatch", message);
  }

  /** A step that the trace does not know may have been renamed, so it takes the oldest request that is left. */
  #takeNext(key: string): number | undefined {
    const own = this.#waiting.get(key);
    if (own) return own.pop();
    const oldestOf = (queue: number[]): number => queue.at(-1) ?? this.#steps.length;
    return [...this.#waiting.values()].sort((a, b) => oldestOf(a) - oldestOf(b)).at(0)?.pop();
  }
}
