/** One try of a step: build the request, send it, and read the response. It judges nothing. */
import { collecting, Problem, problem } from "../../../core/diagnostic.ts";
import { bareObject, type JsonObject } from "../../../core/json.ts";
import type { StepRecord } from "../../../run/record.ts";
import type { StepSendOptions } from "../../../run/step.ts";
import { sendHttp } from "../../../transport/http.ts";
import type { Request, Response, Send } from "../../../transport/message.ts";
import { isOwnAnswer, redirectsFor } from "../../../transport/redirect.ts";
import { statusMatches, type StatusPattern } from "../../../transport/status.ts";
import type { PlannedStep } from "../compose/plan.ts";
import type { BoundNode } from "../project/bound.ts";
import { cleanupValue } from "../resolve/inputs.ts";
import type { Received } from "../resolve/response.ts";
import type { StepScope } from "../resolve/scope.ts";
import { type Caller, filledIdentity } from "./caller.ts";
import { type FailedCheck, saveOutputs } from "./checks.ts";
import type { Accepted } from "./cleanup/ledger.ts";
import type { LogResult } from "./cleanup/log.ts";
import { type BodyError, detectError, unreadableBody } from "./detection.ts";
import type { Flow } from "./flow.ts";
import { readOutputs } from "./outputs.ts";
import { buildRequest, type PreparedRequest, type RequestValues } from "./request.ts";

export interface Sending extends RequestValues {
  node: BoundNode;
  caller: Caller;
  /** Builds the request in place of the template alone. Fuzzing uses it. */
  build?(): PreparedRequest;
  save?: PlannedStep["save"];
  /** The statuses that the step names. */
  expected?: readonly StatusPattern[];
  /** The API should refuse it. Even if it does not, the step is not trusted to have released anything. */
  isRefusal?: boolean;
  /** Gives the inputs of the node's written cleanup, for a caller that finds them only once it has seen the response. */
  cleanupInputsFrom?(response: Response, outputs: JsonObject): JsonObject;
  /** For a cleanup: what it is owed for. */
  owedFor?: object;
  /** For a cleanup: a 404 would not show that the resource is gone. */
  distrustsAbsence?: boolean;
}

export interface Answer {
  response?: Response;
  /** The response's status, or the one that its body's error stands for. */
  status?: number;
  bodyError?: BodyError;
  /** Set when the API accepted the request. After a `problem` they may be incomplete. */
  outputs?: JsonObject;
  /** The response is to the request itself, and not from a page that it was redirected to. */
  isOwn?: boolean;
  /** The request could not be built or sent, or its outputs could not be read. */
  problem?: Problem;
  /** The values that `save` could not read. */
  unsaved?: FailedCheck[];
}

/** An answer with a response. */
export type Answered = Answer & { response: Response; status: number };

export function hasResponse(answer: Answer): answer is Answered {
  return answer.response !== undefined;
}

function carrierOf({ contracts, streams }: Flow, record: StepRecord, { node, rawBody, expected = [] }: Sending): Send {
  const isGrpc = node.template.protocol === "grpc";
  if (!node.opensStream) return (isGrpc && contracts.carrier(node)) || sendHttp;
  const method = isGrpc ? contracts.method(node) : undefined;
  const hasMessage = node.template.request.message !== undefined || rawBody !== undefined;
  const expectsRefusal = expected.some((pattern) => !statusMatches(pattern, 200, "OK"));
  return streams.carrier(record, method && { method, hasMessage, expectsRefusal });
}

/** Sends a request, and once more if the login that it relied on has lapsed. */
async function exchange(
  flow: Flow,
  scope: StepScope,
  sending: Sending,
  prepared: PreparedRequest,
): Promise<Omit<Received, "status">> {
  const { step } = scope;
  const { node, caller, expected = [] } = sending;
  const { request, auth } = prepared;
  const login = auth && flow.surroundings.logins.credentialFor(auth, flow.run);
  const carry = carrierOf(flow, step.record, sending);
  let elapsed = 0;
  const options: StepSendOptions = {
    ...prepared.options,
    credential: login ?? flow.target.credentials.for(auth),
    cookies: flow.shared.cookies.for(caller),
    redirects: redirectsFor(prepared.options.redirects, expected),
    creates: node.pairing !== undefined,
    protoFiles: request.protocol && flow.contracts.descriptions.protoFiles(node).map(({ path }) => path),
    async carrier(sent, context) {
      const started = performance.now();
      const response = await carry(sent, context);
      elapsed = Math.round(performance.now() - started);
      return response;
    },
  };
  flow.shared.sentHeaders?.set(step.record.stepId, { headers: request.headers, auth });
  let response = await step.send(request, options);
  const isNamed = expected.some((pattern) => statusMatches(pattern, response.status, response.grpcCode));
  const hasLapsed = login !== undefined && !isNamed && login.hasLapsed(response.status);
  // The record says whether it was sent again, so that a replay does the same with no login.
  if (login && response.status === 401 && step.generate("login", () => hasLapsed)) {
    step.noteRetry("status 401: the login had lapsed", "auth");
    response = await step.send(request, options);
  }
  await flow.streams.keepRecorded(step.record.stepId, response);
  return {
    response,
    elapsed: () => step.generate("elapsed", () => elapsed),
    jar: () => step.generate("jar", () => options.cookies?.headerFor(new URL(request.url)) ?? ""),
  };
}

/** The inputs of a cleanup that the step writes itself. One that cannot be read is left out, which fails the cleanup. */
function ownCleanup(
  { pairing }: BoundNode,
  scope: StepScope,
  caller: Caller,
): Pick<Accepted, "caller" | "cleanupInputs"> {
  const { values = {}, as } = pairing?.written ?? {};
  const cleanupInputs: JsonObject = bareObject();
  for (const input of pairing?.node.inputs ?? []) {
    const value = values[input.name] && collecting([], () => cleanupValue(values[input.name], input, scope));
    if (value !== undefined) cleanupInputs[input.name] = value;
  }
  const ownIdentity = collecting([], () => filledIdentity(as, scope));
  return { caller: { ...caller, as: ownIdentity ?? caller.as }, cleanupInputs: pairing?.written && cleanupInputs };
}

/** Throws only when the run is interrupted. */
export async function send(flow: Flow, scope: StepScope, sending: Sending): Promise<Answer> {
  const { shared } = flow;
  const { step, step: { record } } = scope;
  const { node, inputs } = sending;
  let request: Request | undefined;
  let logResult: LogResult | undefined;
  let exchanged: Omit<Received, "status">;
  try {
    const prepared = sending.build?.() ?? buildRequest(flow, node, { ...sending, scope });
    request = prepared.request;
    shared.origin = prepared.writtenOrigin ?? shared.origin;
    logResult = shared.log?.intend(record, { ...sending, variant: shared.variant, use: flow.parentId }, request);
    exchanged = await exchange(flow, scope, sending, prepared);
  } catch (cause) {
    if (!(cause instanceof Problem) || step.signal.aborted) throw cause;
    const { message, code, diagnostics: [{ span }] } = cause;
    logResult?.({ error: code });
    // In a replay, what the transport refused comes back with the whole message that was recorded.
    const isUnbuilt = request === undefined || (code === "unsendable" && !step.run.recordedStep);
    return { problem: isUnbuilt ? problem(code, `building request: ${message}`, { span, cause }) : cause };
  }
  const { response } = exchanged;
  const bodyError = response.status < 400 ? detectError(node, response) : undefined;
  const status = bodyError?.status ?? response.status;
  const isOwn = isOwnAnswer(request, response);
  scope.received = { ...exchanged, status };
  scope.outputs = undefined;
  if (response.status >= 400 || bodyError) {
    const isDistrusted = sending.distrustsAbsence && status < 500;
    logResult?.({ status, unconfirmed: !isOwn || isDistrusted || undefined });
    return { response, status, bodyError, isOwn };
  }
  const extraction = await readOutputs(node, inputs, response, step);
  extraction.problem ??= unreadableBody(node, response);
  const { outputs } = extraction;
  const unsaved = saveOutputs(sending.save, scope, outputs);
  const caller = { ...sending.caller, origin: shared.origin };
  const accepted = { id: record.stepId, node, inputs, outputs, status, ...ownCleanup(node, scope, caller) };
  if (sending.cleanupInputsFrom) accepted.cleanupInputs = sending.cleanupInputsFrom(response, outputs);
  const isConfirmed = isOwn && status < 300;
  if (record.phase !== "cleanup") {
    const canRelease = isConfirmed && record.phase !== "verification" && !sending.isRefusal;
    shared.ledger.add(accepted, { canRelease, variant: shared.variant, use: flow.parentId, request });
  }
  logResult?.({ status, unconfirmed: !isConfirmed || undefined }, accepted);
  return { response, status, isOwn, unsaved, ...extraction };
}
