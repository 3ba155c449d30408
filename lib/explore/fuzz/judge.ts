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

/** The ways in which a recorded exchange breaks its operation. */
export function breachesOf({ oasValidation }: StepRecord): Breach[] {
  return (["request", "response"] as const).flatMap((side) =>
    (oasValidation?.[side]?.errors ?? []).map(
      ({ path, rule = "", message }: { path: string; message: string; rule?: string }) => {
        // A missing or surplus property is reported at its parent, so there the message tells them apart.
        const key = `${side} ${path.replace(/\/\d+/g, "/#")} ${
          /^(?:required|additional|status)/.test(rule) ? message : rule
        }`;
        return { side, key, text: `${path}: ${message}`, isStatus: rule === "status" };
      },
    )
  );
}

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
  if (!response) {
    return record.request && !["unsendable", "auth-failed"].includes(problem!.code) ? "no-response" : "not-sent";
  }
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

/** Equal for cases that show one fault: the finding, the status and the shape of the response. */
export function signatureOf(
  record: StepRecord,
  breaches: readonly Breach[],
  { response, status, problem }: Answer,
): string {
  const { finding } = record.fuzz!;
  // What an accepted request gives back follows its input, so there the shape would split one fault into many.
  const shape = finding === "schema-violation"
    ? [...new Set(breaches.map(({ key }) => key))].sort().join()
    : !response || status! < 400
    ? ""
    : response.body?.isJson
    ? keysOf(response.body.json, 3)
    : response.body && "text";
  return JSON.stringify([finding, response?.grpcCode ?? status ?? problem?.code, shape]);
}
