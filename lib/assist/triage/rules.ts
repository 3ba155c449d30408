/** The rules that class a failure. The first that applies decides, and if none does, nothing is guessed. */
import type { Triage } from "../../run/record.ts";
import { describeChanges } from "./difference.ts";
import { evidenceOf, type Facts, resultOf, statusClass } from "./facts.ts";
import * as signs from "./signs.ts";
import { isAccepted, isRefused, refusedWith } from "./signs.ts";

export const BUG = "Backend Implementation Bug";
export const DRIFT = "Specification Drift";
export const FLAKE = "Environment / Test Flake";
export const UNDETERMINED = "undetermined";

interface Rule {
  classification: string;
  when(facts: Facts): unknown;
  cause: string | ((facts: Facts) => string);
  fix: string;
}

function lastResultOf({ before }: Facts): string | undefined {
  return before && resultOf(before);
}

const RETRY = "Check the service's health and run again; if it recurs, let the step retry.";
const FOLLOW = "If the change is meant, update the test and the API description; if not, restore the old behaviour.";
const REPORT = "Report it to the API's owners with this request and response.";

const RULES: Rule[] = [
  {
    classification: FLAKE,
    when: (facts) => !facts.status && signs.UNREACHED.test(facts.step.errorCode ?? ""),
    cause: "The service could not be reached, or did not answer in time.",
    fix: "Check that it is up, and that the address and credentials are this environment's; then run again.",
  },
  {
    classification: BUG,
    when: (facts) => /^(?:bad-response|too-many-redirects)$/.test(facts.step.errorCode ?? ""),
    cause: "The server's answer is not usable HTTP.",
    fix: REPORT,
  },
  {
    classification: FLAKE,
    when: (facts) => facts.reruns.some(({ passed }) => passed),
    cause: "The same step passed in another attempt of this run.",
    fix: "Look for shared state or timing that the step relies on.",
  },
  {
    classification: UNDETERMINED,
    when: signs.answersAsBefore,
    cause: "The API answers as it did when this passed: the test's expectation has changed.",
    fix: "Check the edit to the test. If it is right, the API has yet to follow.",
  },
  {
    classification: FLAKE,
    when: (facts) => refusedWith(facts, 429),
    cause: "The API is limiting the rate of requests.",
    fix: "Space the requests out, or let the step retry.",
  },
  {
    classification: FLAKE,
    when: (facts) => refusedWith(facts, 408, 423, 425, 502, 503, 504, 507) || facts.status >= 520,
    cause: (facts) => `Status ${resultOf(facts.step)} says that the service, or one behind it, was not available.`,
    fix: RETRY,
  },
  {
    classification: FLAKE,
    when: (facts) =>
      (facts.status >= 500 || refusedWith(facts, 409) || facts.step.responseBodyError) &&
      signs.TRANSIENT_TROUBLE.test(facts.said),
    cause: (facts) => `The server blames a passing condition ("${signs.TRANSIENT_TROUBLE.exec(facts.said)?.[0]}").`,
    fix: RETRY,
  },
  {
    classification: DRIFT,
    when: (facts) => refusedWith(facts, 405, 406, 410, 415, 426, 428, 501),
    cause: (facts) =>
      `Status ${resultOf(facts.step)} says that the operation is not offered in the form that the test calls.`,
    fix: FOLLOW,
  },
  {
    classification: FLAKE,
    when: (facts) => facts.status >= 500 && facts.tries.some((one) => one !== resultOf(facts.step)),
    cause: "The same request got different answers from one try to the next.",
    fix: RETRY,
  },
  {
    classification: BUG,
    when: (facts) => facts.status >= 500,
    cause: (facts) => `The server failed with ${resultOf(facts.step)}${facts.tries.length > 0 ? " on every try" : ""}.`,
    fix: "Look in the server's log at the time of this request.",
  },
  {
    classification: BUG,
    when: (facts) => isAccepted(facts) && (facts.expected ?? 0) >= 400,
    cause: "The server accepted a request that it should refuse.",
    fix: "Restore the check in the server.",
  },
  {
    classification: DRIFT,
    when: (facts) =>
      refusedWith(facts, 401, 403) && facts.before && /scope|header .*required|requires/i.test(facts.said),
    cause: "The API asks for authorization that it did not ask for before.",
    fix: FOLLOW,
  },
  {
    classification: FLAKE,
    when: (facts) => refusedWith(facts, 401, 403, 407),
    cause: "The credentials were not accepted.",
    fix: "Check that this environment's credentials are set, current and allowed to do this.",
  },
  {
    classification: DRIFT,
    when: (facts) =>
      facts.step.response?.redirects?.some(({ status }) => status === 301 || status === 308) &&
      !facts.before?.response?.redirects,
    cause: "The operation has moved for good.",
    fix: FOLLOW,
  },
  {
    classification: FLAKE,
    when: (facts) => isRefused(facts) && !facts.step.response?.body?.isJson && signs.INTERMEDIARY.test(facts.said),
    cause: "Something in front of the API answered in its place.",
    fix: "Check what stands in front of the API.",
  },
  {
    classification: DRIFT,
    when: (facts) => refusedWith(facts, 404) && (signs.NO_ROUTE.test(facts.said) || !facts.step.response?.body?.isJson),
    cause: "The server has no such route.",
    fix: FOLLOW,
  },
  {
    classification: DRIFT,
    when: (facts) => isRefused(facts) && facts.violations.some(({ side }) => side === "request"),
    cause: "The request breaks the contract, and the server refused it.",
    fix: "Bring the request in line with the contract.",
  },
  {
    classification: DRIFT,
    when: (facts) => isRefused(facts) && statusClass(facts.expected) === 4 && facts.before,
    cause: (facts) =>
      `The request is still refused, but with ${resultOf(facts.step)} in place of ${lastResultOf(facts)}.`,
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) => refusedWith(facts, 404) && signs.usesCreated(facts),
    cause: "The server cannot find something that it created earlier in this run.",
    fix: REPORT,
  },
  {
    classification: FLAKE,
    when: (facts) => refusedWith(facts, 404) && facts.before && facts.before.request?.url === facts.step.request?.url,
    cause: "Data that the test relies on is no longer there.",
    fix: "Restore the data, or have the test create its own.",
  },
  {
    classification: FLAKE,
    when: (facts) => refusedWith(facts, 400, 402, 409, 422) && signs.DATA_IN_THE_WAY.test(facts.said),
    cause: (facts) => `The environment's data is in the way ("${signs.DATA_IN_THE_WAY.exec(facts.said)?.[0]}").`,
    fix: "Reset the data, or have the test use values of its own and clean up.",
  },
  {
    classification: DRIFT,
    when: (facts) =>
      refusedWith(facts, 400, 422) && facts.before && facts.requestChanges.length === 0 &&
      signs.CHANGED_REQUIREMENT.test(facts.said),
    cause: "The server refuses a request of a form that it used to accept.",
    fix: FOLLOW,
  },
  {
    classification: FLAKE,
    when: (facts) =>
      isAccepted(facts) && /^\s*<(?:!doctype html|html)/i.test(facts.said) && facts.before?.response?.body?.isJson,
    cause: "A web page came in place of JSON, as from a proxy or a login screen.",
    fix: "Check what stands in front of the API.",
  },
  {
    classification: BUG,
    when: (facts) =>
      isAccepted(facts) && /^\s*[[{]|\{"\w+":/.test(facts.said) && facts.step.response?.body?.isJson === false &&
      !facts.step.response.truncated,
    cause: "The response is malformed JSON.",
    fix: REPORT,
  },
  {
    classification: DRIFT,
    when: (facts) =>
      isAccepted(facts) && facts.before && statusClass(facts.expected) === 2 &&
      facts.status !== facts.before.response?.status,
    cause: (facts) => `The operation now answers ${facts.status} in place of ${lastResultOf(facts)}.`,
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) =>
      isAccepted(facts) && !facts.said && (facts.before?.response?.body || signs.responseViolations(facts).length > 0),
    cause: "The response has no body.",
    fix: REPORT,
  },
  {
    classification: DRIFT,
    when: (facts) => facts.responseChanges.some(signs.isReshaped),
    cause: (facts) => `The response has changed its form: ${describeChanges(facts.responseChanges)}.`,
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) => facts.responseChanges.some(({ kind }) => kind === "nulled"),
    cause: (facts) => `The response has lost a value: ${describeChanges(facts.responseChanges)}.`,
    fix: REPORT,
  },
  {
    classification: DRIFT,
    when: signs.wasSentBefore,
    cause: "The description now forbids what the API has always sent.",
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) =>
      facts.before && facts.responseChanges.length === 0 &&
      signs.responseViolations(facts).some(({ rule }) => rule === "type"),
    cause: "The response has its usual form, but a number that is not whole.",
    fix: REPORT,
  },
  {
    classification: DRIFT,
    when: (facts) =>
      facts.violations.some(({ side, rule = "" }) => side === "request" || signs.RULES_OF_FORM.includes(rule)),
    cause: "The API and its description disagree on the form of a message.",
    fix: FOLLOW,
  },
  {
    classification: DRIFT,
    when: (facts) => isAccepted(facts) && signs.responseViolations(facts).some(({ rule }) => rule === "status"),
    cause: "The API succeeds with a status that its description does not have.",
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) => isAccepted(facts) && signs.responseViolations(facts).length > 0,
    cause: "The response has the right form, but a value that the contract forbids.",
    fix: REPORT,
  },
  {
    classification: DRIFT,
    when: (facts) =>
      facts.status >= 400 && facts.status === facts.before?.response?.status && signs.checksAreOld(facts),
    cause: "The request is refused as before, but in other words.",
    fix: FOLLOW,
  },
  {
    classification: DRIFT,
    when: signs.isRespelled,
    cause: "A value is spelled in a new way.",
    fix: FOLLOW,
  },
  {
    classification: DRIFT,
    when: (facts) => facts.upstream?.changes.some(signs.isReshaped),
    cause: ({ upstream }) =>
      `The response of ${upstream?.stepId} has changed its form: ${upstream && describeChanges(upstream.changes)}.`,
    fix: FOLLOW,
  },
  {
    classification: BUG,
    when: (facts) =>
      refusedWith(facts, 409, 422) && facts.before && facts.requestChanges.length === 0 && signs.usesCreated(facts),
    cause: "The server refuses what this run built in the usual steps, so it has that resource's state wrong.",
    fix: REPORT,
  },
  {
    classification: BUG,
    when: (facts) =>
      facts.status && !isRefused(facts) && facts.requestChanges.length === 0 && signs.checksAreOld(facts),
    cause: "The response has its usual form, but a value that used to pass this check is now wrong.",
    fix: REPORT,
  },
];

export function byRules(facts: Facts): Triage {
  const { classification, cause, fix } = RULES.find(({ when }) => when(facts)) ?? {
    classification: UNDETERMINED,
    cause: "The evidence does not point to one class.",
    fix: facts.before
      ? "Compare the two runs with aat run diff."
      : "Check the test's expectation against the API by hand.",
  };
  const rootCause = typeof cause === "string" ? cause : cause(facts);
  return { classification, rootCause, suggestedFix: fix, evidence: evidenceOf(facts), by: "rules" };
}
