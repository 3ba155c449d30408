/** Which statuses a step means to get, as far as the text of its criteria shows. */
import type { Step } from "./model.ts";

/** `inPattern` is tried on a regex over `$statusCode`, and `inCondition` on any other criterion. */
function mentions({ criteria }: Step, inPattern: RegExp, inCondition: RegExp): boolean {
  return criteria.some(({ type, context, condition }) =>
    (type === "regex" && context === "$statusCode" ? inPattern : inCondition).test(condition)
  );
}

/** Such a step must be shown the redirect, not what it leads to. */
export function expectsRedirect(step: Step): boolean {
  const inCondition = /\$statusCode\s*(?:===?\s*["']?30[12378]|>=\s*30[01])\b|\b30[12378]\s*==\s*\$statusCode/;
  return mentions(step, /(?<![\d{,-])3(?!04)/, inCondition);
}

/** Such a step may leave out what its operation requires, to see that the API refuses it. */
export function expectsRefusal(step: Step): boolean {
  const inCondition = /\$statusCode\s*(?:(?:===?|>=)\s*["']?4\d\d|>\s*399)\b|\b4\d\d\s*==\s*\$statusCode/;
  return mentions(step, /(?<![\d{,-])4/, inCondition);
}
