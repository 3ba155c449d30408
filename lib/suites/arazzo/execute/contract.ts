/** `--oas-validate`: measures an exchange against its operation. */
import { checkRequest, checkResponse } from "../../../contract/openapi/exchange.ts";
import { contractFailureOf, type StepRecord } from "../../../run/record.ts";
import { payloadOf } from "../../../transport/message.ts";
import type { Attempt, Failure } from "./context.ts";

export async function checkContract(
  { step, request, response }: Attempt,
  record: StepRecord,
): Promise<Failure | undefined> {
  const { operation } = step.operation!.endpoint!;
  const { status } = response!;
  // A step that passes on a refusal means to send what the contract forbids.
  const isRefused = status >= 400 && status < 500;
  record.oasValidation = {
    operationId: operation.id ?? operation.route,
    request: isRefused ? undefined : await checkRequest(operation, request!, payloadOf(request!)),
    response: await checkResponse(operation, response!, payloadOf(response!)),
  };
  const failure = contractFailureOf(record);
  if (!failure) return undefined;
  return { code: "contract-violation", message: `the exchange breaks its description: ${failure}` };
}
