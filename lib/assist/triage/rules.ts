/** The rules that class a failure. The first that applies decides, and if none does, nothing is guessed. */
import { isObject, type Json } from "../../core/json.ts";
import { showValue } from "../../core/text.ts";
import { parsePointer, valueAt } from "../../query/pointer.ts";
import type { Check, Triage } from "../../run/record.ts";
import { describeChanges, type FormChange } from "./difference.ts";
import { evidenceOf, type Facts, resultOf, statusClass } from "./facts.ts";

export const BUG = "Backend Implementation Bug";
export const DRIFT = "Specification Drift";
export const FLAKE = "Environment / Test Flake";
export const UNDETERMINED = "undetermined";

/** A class, when it applies, the cause, and what to do. */
type Rule = [string, (facts: Facts) => unknown, string | ((facts: Facts) => string), string];

const UNREACHED = /^(?:connection-|dns$|tls$|timeout$|network$|auth-failed$)|launch|disconnect|unavailable/;
const STRAINED =
  /deadlock|timed? ?out|lock wait|too many (?:conn|clients|open)|pool\b.*exhaust|connection (?:refused|reset|pool)|ECONN|no space left|out of memory|temporar|try again|maintenance|overloaded|could not serialize|database is locked|starting up|shutting down|unavailable|\bstale|replica|getaddrinfo|EAI_AGAIN|ENOTFOUND|EHOSTUNREACH|EMFILE|EPIPE|no such host|name resolution|unreachable|(?:could not|cannot|unable to|failed to) (?:connect|reach|resolve|acquire)|broken pipe|circuit.?breaker|upstream|read.only (?:file|mode|trans)|certificate|\bOOM|throttl|restarting|warming up|failover/i;
const NO_ROUTE = /\b(?:route|endpoint|path|handler|url)\b|cannot (?:get|post|put|patch|delete)|page not found/i;
const NEW_TERMS =
  /required|missing|unknown|unexpected|unrecogni[sz]ed|not allowed|unsupported|deprecated|no longer|renamed|must be|maximum|minimum|too (?:long|short)|additional|not an? (?:known|valid)|one of|choose|expected (?:an?|type)|invalid (?:type|format|enum|value)|removed|replaced|instead|at (?:least|most)/i;
const LEFT_OVER =
  /already (?:exists|taken|in use|registered)|duplicate|out.of.stock|insufficient|quota|locked|expired|used up|exhausted|sold out|limit (?:reached|exceeded)|already (?:been )?(?:used|redeemed)|clock/i;
const INTERMEDIARY = /default backend|no healthy|no such app|nginx|cloudflare|envoy|proxy|gateway|load.?balancer/i;
const OF_FORM = ["required", "additionalProperties", "unevaluatedProperties", "type", "enum", "const", "content"];

const isRefused = ({ status, expected = 200 }: Facts): boolean => status >= 400 && status !== expected;
const refusedWith = (facts: Facts, ...codes: number[]): boolean => isRefused(facts) && codes.includes(facts.status);
const isAccepted = ({ status }: Facts): boolean => statusClass(status) === 2;
const isReshaped = ({ kind }: FormChange): boolean => kind === "removed" || kind === "retyped";
const ofResponse = ({ violations }: Facts) => violations.filter(({ side }) => side === "response");

/** Whether the URL or an input names something that an earlier step of this run created. */
function usesCreated({ step, earlier }: Facts): boolean {
  const named = [...URL.parse(step.request?.url ?? "")?.pathname.split("/") ?? [], ...Object.values(step.inputs ?? {})];
  const segments = named.filter((part) => typeof part === "string" && /\d/.test(part));
  return earlier.some(({ step: { request, response, passed } }) => {
    const made = passed && request?.method === "POST" ? response?.body?.shallowJson : undefined;
    return isObject(made) &&
      Object.entries(made).some(([key, value]) => /id$|number$|name$/i.test(key) && segments.includes(String(value)));
  });
}

/** Whether the failed checks are ones that the last passing run made too, so that the test is not what changed. */
function checksAreOld({ checks, before }: Facts): boolean {
  const old = before?.validation?.results ?? [];
  return checks.length > 0 &&
    checks.every(({ type, path, expr }) =>
      old.some((one) => one.type === type && one.path === path && one.expr === expr)
    );
}

/** Whether every failed check got the very value that passed last time. */
function answersAsBefore({ checks, before, status }: Facts): boolean {
  const sameValue = ({ path, actual }: Check): boolean =>
    path !== undefined && actual !== undefined &&
    showValue(valueAt(before?.outputs, path.split("."))) === showValue(actual);
  return checks.length > 0 &&
    checks.every((check) => check.type === "status" ? status === before?.response?.status : sameValue(check));
}

/** Whether a check failed on the same word, spelled another way. */
function isRespelled({ checks }: Facts): boolean {
  const letters = (value: unknown): string => String(value).toLowerCase().replace(/[\s_-]/g, "");
  return checks.some(({ expected, actual }) => typeof actual === "string" && letters(expected) === letters(actual));
}

/** Whether a value that breaks the contract was in the last passing run too. Ids count as alike if only digits differ. */
function wasSentBefore(facts: Facts): boolean {
  const [then, now] = [facts.before, facts.step].map((step) => step?.response?.body?.shallowJson);
  const outline = (value: Json | undefined) => typeof value === "string" ? value.replace(/\d/g, "0") : value;
  return then !== undefined && now !== undefined && ofResponse(facts).some(({ path }) => {
    const [old, fresh] = [then, now].map((body) => outline(valueAt(body, parsePointer(path))));
    return old !== undefined && typeof old !== "object" && old === fresh;
  });
}

const RETRY = "Check the service's health and run again; if it recurs, let the step retry.";
const FOLLOW = "If the change is meant, update the test and the API description; if not, restore the old behaviour.";
const REPORT = "Report it to the API's owners with this request and response.";

// deno-fmt-ignore
const RULES: Rule[] = [
  [FLAKE, (f) => !f.status && UNREACHED.test(f.step.errorCode ?? ""),
    "The service could not be reached, or did not answer in time.",
    "Check that it is up, and that the address and credentials are this environment's; then run again."],
  [BUG, (f) => /^(?:bad-response|too-many-redirects)$/.test(f.step.errorCode ?? ""),
    "The server's answer is not usable HTTP.", REPORT],
  [FLAKE, (f) => f.reruns.some(({ passed }) => passed),
    "The same step passed in another attempt of this run.", "Look for shared state or timing that the step relies on."],
  [UNDETERMINED, answersAsBefore, "The API answers as it did when this passed: the test's expectation has changed.",
    "Check the edit to the test. If it is right, the API has yet to follow."],
  [FLAKE, (f) => refusedWith(f, 429), "The API is limiting the rate of requests.",
    "Space the requests out, or let the step retry."],
  [FLAKE, (f) => refusedWith(f, 408, 423, 425, 502, 503, 504, 507) || f.status >= 520,
    (f) => `Status ${resultOf(f.step)} says that the service, or one behind it, was not available.`, RETRY],
  [FLAKE, (f) => (f.status >= 500 || refusedWith(f, 409) || f.step.responseBodyError) && STRAINED.test(f.said),
    (f) => `The server blames a passing condition ("${STRAINED.exec(f.said)![0]}").`, RETRY],
  [DRIFT, (f) => refusedWith(f, 405, 406, 410, 415, 426, 428, 501),
    (f) => `Status ${resultOf(f.step)} says that the operation is not offered in the form that the test calls.`, FOLLOW],
  [FLAKE, (f) => f.status >= 500 && f.tries.some((one) => one !== resultOf(f.step)),
    "The same request got different answers from one try to the next.", RETRY],
  [BUG, (f) => f.status >= 500,
    (f) => `The server failed with ${resultOf(f.step)}${f.tries.length > 0 ? " on every try" : ""}.`,
    "Look in the server's log at the time of this request."],
  [BUG, (f) => isAccepted(f) && (f.expected ?? 0) >= 400,
    "The server accepted a request that it should refuse.", "Restore the check in the server."],
  [DRIFT, (f) => refusedWith(f, 401, 403) && f.before && /scope|header .*required|requires/i.test(f.said),
    "The API asks for authorization that it did not ask for before.", FOLLOW],
  [FLAKE, (f) => refusedWith(f, 401, 403, 407), "The credentials were not accepted.",
    "Check that this environment's credentials are set, current and allowed to do this."],
  [DRIFT, (f) => f.step.response?.redirects?.some(({ status }) => status === 301 || status === 308) &&
      !f.before?.response?.redirects, "The operation has moved for good.", FOLLOW],
  [FLAKE, (f) => isRefused(f) && !f.step.response?.body?.isJson && INTERMEDIARY.test(f.said),
    "Something in front of the API answered in its place.", "Check what stands in front of the API."],
  [DRIFT, (f) => refusedWith(f, 404) && (NO_ROUTE.test(f.said) || !f.step.response?.body?.isJson),
    "The server has no such route.", FOLLOW],
  [DRIFT, (f) => isRefused(f) && f.violations.some(({ side }) => side === "request"),
    "The request breaks the contract, and the server refused it.", "Bring the request in line with the contract."],
  [DRIFT, (f) => isRefused(f) && statusClass(f.expected) === 4 && f.before,
    (f) => `The request is still refused, but with ${resultOf(f.step)} in place of ${resultOf(f.before!)}.`, FOLLOW],
  [BUG, (f) => refusedWith(f, 404) && usesCreated(f),
    "The server cannot find something that it created earlier in this run.", REPORT],
  [FLAKE, (f) => refusedWith(f, 404) && f.before && f.before.request?.url === f.step.request?.url,
    "Data that the test relies on is no longer there.", "Restore the data, or have the test create its own."],
  [FLAKE, (f) => refusedWith(f, 400, 402, 409, 422) && LEFT_OVER.test(f.said),
    (f) => `The environment's data is in the way ("${LEFT_OVER.exec(f.said)![0]}").`,
    "Reset the data, or have the test use values of its own and clean up."],
  [DRIFT, (f) => refusedWith(f, 400, 422) && f.before && f.requestChanges.length === 0 && NEW_TERMS.test(f.said),
    "The server refuses a request of a form that it used to accept.", FOLLOW],
  [FLAKE, (f) => isAccepted(f) && /^\s*<(?:!doctype html|html)/i.test(f.said) && f.before?.response?.body?.isJson,
    "A web page came in place of JSON, as from a proxy or a login screen.", "Check what stands in front of the API."],
  [BUG, (f) => isAccepted(f) && /^\s*[[{]|\{"\w+":/.test(f.said) && f.step.response?.body?.isJson === false &&
      !f.step.response.truncated, "The response is malformed JSON.", REPORT],
  [DRIFT, (f) => isAccepted(f) && f.before && statusClass(f.expected) === 2 && f.status !== f.before.response?.status,
    (f) => `The operation now answers ${f.status} in place of ${resultOf(f.before!)}.`, FOLLOW],
  [BUG, (f) => isAccepted(f) && !f.said && (f.before?.response?.body || ofResponse(f).length > 0),
    "The response has no body.", REPORT],
  [DRIFT, (f) => f.responseChanges.some(isReshaped),
    (f) => `The response has changed its form: ${describeChanges(f.responseChanges)}.`, FOLLOW],
  [BUG, (f) => f.responseChanges.some(({ kind }) => kind === "nulled"),
    (f) => `The response has lost a value: ${describeChanges(f.responseChanges)}.`, REPORT],
  [DRIFT, wasSentBefore, "The description now forbids what the API has always sent.", FOLLOW],
  [BUG, (f) => f.before && f.responseChanges.length === 0 && ofResponse(f).some(({ rule }) => rule === "type"),
    "The response has its usual form, but a number that is not whole.", REPORT],
  [DRIFT, (f) => f.violations.some(({ side, rule = "" }) => side === "request" || OF_FORM.includes(rule)),
    "The API and its description disagree on the form of a message.", FOLLOW],
  [DRIFT, (f) => isAccepted(f) && ofResponse(f).some(({ rule }) => rule === "status"),
    "The API succeeds with a status that its description does not have.", FOLLOW],
  [BUG, (f) => isAccepted(f) && ofResponse(f).length > 0,
    "The response has the right form, but a value that the contract forbids.", REPORT],
  [DRIFT, (f) => f.status >= 400 && f.status === f.before?.response?.status && checksAreOld(f),
    "The request is refused as before, but in other words.", FOLLOW],
  [DRIFT, isRespelled, "A value is spelled in a new way.", FOLLOW],
  [DRIFT, (f) => f.upstream?.changes.some(isReshaped),
    (f) => `The response of ${f.upstream!.stepId} has changed its form: ${describeChanges(f.upstream!.changes)}.`, FOLLOW],
  [BUG, (f) => refusedWith(f, 409, 422) && f.before && f.requestChanges.length === 0 && usesCreated(f),
    "The server refuses what this run built in the usual steps, so it has that resource's state wrong.", REPORT],
  [BUG, (f) => f.status && !isRefused(f) && f.requestChanges.length === 0 && checksAreOld(f),
    "The response has its usual form, but a value that used to pass this check is now wrong.", REPORT],
];

export function byRules(facts: Facts): Triage {
  const [classification, , cause, suggestedFix] = RULES.find(([, applies]) => applies(facts)) ?? [
    UNDETERMINED,
    undefined,
    "The evidence does not point to one class.",
    facts.before ? "Compare the two runs with aat run diff." : "Check the test's expectation against the API by hand.",
  ];
  const rootCause = typeof cause === "string" ? cause : cause(facts);
  return { classification, rootCause, suggestedFix, evidence: evidenceOf(facts), by: "rules" };
}
