/** `--oas-validate`: measures an exchange against its operation. */
import { checkRequest, checkResponse, verdictOf } from "../../../contract/openapi/check.ts";
import { checkParameters } from "../../../contract/openapi/parameters.ts";
import { describeViolation } from "../../../contract/openapi/violation.ts";
import { type StepRecord, violationsOf } from "../../../run/record.ts";
import { payloadOf } from "../../../transport/message.ts";
import type { Attempt, Failure } from "./context.ts";

export async function checkContract(
  { step, request, response }: Attempt,
  record: StepRecord,
): Promise<Failure | undefined> {
  const { operation } = step.operation!.endpoint!;
  const { status } = response!;
  const body = await checkRequest(operation, payloadOf(request!));
  const unchecked: string[] = [];
  const headers = Object.entries(request!.headers);
  const parameters = await checkParameters(operation, { url: request!.url, headers }, unchecked);
  const isSound = parameters.length === 0 && unchecked.length === 0;
  const sent = isSound ? body : verdictOf([...parameters, ...body?.errors ?? []], unchecked);
  record.oasValidation = {
    operationId: operation.id ?? operation.route,
    // A step that passes on a refusal means to send what the contract forbids.
    request: status >= 400 && status < 500 ? undefined : sent,
    response: await checkResponse(operation, status, payloadOf(response!)),
  };
  const violations = violationsOf(record).map((each) => `${each.side} ${describeViolation(each)}`);
  if (violations.length === 0) return undefined;
  const more = violations.length > 1 ? ` (and ${violations.length - 1} more)` : "";
  return { code: "contract-violation", message: `the exchange breaks its description: ${violations[0]}${more}` };
}
