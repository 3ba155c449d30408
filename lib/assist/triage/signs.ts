/** The signs in a failure that the rules look for: words in what the server said, and comparisons with the last pass. */
import { isObject, type Json } from "../../core/json.ts";
import { showValue } from "../../core/text.ts";
import { parsePointer, valueAt } from "../../query/pointer.ts";
import type { Check } from "../../run/record.ts";
import type { FormChange } from "./difference.ts";
import { type Facts, statusClass } from "./facts.ts";

export const UNREACHED = /^(?:connection-|dns$|tls$|timeout$|network$|auth-failed$)|launch|disconnect|unavailable/;
export const TRANSIENT_TROUBLE =
  /deadlock|timed? ?out|lock wait|too many (?:conn|clients|open)|pool\b.*exhaust|connection (?:refused|reset|pool)|ECONN|no space left|out of memory|temporar|try again|maintenance|overloaded|could not serialize|database is locked|starting up|shutting down|unavailable|\bstale|replica|getaddrinfo|EAI_AGAIN|ENOTFOUND|EHOSTUNREACH|EMFILE|EPIPE|no such host|name resolution|unreachable|(?:could not|cannot|unable to|failed to) (?:connect|reach|resolve|acquire)|broken pipe|circuit.?breaker|upstream|read.only (?:file|mode|trans)|certificate|\bOOM|throttl|restarting|warming up|failover/i;
export const NO_ROUTE = /\b(?:route|endpoint|path|handler|url)\b|cannot (?:get|post|put|patch|delete)|page not found/i;
export const CHANGED_REQUIREMENT =
  /required|missing|unknown|unexpected|unrecogni[sz]ed|not allowed|unsupported|deprecated|no longer|renamed|must be|maximum|minimum|too (?:long|short)|additional|not an? (?:known|valid)|one of|choose|expected (?:an?|type)|invalid (?:type|format|enum|value)|removed|replaced|instead|at (?:least|most)/i;
export const DATA_IN_THE_WAY =
  /already (?:exists|taken|in use|registered)|duplicate|out.of.stock|insufficient|quota|locked|expired|used up|exhausted|sold out|limit (?:reached|exceeded)|already (?:been )?(?:used|redeemed)|clock/i;
export const INTERMEDIARY =
  /default backend|no healthy|no such app|nginx|cloudflare|envoy|proxy|gateway|load.?balancer/i;
export const RULES_OF_FORM = [
  "required",
  "additionalProperties",
  "unevaluatedProperties",
  "type",
  "enum",
  "const",
  "content",
];

export const isRefused = ({ status, expected = 200 }: Facts): boolean => status >= 400 && status !== expected;
export const refusedWith = (facts: Facts, ...codes: number[]): boolean =>
  isRefused(facts) && codes.includes(facts.status);
export const isAccepted = ({ status }: Facts): boolean => statusClass(status) === 2;
export const isReshaped = ({ kind }: FormChange): boolean => kind === "removed" || kind === "retyped";
export const responseViolations = ({ violations }: Facts) => violations.filter(({ side }) => side === "response");

/** Whether the URL or an input names something that an earlier step of this run created. */
export function usesCreated({ step, earlier }: Facts): boolean {
  const named = [...URL.parse(step.request?.url ?? "")?.pathname.split("/") ?? [], ...Object.values(step.inputs ?? {})];
  const segments = named.filter((part) => typeof part === "string" && /\d/.test(part));
  return earlier.some(({ step: { request, response, passed } }) => {
    const made = passed && request?.method === "POST" ? response?.body?.shallowJson : undefined;
    return isObject(made) &&
      Object.entries(made).some(([key, value]) => /id$|number$|name$/i.test(key) && segments.includes(String(value)));
  });
}

/** Whether the failed checks are ones that the last passing run made too, so that the test is not what changed. */
export function checksAreOld({ checks, before }: Facts): boolean {
  const old = before?.validation?.results ?? [];
  return checks.length > 0 &&
    checks.every(({ type, path, expr }) =>
      old.some((one) => one.type === type && one.path === path && one.expr === expr)
    );
}

/** Whether every failed check got the very value that passed last time. */
export function answersAsBefore({ checks, before, status }: Facts): boolean {
  const sameValue = ({ path, actual }: Check): boolean =>
    path !== undefined && actual !== undefined &&
    showValue(valueAt(before?.outputs, path.split("."))) === showValue(actual);
  return checks.length > 0 &&
    checks.every((check) => check.type === "status" ? status === before?.response?.status : sameValue(check));
}

/** Whether a check failed on the same word, spelled another way. */
export function isRespelled({ checks }: Facts): boolean {
  const letters = (value: unknown): string => String(value).toLowerCase().replace(/[\s_-]/g, "");
  return checks.some(({ expected, actual }) => typeof actual === "string" && letters(expected) === letters(actual));
}

/** Whether a value that breaks the contract was in the last passing run too. Ids count as alike if only digits differ. */
export function wasSentBefore(facts: Facts): boolean {
  const then = facts.before?.response?.body?.shallowJson;
  const now = facts.step.response?.body?.shallowJson;
  const outline = (value: Json | undefined) => typeof value === "string" ? value.replace(/\d/g, "0") : value;
  return then !== undefined && now !== undefined && responseViolations(facts).some(({ path }) => {
    const old = outline(valueAt(then, parsePointer(path)));
    const fresh = outline(valueAt(now, parsePointer(path)));
    return old !== undefined && typeof old !== "object" && old === fresh;
  });
}
