/** The keys of a step that say how often it is sent, and what is forgiven or expected to fail. */
import { problem } from "../../../core/diagnostic.ts";
import { millisecondsOf } from "../../../core/duration.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { checkedText, duration, type Infer, integerFrom, listOf, mapOf, optional } from "../../../core/shape/mod.ts";
import { record, refine, required, text, texts, withRules } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { failureStatuses } from "../../../environment/statuses.ts";
import { isDate } from "../../../expr/time.ts";
import { grpcStatusNamed } from "../../../transport/status.ts";
import { expression, predicate } from "./checked.ts";
import { literalValue } from "./value.ts";

const CATEGORIES = [
  "transient",
  "server",
  "client",
  "auth",
  "timeout",
  "network",
  "adapter",
  "response_error",
] as const;
export type Category = typeof CATEGORIES[number];

const retryRule = checkedText("category, status or gRPC status name", (rule) => {
  const isCategory = CATEGORIES.includes(rule.toLowerCase() as Category);
  if (isCategory || /^[1-5]\d\d$/.test(rule) || (grpcStatusNamed(rule) ?? "OK") !== "OK") return;
  const hint = suggestion(rule, CATEGORIES, "use a status from 100 to 599, a gRPC failure, or one of");
  throw problem("bad-retry-rule", `unknown retry rule "${rule}"${hint}`);
});

export const retry = record("retry", {
  max: optional(integerFrom(0), "How many more tries after the first."),
  on: optional(listOf(retryRule), "The failures to retry. Default: transient, timeout and server."),
  failOn: optional(listOf(retryRule), "Failures never to retry. It wins over `on`."),
});

/** Whether an entry of `next` is the name of an output rather than an expression. */
export function isOutputName(text: string): boolean {
  return /^[\w-]+$/.test(text);
}

const nextValue = refine(text, (written, node, problems) => {
  return isOutputName(written) ? written : expression.decode(node, problems, "next");
});

export const repeat = withRules(
  record("repeat", {
    until: optional(predicate, "Sends the request again until this holds. A bare name is an output."),
    next: optional(mapOf(nextValue), "For paging: each input, and the output or expression that it takes next."),
    collect: optional(texts, "Outputs to gather from every response: lists are joined, numbers added."),
    interval: optional(duration, "The wait between requests. Default: 1s, or none with `next`."),
    max: optional(integerFrom(0), "The most requests. Default: 50."),
    timeout: optional(duration, "The most time for all of them."),
  }),
  ({ until, next, max = 0, interval, timeout }, complain) => {
    const pages = Object.keys(next ?? {}).length > 0;
    if (!until && !pages) complain(undefined, "repeat needs until, or next for paging");
    if (max > limit("REPEATS")) complain("max", overLimit("REPEATS", `repeat.max ${max}`).message);
    if (timeout && millisecondsOf(timeout) < millisecondsOf(interval ?? (pages ? "0" : "1s"))) {
      complain("timeout", "repeat.timeout is shorter than its interval");
    }
  },
);

const date = checkedText("YYYY-MM-DD", (day) => {
  if (isDate(day)) return;
  throw problem("bad-date", `"${day}" is not a date written YYYY-MM-DD`);
});

export const knownIssue = withRules(
  record("knownIssue", {
    until: required(date, "The last day on which the failure is forgiven."),
    reason: required(text, "What the defect is."),
    url: optional(text, "Where it is tracked."),
  }),
  ({ reason }, complain) => reason.trim() === "" && complain("reason", "a knownIssue needs a reason"),
);

export const mutation = withRules(
  record("mutation", {
    name: required(text, "Unique on the step. The sibling's id is `<step>--<name>`."),
    description: optional(text, "Why it should be refused."),
    set: optional(mapOf(literalValue), "Input values that replace the step's."),
    rawBody: optional(text, "A body to send as it is."),
    expectStatus: required(failureStatuses, "The refusals that pass."),
  }),
  ({ set = {}, rawBody }, complain) => {
    if (Object.keys(set).length === 0 && rawBody === undefined) complain("name", "a mutation needs set or rawBody");
  },
);

export type Retry = Infer<typeof retry>;
export type Repeat = Infer<typeof repeat>;
export type Mutation = Infer<typeof mutation>;
