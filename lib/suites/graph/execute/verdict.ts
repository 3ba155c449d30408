/** Judges a step's last answer: its status, its contract, its assertions, and whether a known issue covers it. */
import { localDate } from "../../../core/clock.ts";
import { spanOf } from "../../../core/shape/mod.ts";
import { contractFailureOf } from "../../../run/record.ts";
import type { Step } from "../../../run/step.ts";
import { lowestStatus, statusMatches } from "../../../transport/status.ts";
import type { PlannedStep } from "../compose/plan.ts";
import type { Assertion } from "../format/assertion.ts";
import type { ExpectFailure } from "../../../environment/format.ts";
import type { GraphNode } from "../project/graph.ts";
import type { StepScope } from "../resolve/scope.ts";
import { judge } from "./assertions.ts";
import type { Answer } from "./call.ts";
import { describeBodyError } from "./detection.ts";
import type { Flow } from "./flow.ts";

/** Why a response counts as a refusal, if it does. */
export function refusalOf({ response, bodyError }: Answer): string | undefined {
  if (bodyError) return describeBodyError(bodyError);
  return response!.status >= 400 ? `returned status ${response!.grpcCode ?? response!.status}` : undefined;
}

/** Checks the exchange against its OpenAPI operation. In strict mode a violation fails the step, unless `lenient`. */
export async function checkContract(
  flow: Flow,
  step: Step,
  node: GraphNode,
  { response }: Answer,
  lenient: boolean,
  isAsserted = false,
): Promise<void> {
  const { record } = step;
  const request = record.request ?? record.iterations?.at(-1)?.request;
  if (!request || !response || !(flow.contracts.isOn || isAsserted)) return;
  step.noteContract(await flow.contracts.check(node, request, response, flow.cookies !== undefined));
  const failure = flow.contracts.mode === "strict" && !lenient ? contractFailureOf(record) : undefined;
  if (failure) step.fail(`failed strict OAS validation: ${failure}`);
}

function checkExpectedFailure(
  step: Step,
  { status: expected }: ExpectFailure,
  { response, status, bodyError }: Answer,
): void {
  const actualName = bodyError ? undefined : response!.grpcCode;
  const passed = status! >= 400 && expected.some((pattern) => statusMatches(pattern, status!, actualName));
  step.record.expectFailure = { expected, actual: status!, actualName, passed };
  step.record.errorClassification = passed ? undefined : step.record.errorClassification;
  if (!passed) step.fail(`expected failure with status ${expected.join(" or ")}, but got ${actualName ?? status}`);
}

/** `answer` has a response. */
export async function judgeAnswer(
  flow: Flow,
  planned: PlannedStep,
  scope: StepScope,
  answer: Answer,
  expectFailure?: ExpectFailure,
): Promise<void> {
  const { step, step: { record } } = scope;
  const { response, status, outputs, bodyError } = answer as Required<Answer>;
  const assertions = planned.assertions?.mechanical ?? [];
  const isSuccess = ({ type, expect }: Assertion): boolean => type === "status" && lowestStatus(expect!)! < 400;
  const refusal = refusalOf(answer);
  // A status assertion that names this very refusal says as plainly as expectFailure that it is wanted.
  const isWanted = assertions.some((one) =>
    one.type === "status" && !isSuccess(one) && judge(one, { response, status, scope }).passed
  );
  record.responseBodyError = bodyError;
  if (expectFailure) checkExpectedFailure(step, expectFailure, answer);
  else if (refusal && !isWanted) step.fail(refusal);
  else record.errorClassification = answer.problem && record.errorClassification;
  if (flow.contracts.mode !== undefined) {
    const node = flow.project.graph.nodes[planned.node];
    const isAsserted = assertions.some(({ type }) => type === "schema");
    await checkContract(flow, step, node, answer, expectFailure !== undefined || isWanted, isAsserted);
  }
  const subject = { response, status, outputs, contract: record.oasValidation, scope };
  // After an unexpected status or unreadable outputs, checks of fields would only add noise.
  const isOffCourse = answer.problem !== undefined ||
    (expectFailure ? !record.expectFailure!.passed : refusal !== undefined && !isWanted);
  for (const assertion of assertions) {
    const { type } = assertion;
    if (flow.run.debugger) await flow.pause("check", scope, spanOf(assertion));
    if (expectFailure && isSuccess(assertion)) {
      step.check({ type, passed: true, skipped: true, message: "skipped: an override expects a failure" });
    } else if (isOffCourse && type !== "status" && outputs && !assertion.raw) continue;
    else step.check(judge(assertion, subject), spanOf(assertion));
  }
  if (record.validation?.passed === false) step.fail("failed mechanical validation");
}

/** Records the known issue that covers a step. One that could not reach the API is never covered. */
export function applyKnownIssue(flow: Flow, planned: PlannedStep, { record, run }: Step, answer: Answer): void {
  const issue = planned.knownIssue ?? flow.plan.loaded.knownIssue;
  if (!issue || (!record.passed && !answer.response)) return;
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
