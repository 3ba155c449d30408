/** Answers a run from a `trace.v1`, after checking that each request is the recorded one. */
import { problem, type Source } from "../../../core/diagnostic.ts";
import { isObject, type Json, sortedJson, tryParseJson } from "../../../core/json.ts";
import { REDACTED } from "../../../core/secrets.ts";
import { fitsPieces, showValue } from "../../../core/text.ts";
import { Redactor } from "../../../run/redaction.ts";
import type { Run } from "../../../run/run.ts";
import { Body } from "../../../transport/body.ts";
import { headerValue, type Request, type Response } from "../../../transport/message.ts";
import { type Trace, type TracedRequest, tracedRequest } from "./trace.ts";

type Recorded = Trace["steps"][number];

export function readTrace({ path, text }: Source): Trace {
  const trace = tryParseJson(text) as unknown as Trace | undefined;
  const isText = (value: unknown) => typeof value === "string";
  const texts = (values: unknown) =>
    values === undefined || (values instanceof Object && Object.values(values).every(isText));
  const soundStep = (step: Recorded) =>
    isObject(step) && isText(step.stepId) &&
    (!step.request || (isText(step.request.url) && texts(step.request.headers))) &&
    (!step.response ||
      (Number.isInteger(step.response.statusCode) && texts(step.response.headers) && isText(step.response.body ?? "")));
  const rules: [string, () => boolean][] = [
    ["it is not a JSON object", () => isObject(trace)],
    ['its schemaVersion is not "trace.v1"', () => trace!.schemaVersion === "trace.v1"],
    ["it has no run.specPath or run.workflowId", () => isText(trace!.run?.specPath) && isText(trace!.run.workflowId)],
    [
      "its inputs or options are malformed",
      () => isObject(trace!.inputs) && [trace!.run.headers, trace!.run.servers, trace!.run.openapi].every(texts),
    ],
    ["its steps are malformed", () => Array.isArray(trace!.steps) && trace!.steps.every(soundStep)],
  ];
  const broken = rules.find(([, holds]) => !holds());
  if (broken) throw problem("trace-load", `${path} is not a trace that can be replayed: ${broken[0]}`);
  return trace!;
}

/** What was hidden in the recording matches anything. */
function matches(recorded: string | undefined, actual: string | undefined): boolean {
  if (recorded === undefined || actual === undefined) return recorded === actual;
  return fitsPieces(recorded.split(REDACTED), actual);
}

function drift(recorded: TracedRequest, actual: TracedRequest): string | undefined {
  const body = (value: Json | undefined) =>
    value === undefined || typeof value === "string" ? value : sortedJson(value);
  const names = Object.keys({ ...recorded.headers, ...actual.headers }).filter((name) => !/^user-agent$/i.test(name));
  const fields = [
    ["the method", recorded.method, actual.method],
    ["the URL", recorded.url, actual.url],
    ...names.map((
      name,
    ) => [`the header ${name}`, headerValue(recorded.headers, name), headerValue(actual.headers, name)]),
    ["the body", body(recorded.body), body(actual.body)],
  ];
  const [name, then, now] = fields.find(([, then, now]) => !matches(then, now)) ?? [];
  return name && `${name} was ${showValue(then)}, and is now ${showValue(now)}`;
}

function responseOf({ response, request, error }: Recorded): Response {
  if (!response && error) throw problem("network", error, { kind: "runtime" });
  if (!response) throw problem("replay-response-missing", "the trace holds no response to this request");
  const text = response.body ?? response.bodyPreview;
  const body = text ? new Body(text) : undefined;
  // arazzo-cli marks a cut body only with its ending.
  const truncated = response.bodyTruncated ?? (text?.endsWith("...") && response.bodyBytes > body!.size);
  const redirects = request?.redirects?.map(({ statusCode, from, to }) => ({ status: statusCode, from, to }));
  return {
    status: response.statusCode,
    headers: response.headers ?? {},
    body,
    truncated: truncated || undefined,
    redirects,
  };
}

export class TraceReplayer {
  readonly total: number;
  checked = 0;
  /** By workflow and step, oldest last, so that steps may run in another order. */
  #waiting: Map<string, Recorded[]>;
  #redactor: Redactor;

  /** `workflowId` is the one that runs now, which stands for the recorded one. */
  constructor(trace: Trace, workflowId: string, run: Run) {
    const requests = trace.steps.filter((step) => step.request);
    const key = (step: Recorded) =>
      `${step.workflowId === trace.run.workflowId ? workflowId : step.workflowId} ${step.stepId}`;
    this.total = requests.length;
    this.#waiting = Map.groupBy(requests.toReversed(), key);
    this.#redactor = new Redactor(run.secrets);
  }

  /** A step that the trace does not know may have been renamed, so it takes the oldest request that is left. */
  #next(key: string): Recorded | undefined {
    if (this.#waiting.has(key)) return this.#waiting.get(key)!.pop();
    const left = [...this.#waiting.values()].filter((queue) => queue.length > 0);
    return left.sort((a, b) => a.at(-1)!.seq - b.at(-1)!.seq)[0]?.pop();
  }

  checkNoneLeft(): void {
    if (this.checked === this.total) return;
    throw problem(
      "replay-request-count-mismatch",
      `the trace has ${this.total} requests, and the replay made ${this.checked}`,
    );
  }

  answer = (request: Request, workflowId: string, stepId: string): Response => {
    const recorded = this.#next(`${workflowId} ${stepId}`);
    if (!recorded) throw problem("replay-trace-exhausted", "the trace holds no further request for this step");
    const difference = drift(recorded.request!, tracedRequest(request, this.#redactor));
    if (difference) {
      throw problem("replay-request-mismatch", `the request differs from the recorded one: ${difference}`);
    }
    this.checked++;
    return responseOf(recorded);
  };
}
