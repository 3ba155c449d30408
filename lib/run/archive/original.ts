/**
 * The adapter for an archive that is one JSON document in any layout. The original AAT writes these, without some of
 * our keys; one of ours becomes one when a tool such as `jq` formats it.
 */
import { isObject, parseJson } from "../../core/json.ts";
import type { Archive } from "../outcome.ts";
import type { StepRecord } from "../record.ts";
import { reviveBody } from "./bodies.ts";
import { storedMessages } from "./line.ts";

type OriginalStep = StepRecord & { duration_ms?: number };

function completeStep(step: OriginalStep, isCleanup: boolean): StepRecord {
  for (const message of storedMessages(step)) {
    message.headers ??= {};
    // The original says nothing of a body's encoding or size, and there a string is a body that was not JSON.
    if (typeof message.body === "string" && message.bodyBytes === undefined) message.bodyEncoding ??= "text";
    reviveBody(message);
  }
  step.stepId ??= step.node;
  step.kind ??= step.request?.protocol ?? "http";
  const mainPhase = step.stepId.startsWith("verify_") ? "verification" : "main";
  step.phase ??= isCleanup ? "cleanup" : mainPhase;
  step.durationMs ??= step.duration_ms ?? 0;
  const wasAccepted = (step.response?.status ?? 0) < 400 && !step.responseBodyError;
  step.passed ??= !step.error && (step.expectFailure?.passed ?? wasAccepted) && step.validation?.passed !== false;
  return step;
}

/** The document as it is stored. Throws an `Error` if it is no archive. */
export function parseArchiveDocument(path: string): Archive {
  const parsed = parseJson(new TextDecoder().decode(Deno.readFileSync(path)));
  if (!isObject(parsed) || !isObject(parsed.metadata) || !isObject(parsed.result)) {
    throw new Error("it has no metadata or no result");
  }
  return parsed as unknown as Archive;
}

/** Fills in, in place, the keys that the original does not write. The cleanup steps join `steps`, at their end. */
export function completeArchive({ steps, cleanup, ...rest }: Archive): Omit<Archive, "cleanup"> {
  const records = [
    ...(steps ?? []).map((step) => completeStep(step, false)),
    ...(cleanup ?? []).map((step) => completeStep(step, true)),
  ];
  rest.metadata.language ??= "aat";
  rest.metadata.planName ??= "";
  rest.result.durationMs ??= records.reduce((sum, step) => sum + step.durationMs, 0);
  return { ...rest, steps: records };
}
