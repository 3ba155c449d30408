/** A step's assertions, as plans and recipes write them. */
import { error } from "../../../core/diagnostic.ts";
import { anything, boolean, either, type Infer, listOf, oneOf, optional, originOf } from "../../../core/shape/mod.ts";
import { record, refine, required, spanOf, text, withRules } from "../../../core/shape/mod.ts";
import { entryOf } from "../../../core/yaml/node.ts";
import { statusFrom } from "../../../environment/statuses.ts";
import { lowestStatus } from "../../../transport/status.ts";
import { checkPlaceholderSyntax, predicate } from "./checked.ts";

type Key = "expect" | "path" | "value" | "expr";

/** The keys that each type reads. It cannot do without the first. `execute/assertions.ts` holds what each one checks. */
const READS = {
  status: ["expect"],
  fieldExists: ["path"],
  fieldAbsent: ["path"],
  fieldEquals: ["path", "value"],
  predicate: ["expr"],
  schema: [],
} satisfies Record<string, Key[]>;

export type AssertionType = keyof typeof READS;

export const assertion = withRules(
  record("assertion", {
    type: required(oneOf(Object.keys(READS) as AssertionType[], "assertion type"), "What to check."),
    expect: optional(statusFrom(100), "For `status`."),
    path: optional(text, "For the `field…` types: a GJSON path into the step's outputs."),
    value: optional(anything, "For `fieldEquals`. Strings in it may hold expressions."),
    expr: optional(predicate, "For `predicate`."),
    raw: optional(boolean, "Reads the response body instead of the outputs."),
    ref: optional(text, "Accepted, and not used."),
  }),
  (value, complain, problems) => {
    const keys: Key[] = READS[value.type];
    const key = keys[0];
    if (key && !value[key]) complain("type", `a ${value.type} assertion needs ${key}`);
    // Passing over a key that looks like an expectation would let a wrong response pass.
    for (const stray of ["expect", "expr", "value"] as const) {
      if (value[stray] !== undefined && value[stray] !== null && !keys.includes(stray)) {
        const message = `a ${value.type} assertion does not read ${stray}, so that would not be checked`;
        problems.push(error("unused-key", message, spanOf(value, stray)));
      }
    }
    checkPlaceholderSyntax(entryOf(originOf(value), "value")?.value, problems);
  },
);
export type Assertion = Infer<typeof assertion>;

const grouped = record("assertions", {
  mechanical: optional(listOf(assertion), "The assertions. All run, even after one fails."),
}, { refused: { semantic: "no model judges a run; write the check as a mechanical assertion" } });

/** `{mechanical: […]}`, or the bare list. */
export const assertions = either<Infer<typeof grouped>>({
  list: refine(listOf(assertion), (mechanical) => ({ mechanical })),
  map: grouped,
});

/** Whether it is a `status` assertion that some status below 400 satisfies. */
export function expectsSuccess({ type, expect }: Assertion): boolean {
  return type === "status" && expect !== undefined && (lowestStatus(expect) ?? 0) < 400;
}
