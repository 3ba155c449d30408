/** `--oas-validate`: measures an exchange against its operation. */
import { checkRequest, checkResponse } from "../../../contract/openapi/exchange.ts";
import type { Operation } from "../../../contract/openapi/operation.ts";
import { contractFailureOf } from "../../../run/record.ts";
import type { Step as RunStep } from "../../../run/step.ts";
import { payloadOf, type Request, type Response } from "../../../transport/message.ts";
import type { Failure } from "./context.ts";

export async function checkContract(
  operation: Operation,
  request: Request,
  response: Response,
  runStep: RunStep,
): Promise<Failure | undefined> {
  // A step that passes on a refusal means to send what the contract forbids.
  const wasRefused = response.status >= 400 && response.status < 500;
  runStep.noteContract({
    operationId: operation.id ?? operation.route,
    request: wasRefused ? undefined : await checkRequest(operation, request, payloadOf(request)),
    response: await checkResponse(operation, response, payloadOf(response)),
  });
  const failure = contractFailureOf(runStep.record);
  if (!failure) return undefined;
  return { code: "contract-violation", message: `the exchange breaks its description: ${failure}` };
}
