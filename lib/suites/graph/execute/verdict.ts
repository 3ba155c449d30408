/** Judges a step's last answer: its status, its contract, its checks, and whether a known issue covers it. */
import { localDate } from "../../../core/clock.ts";
import { bareObject, type JsonObject } from "../../../core/json.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { counted } from "../../../core/text.ts";
import type { ExpectFailure } from "../../../environment/format.ts";
import { contractFailureOf, type StepRecord } from "../../../run/record.ts";
import type { Step } from "../../../run/step.ts";
import { headerValue } from "../../../transport/message.ts";
import { statusMatches, type StatusPattern } from "../../../transport/status.ts";
import type { PlannedStep } from "../compose/plan.ts";
import { expectsSuccess } from "../format/assertion.ts";
import type { BoundNode } from "../project/bound.ts";
import type { StepScope } from "../resolve/scope.ts";
import { judge } from "./assertions.ts";
import { type FailedCheck, judgeCheck, saveOutputs } from "./checks.ts";
import { describeBodyError } from "./detection.ts";
import type { Flow } from "./flow.ts";
import type { Answer, Answered } from "./send.ts";
import { judgeSnapshot } from "./snapshot.ts";

/** Why a response counts as a refusal, if it does. */
export function refusalOf({ response, bodyError }: Answered): string | undefined {
  if (bodyError) return describeBodyError(bodyError);
  return response.status >= 400 ? `returned status ${response.grpcCode ?? response.status}` : undefined;
}

export interface ContractOptions {
  /** A violation is recorded, but does not fail the step. */
  isLenient: boolean;
  /** A `schema` assertion asks for the check, whatever the mode. */
  isAsserted?: boolean;
}

/** Checks the exchange against its OpenAPI operation. In strict mode a violation fails the step. */
export async function checkContract(
  { contracts, shared, target }: Flow,
  step: Step,
  node: BoundNode,
  { response }: Answer,
  { isLenient, isAsserted }: ContractOptions,
): Promise<void> {
  const { record } = step;
  const request = record.request ?? record.iterations?.at(-1)?.request;
  if (!request || !response || !(contracts.isOn || isAsserted)) return;
  if (node.isInline && (request.protocol || !target.serves(request.url))) return;
  step.noteContract(await contracts.check(node, request, response, shared.cookies.isOn));
  if (node.isInline && !record.oasValidation && !isLenient) {
    step.warn("the description has no such operation, so nothing was checked against it");
  }
  const failure = contracts.mode === "strict" && !isLenient ? contractFailureOf(record) : undefined;
  if (failure) step.fail(`does not match its OpenAPI description: ${failure}`);
}

function checkExpectedFailure(
  step: Step,
  { status: expected }: ExpectFailure,
  { response, status, bodyError }: Answered,
): void {
  const actualName = bodyError ? undefined : response.grpcCode;
  const passed = status >= 400 && expected.some((pattern) => statusMatches(pattern, status, actualName));
  step.record.expectFailure = { expected, actual: status, actualName, passed };
  step.record.errorClassification = passed ? undefined : step.record.errorClassification;
  if (!passed) step.fail(`expected failure with status ${expected.join(" or ")}, but got ${actualName ?? status}`);
}

/** A `connect` step that was not refused must have its stream, unless it names a redirect or a 204. */
function requireStream(step: Step, { response, status }: Answered, expected: readonly StatusPattern[]): void {
  const isNamed = (status === 204 || status >= 300) && expected.some((pattern) => statusMatches(pattern, status));
  if (response.stream || isNamed) return;
  const type = headerValue(response.headers, "Content-Type")?.split(";")[0];
  step.fail(`opened no stream: the answer has status ${status}${type ? ` and is ${type}` : ""}`);
}

/** Why a step's checks fail it, such as `2 of 3 checks failed`. Nothing if they do not. */
export function checksFailure(validation: StepRecord["validation"]): string | undefined {
  const results = validation?.results.filter(({ skipped }) => !skipped) ?? [];
  const failed = results.filter(({ passed }) => !passed).length;
  return failed > 0 ? `${failed} of ${counted(results.length, "check")} failed` : undefined;
}

/** Records the saves that failed, and runs every `check`. */
async function runChecks(
  flow: Flow,
  { check = [] }: PlannedStep,
  scope: StepScope,
  unsaved: readonly FailedCheck[],
): Promise<void> {
  const { step } = scope;
  for (const [index, source] of check.entries()) {
    if (flow.run.debugger) await flow.pause("check", scope, spanOf(check, index));
    step.check(judgeCheck(source, scope), spanOf(check, index));
  }
  for (const { check, span } of unsaved) step.check(check, span);
  const failure = checksFailure(step.record.validation);
  if (failure) step.fail(failure);
}

/** For a step that has no response: adds what it saves to its outputs, and checks them. */
export async function judgeOutputs(
  flow: Flow,
  planned: PlannedStep,
  scope: StepScope,
  outputs: JsonObject,
): Promise<JsonObject> {
  await runChecks(flow, planned, scope, saveOutputs(planned.save, scope, outputs));
  return outputs;
}

/** What a step says of its status. */
export interface Expectation {
  expectFailure?: ExpectFailure;
  expected: readonly StatusPattern[];
}

/** Gives the step's outputs. A refusal that the step names has only what it saves. */
export async function judgeAnswer(
  flow: Flow,
  planned: PlannedStep,
  scope: StepScope,
  answer: Answered,
  { expectFailure, expected }: Expectation,
): Promise<JsonObject | undefined> {
  const { step, step: { record } } = scope;
  const { response, status, outputs, bodyError } = answer;
  const assertions = planned.assertions?.mechanical ?? [];
  const refusal = refusalOf(answer);
  const grpcCode = status === response.status ? response.grpcCode : undefined;
  // A check that names this very refusal says as plainly as expectFailure that it is wanted.
  const isWanted = status >= 400 && expected.some((pattern) => statusMatches(pattern, status, grpcCode));
  record.responseBodyError = bodyError;
  record.outputs = expectFailure || answer.problem ? undefined : outputs;
  if (expectFailure) checkExpectedFailure(step, expectFailure, answer);
  else if (refusal && !isWanted) step.fail(refusal);
  else record.errorClassification = answer.problem && record.errorClassification;
  if (planned.node.opensStream && !refusal) requireStream(step, answer, expected);
  const isAsserted = assertions.some(({ type }) => type === "schema");
  await checkContract(flow, step, planned.node, answer, {
    isLenient: expectFailure !== undefined || isWanted,
    isAsserted,
  });

  let unsaved = expectFailure ? [] : answer.unsaved ?? [];
  scope.outputs = outputs;
  if (isWanted && !outputs && planned.save) unsaved = saveOutputs(planned.save, scope, bareObject());
  const subject = { response, status, outputs, contract: record.oasValidation, scope };
  // After an unexpected status or unreadable outputs, assertions on outputs would only add noise.
  const isOffCourse = answer.problem !== undefined || (expectFailure ? !isWanted : refusal !== undefined && !isWanted);
  for (const assertion of assertions) {
    const { type } = assertion;
    if (flow.run.debugger) await flow.pause("check", scope, spanOf(assertion));
    if (expectFailure && expectsSuccess(assertion)) {
      step.check({ type, passed: true, skipped: true, message: "skipped: an override expects a failure" });
    } else if (isOffCourse && type !== "status" && outputs && !assertion.raw) continue;
    else step.check(judge(assertion, subject), spanOf(assertion));
  }
  if (planned.snapshot && !isOffCourse) {
    step.check(judgeSnapshot(flow, planned.snapshot, record.stepId, response), spanOf(planned, "snapshot"));
  }
  await runChecks(flow, planned, scope, unsaved);
  return scope.outputs;
}

/** Records the known issue that covers a step. One that could not reach the API is never covered. */
export function applyKnownIssue(flow: Flow, planned: PlannedStep, { record, run }: Step): void {
  const issue = planned.knownIssue ?? flow.plan.loaded.knownIssue;
  const hasResponse = record.response ?? record.iterations?.at(-1)?.response;
  if (!issue || (record.error !== undefined && !hasResponse)) return;
  const { until, reason, url } = issue;
  const expired = localDate(new Date(run.clock.now())) > issue.until;
  if (!record.passed) {
    record.knownIssue = { until, reason, url, ...(expired ? { expired } : { applied: true }) };
    flow.hasFailed = true;
  } else if (!expired) {
    // An entry for the whole plan has outlived its defect only once every step has passed.
    const isLast = planned === (flow.plan.verification.at(-1) ?? flow.plan.steps.at(-1));
    if (planned.knownIssue || (isLast && !flow.hasFailed)) record.knownIssue = { until, reason, url, resolved: true };
  }
}
