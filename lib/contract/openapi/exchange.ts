/** Checks a request and its response against their operation, and gives the verdicts in the archive's shape. */
import { checkOpenStream, checkRequestBody, checkResponseBody } from "./check.ts";
import type { Payload } from "./content.ts";
import type { Operation } from "./operation.ts";
import { checkParameters, checkResponseHeaders, type SentRequest } from "./parameters.ts";
import { NOT_CHECKED, type Violation } from "./violation.ts";

/** The result for a request or a response. It is valid only if every rule was applied, and held. */
export interface MessageVerdict {
  valid: boolean;
  /** The body itself has the path `/`. */
  errors: Violation[];
  /** Why each rule that was not applied could not be. */
  compilationWarnings?: string[];
  /** No rule was broken, but some were not applied. `skipReason` is the first reason. */
  skipped?: boolean;
  skipReason?: string;
}

export function verdictOf(found: readonly Violation[]): MessageVerdict {
  const errors = found.filter(({ rule }) => rule !== NOT_CHECKED).map((one) => ({ ...one, path: one.path || "/" }));
  const reasons = [...new Set(found.filter(({ rule }) => rule === NOT_CHECKED).map(({ message }) => message))];
  if (reasons.length === 0) return { valid: errors.length === 0, errors };
  const verdict = { valid: false, errors, compilationWarnings: reasons };
  return errors.length > 0 ? verdict : { ...verdict, skipped: true, skipReason: reasons[0] };
}

/** Checks parameters and body. `undefined` means that there was no body to check, and no fault in the parameters. */
export async function checkRequest(
  operation: Operation,
  request: SentRequest,
  body: Payload,
): Promise<MessageVerdict | undefined> {
  const inParameters = await checkParameters(operation, request);
  const inBody = await checkRequestBody(operation.body, body);
  return inBody || inParameters.length > 0 ? verdictOf([...inParameters, ...inBody ?? []]) : undefined;
}

const BODILESS_STATUSES = [204, 205, 304];

/** Checks status, headers and body. `undefined` means that there was no body to check, and no fault in the rest. */
export async function checkResponse(
  operation: Operation,
  { status, headers, stream }: { status: number; headers: Readonly<Record<string, string>>; stream?: string },
  body: Payload,
): Promise<MessageVerdict | undefined> {
  const declared = operation.responseFor(status);
  if (!declared) {
    if (operation.responses.length === 0) return undefined;
    const known = operation.responses.map((response) => response.status).join(", ");
    const message = `status ${status} is not documented for ${operation.route} (${known})`;
    return verdictOf([{ path: "", rule: "status", message }]);
  }
  const inHeaders = await checkResponseHeaders(declared.headers, headers);
  const hasBody = operation.method !== "HEAD" && !BODILESS_STATUSES.includes(status);
  const checkBody = stream ? checkOpenStream : checkResponseBody;
  const inBody = hasBody ? await checkBody(declared, body) : undefined;
  return inBody || inHeaders.length > 0 ? verdictOf([...inHeaders, ...inBody ?? []]) : undefined;
}
