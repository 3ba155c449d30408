/** Decides what a case's answer says about the API, and which answers show the same fault. */
import { isObject, type Json } from "../../../core/json.ts";
import { checkParameters, type Operation } from "../../../contract/openapi/mod.ts";
import type { StepRecord } from "../../../run/record.ts";
import { statusMatches } from "../../../transport/status.ts";
import type { Answer } from "../execute/call.ts";
import type { FindingName, FuzzBlock, FuzzMode } from "../format/fuzz.ts";

/** The ways in which a recorded request breaks its operation, by place and rule. */
export async function requestViolations(
  { request, oasValidation }: StepRecord,
  operation: Operation | undefined,
): Promise<Map<string, string>> {
  if (!request || !operation || !oasValidation) return new Map();
  const parameters = await checkParameters(operation, { url: request.url, headers: Object.entries(request.headers) });
  const all: { path: string; message: string; rule?: string }[] = [
    ...oasValidation.request?.errors ?? [],
    ...parameters,
  ];
  // A missing or surplus property is reported at its parent, so there the message tells them apart.
  return new Map(
    all.map((
      { path, rule, message },
    ) => [`${path} ${/^(?:required|additional)/.test(rule ?? "") ? message : rule}`, `${path}: ${message}`]),
  );
}

function responseViolations({ oasValidation }: StepRecord): { path: string; rule?: string }[] {
  return oasValidation?.response?.errors ?? [];
}

export function isAccepted({ status, bodyError }: Answer): boolean {
  return status !== undefined && status < 400 && !bodyError;
}

export function findingOf(
  record: StepRecord,
  answer: Answer,
  mode: FuzzMode,
  { accept = [] }: FuzzBlock,
): FindingName | undefined {
  const { response, status = 0, problem } = answer;
  if (!response) {
    return record.request && !["unsendable", "auth-failed"].includes(problem!.code) ? "no-response" : "not-sent";
  }
  const violations = responseViolations(record);
  if (status >= 500) return "server-error";
  if (status === 429) return "throttled";
  if (violations.some(({ rule }) => rule !== "status")) return "schema-violation";
  if (accept.some((pattern) => statusMatches(pattern, status, response.grpcCode))) return undefined;
  if (mode === "negative" && isAccepted(answer)) return "accepted-invalid";
  if (mode === "positive" && !isAccepted(answer)) return "rejected-valid";
  return violations.length > 0 ? "undocumented-status" : undefined;
}

function keysOf(value: Json | undefined, depth: number): string {
  if (!isObject(value) || depth === 0) return Array.isArray(value) ? "[]" : "";
  return `{${Object.keys(value).sort().map((key) => key + keysOf(value[key], depth - 1)).join(",")}}`;
}

/** Equal for cases that show one fault: the finding, the status and the shape of the response. */
export function signatureOf(record: StepRecord, { response, status, problem }: Answer): string {
  const { finding } = record.fuzz!;
  // What an accepted request gives back follows its input, so there the shape would split one fault into many.
  const shape = finding === "schema-violation"
    ? responseViolations(record).map(({ path, rule }) => `${path.replace(/\d+/g, "#")} ${rule}`).sort().join()
    : !response || status! < 400
    ? ""
    : response.body?.isJson
    ? keysOf(response.body.json, 3)
    : response.body && "text";
  return JSON.stringify([finding, response?.grpcCode ?? status ?? problem?.code, shape]);
}
