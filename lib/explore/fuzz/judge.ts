/** Decides what a case's answer says about the API, and which answers show the same fault. */
import { isObject, type Json } from "../../core/json.ts";
import type { StepRecord } from "../../run/record.ts";
import type { Answer } from "../../suites/graph/engine.ts";
import type { FindingName, FuzzBlock, FuzzMode } from "../../suites/graph/project/mod.ts";
import { statusMatches } from "../../transport/status.ts";

/** A breach of the spec. `key` is the same for one breach whatever the value, and whichever element of a list has it. */
export interface Breach {
  side: "request" | "response";
  key: string;
  text: string;
  /** The status itself is what the spec lacks. */
  isStatus: boolean;
}

function breachOf(side: Breach["side"], violation: { path: string; message: string; rule?: string }): Breach {
  const { path, message, rule = "" } = violation;
  // A missing or surplus property is reported at its parent, so there the message tells them apart.
  const detail = /^(?:required|additional|status)/.test(rule) ? message : rule;
  const key = `${side} ${path.replace(/\/\d+/g, "/#")} ${detail}`;
  return { side, key, text: `${path}: ${message}`, isStatus: rule === "status" };
}

/** The ways in which a recorded exchange breaks its operation. A response that could not be checked is one. */
export function breachesOf(record: StepRecord): Breach[] {
  const breaches = (["request", "response"] as const).flatMap((side) =>
    (record.oasValidation?.[side]?.errors ?? []).map((violation) => breachOf(side, violation))
  );
  const { skipped, skipReason } = record.oasValidation?.response ?? {};
  if (!skipped) return breaches;
  const text = `a response that could not be checked: ${skipReason}`;
  return [...breaches, { side: "response", key: "response unchecked", text, isStatus: false }];
}

/** The codes of the problems that stop a request before it leaves. */
const NOT_SENT = ["unsendable", "no-setup", "auth-failed"];

export function isAccepted({ status, bodyError }: Answer): boolean {
  return status !== undefined && status < 400 && !bodyError;
}

/** `breaches` are those of the response that the plan's own step did not have. */
export function findingOf(
  record: StepRecord,
  breaches: readonly Breach[],
  answer: Answer,
  mode: FuzzMode,
  { accept = [] }: FuzzBlock,
): FindingName | undefined {
  const { response, status = 0, problem } = answer;
  if (!response) return record.request && !NOT_SENT.some((code) => code === problem?.code) ? "no-response" : "not-sent";
  if (status >= 500) return "server-error";
  if (status === 429) return "throttled";
  if (breaches.some(({ isStatus }) => !isStatus)) return "schema-violation";
  if (accept.some((pattern) => statusMatches(pattern, status, response.grpcCode))) return undefined;
  if (mode === "negative" && isAccepted(answer)) return "accepted-invalid";
  if (mode === "positive" && !isAccepted(answer)) return "rejected-valid";
  return breaches.length > 0 ? "undocumented-status" : undefined;
}

function keysOf(value: Json | undefined, depth: number): string {
  if (!isObject(value) || depth === 0) return Array.isArray(value) ? "[]" : "";
  return `{${Object.keys(value).sort().map((key) => key + keysOf(value[key], depth - 1)).join(",")}}`;
}

function shapeOf({ response, status = 0 }: Answer): string {
  // What an accepted request gives back follows its input, so there the shape would split one fault into many.
  if (!response?.body || status < 400) return "";
  return response.body.isJson ? keysOf(response.body.json, 3) : "text";
}

/** The one signature of every refusal that the description merely fails to list. Together they are a note. */
export const UNLISTED_REFUSAL = "unlisted refusal";

/** Equal for cases that show one fault: the finding, the status and the shape of the response. */
export function signatureOf(finding: FindingName | undefined, breaches: readonly Breach[], answer: Answer): string {
  const { response, status, problem } = answer;
  if (finding === "undocumented-status" && !isAccepted(answer)) return UNLISTED_REFUSAL;
  const broken = [...new Set(breaches.map(({ key }) => key))].sort().join();
  const shape = finding === "schema-violation" ? broken : shapeOf(answer);
  return JSON.stringify([finding, response?.grpcCode ?? status ?? problem?.code, shape]);
}
