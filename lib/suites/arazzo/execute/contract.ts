/** `--oas-validate`: measures an exchange against its operation. */
import { checkRequest, checkResponse } from "../../../contract/openapi/check.ts";
import { checkParameters } from "../../../contract/openapi/parameters.ts";
import { describeViolation } from "../../../contract/openapi/violation.ts";
import { type StepRecord, violationsOf } from "../../../run/record.ts";
import { headerValue, type Request, type Response } from "../../../transport/message.ts";
import type { Attempt, Failure } from "./context.ts";

const payloadOf = ({ headers, body }: Request | Response) => ({
  contentType: headerValue(headers, "Content-Type"),
  text: body?.text ?? "",
  json: body?.json,
});

export async function checkContract(
  { step, request, response }: Attempt,
  record: StepRecord,
): Promise<Failure | undefined> {
  const { operation } = step.operation!.endpoint!;
  const { status } = response!;
  const body = await checkRequest(operation, payloadOf(request!));
  const parameters = await checkParameters(operation, { url: request!.url, headers: Object.entries(request!.headers) });
  const sent = parameters.length > 0 ? { valid: false, errors: [...parameters, ...body?.errors ?? []] } : body;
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
