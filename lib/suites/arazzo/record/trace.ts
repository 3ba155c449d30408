/** arazzo-cli's `trace.v1`. It hides values by their field's name. */
import type { Json } from "../../../core/json.ts";
import { VERSION } from "../../../core/version.ts";
import type { Redactor } from "../../../run/redaction.ts";
import { Body } from "../../../transport/body.ts";
import {
  DEFAULT_TIMEOUT_MS,
  type HeaderMap,
  headerValue,
  type Request,
  type Response,
} from "../../../transport/message.ts";
import type { Attempt } from "../execute/context.ts";
import type { WorkflowRun } from "../execute/run.ts";
import type { SourceOptions } from "../link/sources.ts";

export const TOOL = { name: "arazzo", version: VERSION };
const DEFAULT_TRACE_BODY_BYTES = 2048;

/** Empty lists and maps are left out of these formats. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

export interface TracedRequest {
  method: string;
  url: string;
  headers?: HeaderMap;
  body?: Json;
}

export function tracedRequest(request: Request, redactor: Redactor): TracedRequest {
  const { method, url, headers, body } = redactor.record(request);
  return { method, url, headers: unlessEmpty(headers), body: body?.toJSON() };
}

function tracedResponse(response: Response, redactor: Redactor, maxBytes: number) {
  const { status, headers, body } = redactor.record(response);
  const type = headerValue(headers, "Content-Type") ?? "";
  const isCut = body !== undefined && body.size > maxBytes;
  const text = isCut ? `${new Body(body.bytes.subarray(0, maxBytes)).text.replace(/\ufffd$/, "")}...` : body?.text;
  return {
    statusCode: status,
    contentType: /json/.test(type) ? "json" : /xml/.test(type) ? "xml" : { other: type },
    headers: unlessEmpty(headers),
    bodyBytes: response.body?.size ?? 0,
    bodyPreview: text,
    body: text,
    bodyLossy: body?.isText === false || undefined,
    bodyTruncated: isCut || undefined,
  };
}

function decisionOf({ action, failure, isLast }: Attempt) {
  const targets = { actionType: action?.type, targetStepId: action?.stepId, targetWorkflowId: action?.workflow?.id };
  if (action?.type === "retry") {
    return { path: "retry", ...targets, retryAfterSeconds: action.retryAfter, retryLimit: action.retryLimit };
  }
  if (action?.type === "goto") return { path: action.workflow ? "gotoWorkflow" : "gotoStep", ...targets };
  return { path: failure ? "error" : action && isLast ? "done" : "next", ...targets };
}

export function tracedStep(attempt: Attempt, index: number, redactor: Redactor, maxBytes: number) {
  const { workflow, step, request, response, judgements, failure } = attempt;
  const redirects = redactor.record(response?.redirects)?.map(({ status, from, to }) => ({
    statusCode: status,
    from,
    to,
  }));
  const criteria = judgements.map((judgement, index) => {
    const { type, condition, context } = judgement.criterion;
    const warnings = !judgement.passed && judgement.isBroken ? [redactor.text(judgement.reason)] : undefined;
    return { index, type, condition: redactor.text(condition), context, result: judgement.passed, warnings };
  });
  return {
    seq: index + 1,
    workflowId: workflow.id,
    stepId: step.id,
    attempt: attempt.number,
    kind: step.subWorkflow ? "workflow" : "http",
    operationPath: step.written.operationPath,
    workflowIdRef: step.written.workflowId,
    durationMs: attempt.durationMs,
    request: request && { ...tracedRequest(request, redactor), redirects },
    response: response && tracedResponse(response, redactor, maxBytes),
    criteria: unlessEmpty(criteria),
    warnings: unlessEmpty(redactor.data(attempt.warnings)),
    decision: decisionOf(attempt),
    outputs: unlessEmpty(redactor.data(attempt.outputs)),
    error: failure && redactor.text(failure.message),
  };
}

export function headOf({ report, execution: { options }, startedAt }: WorkflowRun, specPath: string) {
  const { durationMs, outcome } = report.result;
  return {
    specPath,
    workflowId: report.summary.planName,
    stepId: options.step,
    parallel: options.parallel === true,
    dryRun: options.dryRun === true,
    startedAt: new Date(startedAt).toISOString(),
    finishedAt: new Date(startedAt + durationMs).toISOString(),
    durationMs,
    status: outcome === "passed" ? "success" : "failure",
  };
}

/** `headers`, `servers` and `openapi` are additions, which let a replay build the same requests. */
export function traceOf(
  ran: WorkflowRun,
  specPath: string,
  sources: SourceOptions,
  maxBytes = DEFAULT_TRACE_BODY_BYTES,
) {
  const { redactor } = ran.execution.run;
  const { options, transportWarnings, fallbacks } = ran.execution;
  const run = {
    ...headOf(ran, specPath),
    timeoutMs: options.transport?.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    error: ran.report.result.error && redactor.text(ran.report.result.error),
    transportWarnings: unlessEmpty(transportWarnings.list()),
    sequentialFallbacks: unlessEmpty([...fallbacks.values()]),
    ...redactor.record({ headers: unlessEmpty(options.headers), servers: unlessEmpty(sources.servers) }),
    openapi: unlessEmpty(sources.provided),
  };
  const steps = ran.attempts.map((attempt, index) => tracedStep(attempt, index, redactor, maxBytes));
  return { schemaVersion: "trace.v1", tool: TOOL, run, inputs: redactor.data(ran.inputs), steps };
}

export type Trace = ReturnType<typeof traceOf>;
