/** A step of a plan. */
import { problem } from "../../../core/diagnostic.ts";
import { parseDuration } from "../../../core/duration.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { boolean, checkedText, duration, type Infer, integerFrom, listOf, mapOf } from "../../../core/shape/mod.ts";
import { oneOf, optional, record, required, text, texts, withRules } from "../../../core/shape/mod.ts";
import { suggestion } from "../../../core/suggest.ts";
import { expectFailure } from "../../../environment/format.ts";
import { failureStatuses } from "../../../environment/statuses.ts";
import { grpcStatusNamed } from "../../../transport/status.ts";
import { assertions } from "./assertion.ts";
import { predicate } from "./checked.ts";
import { fuzzBlock } from "./fuzz.ts";
import { literalValue, namedSelection, stepValue } from "./value.ts";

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

const retry = record("retry", {
  max: optional(integerFrom(0), "How many more tries after the first."),
  on: optional(listOf(retryRule), "The failures to retry. Default: transient, timeout and server."),
  failOn: optional(listOf(retryRule), "Failures never to retry. It wins over `on`."),
});

const repeat = withRules(
  record("repeat", {
    until: optional(predicate, "Sends the request again until this holds over a response's outputs."),
    next: optional(mapOf(text), "For paging: each input, and the output whose value it takes next."),
    collect: optional(texts, "Outputs to gather from every response: lists are joined, numbers added."),
    interval: optional(duration, "The wait between requests. Default: 1s, or none with `next`."),
    max: optional(integerFrom(0), "The most requests. Default: 50."),
    timeout: optional(duration, "The most time for all of them."),
  }),
  ({ until, next, max = 0, interval, timeout }, complain) => {
    const pages = Object.keys(next ?? {}).length > 0;
    if (!until && !pages) complain(undefined, "repeat needs until, or next for paging");
    if (max > limit("REPEATS")) complain("max", overLimit("REPEATS", `repeat.max ${max}`).message);
    if (timeout && parseDuration(timeout)! < parseDuration(interval ?? (pages ? "0" : "1s"))!) {
      complain("timeout", "repeat.timeout is shorter than its interval");
    }
  },
);

const date = checkedText("YYYY-MM-DD", (day) => {
  if (/^\d{4}-\d\d-\d\d$/.test(day) && Date.parse(day) && new Date(day).toISOString().startsWith(day)) return;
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

const mutation = withRules(
  record("mutation", {
    name: required(text, "Unique on the step. The sibling's id is `<step>--<name>`."),
    description: optional(text, "Why it should be refused."),
    set: optional(mapOf(literalValue), "Input values that replace the step's."),
    rawBody: optional(text, "A body to send as it is."),
    expectStatus: required(failureStatuses, "The refusals that pass."),
  }),
  ({ set = {}, rawBody }, complain) => {
    if (Object.keys(set).length === 0 && !rawBody) complain("name", "a mutation needs set or rawBody");
  },
);

const SHARED = {
  values: optional(mapOf(stepValue), "A value or a source for each input. Others take their defaults."),
  assertions: optional(assertions, "What must hold of the response."),
  repeat: optional(repeat, "Polls or pages."),
};

export const step = withRules(
  record("step", {
    id: optional(text, "Unique in the plan. Default: the node's name."),
    node: optional(text, "The operation to call."),
    slot: optional(text, "In a base workflow, in place of `node`: a choice point."),
    description: optional(text, "What the step is for."),
    dependsOn: optional(texts, "Steps to run first, beyond those whose data it reads."),
    isGoal: optional(boolean, "Marks the step that the plan is about."),
    selections: optional(mapOf(namedSelection), "Elements picked once, for several inputs to share."),
    ...SHARED,
    retry: optional(retry, "Tries again after a failure."),
    expectFailure: optional(expectFailure, "The API should refuse this call."),
    knownIssue: optional(knownIssue, "Forgives this step's failure until a date."),
    rawBody: optional(text, "A body to send as it is, in place of the template's."),
    mutations: optional(listOf(mutation), "Variants of this step that the API should refuse."),
    mutationScope: optional(oneOf(["", "shared", "isolated"]), "`isolated` gives each mutation its own earlier steps."),
    fuzz: optional(fuzzBlock, "Fuzzes this step on every run."),
  }, { refused: { fallback: "use retry, or a pool with a constraint" } }),
  (value, complain) => {
    if (!value.node === !value.slot) {
      complain(undefined, `a step needs ${value.node ? "node or slot, not both" : "a node"}`);
    }
    if (value.repeat && value.expectFailure) complain("repeat", "repeat cannot be combined with expectFailure");
    if (value.mutationScope && !value.mutations?.length) complain("mutationScope", "mutationScope needs mutations");
    if (value.fuzz && (value.expectFailure || value.rawBody)) {
      complain("fuzz", "a step with expectFailure or rawBody cannot be fuzzed");
    }
    const names = value.mutations?.map(({ name }) => name);
    const repeated = names?.find((name, index) => names.indexOf(name) < index);
    if (repeated !== undefined) complain("mutations", `duplicate mutation name "${repeated}"`);
  },
);

export const verificationStep = record("verification step", {
  node: required(text, "The operation to call after the main steps."),
  purpose: optional(text, "What it confirms."),
  ...SHARED,
});

export type StepFile = Infer<typeof step>;
export type VerificationStep = Infer<typeof verificationStep>;
export type Retry = Infer<typeof retry>;
export type Repeat = Infer<typeof repeat>;
export type Mutation = Infer<typeof mutation>;
