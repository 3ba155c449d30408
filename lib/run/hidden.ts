/**
 * In a replay, the responses have a mark in place of each secret. A check of such a value cannot be made again, so it
 * keeps the result that it had in the recording.
 */
import { sortedJson } from "../core/json.ts";
import { REDACTED } from "../core/secrets.ts";
import { fitsLine } from "../transport/replay.ts";
import type { Check, ContractVerdict, PayloadVerdict, StepRecord } from "./record.ts";

/** Whether a check fails only for want of a hidden value, and passed in the recorded step. */
export function failsOnHiddenValue(check: Check, recorded: StepRecord): boolean {
  const { type, path, expr, expected, actual, message } = check;
  // An expression that spells out a secret is hidden in part too.
  const passedThen = recorded.validation?.results.some((earlier) =>
    earlier.passed && earlier.type === type && earlier.path === path && fitsLine(earlier.expr ?? "", expr ?? "")
  );
  if (!passedThen) return false;
  if (expected === undefined || actual === undefined) return message.includes(REDACTED);
  const wanted = sortedJson(expected);
  const found = sortedJson(actual);
  return (wanted + found).includes(REDACTED) && (fitsLine(found, wanted) || fitsLine(wanted, found));
}

function sideWithoutHidden(now?: PayloadVerdict, recorded?: PayloadVerdict): PayloadVerdict | undefined {
  if (!now?.errors?.length) return now;
  const brokenThen = new Set(recorded?.errors?.map(({ path }) => path));
  const errors = now.errors.filter(({ path, message }) => !message.includes(REDACTED) || brokenThen.has(path));
  return errors.length > 0 ? { ...now, errors } : { ...now, valid: true, errors: undefined };
}

/** Drops the violations that only the marks cause, such as of a token's `pattern`. */
export function withoutHiddenViolations(verdict: ContractVerdict, recorded: StepRecord): ContractVerdict {
  return {
    ...verdict,
    request: sideWithoutHidden(verdict.request, recorded.oasValidation?.request),
    response: sideWithoutHidden(verdict.response, recorded.oasValidation?.response),
  };
}
