/** A step's `fuzz:` block. */
import { anything, boolean, type Infer, integerFrom, listOf, mapOf, oneOf, optional } from "../../../core/shape/mod.ts";
import { record, required, text, texts, withRules } from "../../../core/shape/mod.ts";
import { statusFrom } from "../../../environment/statuses.ts";

export const FUZZ_MODES = ["positive", "negative", "edge"] as const;
export const FUZZ_SCOPES = ["reuse", "isolated", "shared"] as const;

/** A case gets the first that applies. */
export const FINDINGS = [
  "server-error",
  "no-response",
  "schema-violation",
  "accepted-invalid",
  "rejected-valid",
  "undocumented-status",
  "throttled",
  "not-sent",
] as const;

export const FAILING_FINDINGS: readonly FindingName[] = ["server-error", "no-response", "schema-violation"];

/** The most cases that are sent to simplify one finding, unless `--fuzz-shrink` says otherwise. */
export const SHRINK_BUDGET = 80;

export type FuzzMode = typeof FUZZ_MODES[number];
export type FindingName = typeof FINDINGS[number];

const patch = record("patch", {
  where: required(oneOf(["body", "query", "header"]), "The part of the request."),
  path: required(text, "A dotted path in the body, or the parameter's or header's name."),
  op: required(oneOf(["set", "remove"]), "What to do there."),
  value: optional(anything, "For `set`."),
});
export type Patch = Infer<typeof patch>;

const pinned = withRules(
  record("pinned case", {
    id: required(text, "The case's id."),
    mode: required(oneOf(FUZZ_MODES), "Whether the API should take it, refuse it, or may do either."),
    input: optional(text, "The input to vary."),
    value: optional(anything, "What to send for it. With no `value`, the input is left out."),
    values: optional(mapOf(anything), "Several inputs to vary together."),
    patch: optional(listOf(patch), "Changes to the built request."),
    found: optional(text, "A note of what it found."),
  }),
  ({ input, values, patch }, complain) => {
    if (!input && !values && !patch?.length) complain(undefined, "a pinned case needs input, values or patch");
  },
);
export type PinnedCase = Infer<typeof pinned>;

export const fuzzBlock = record("fuzz", {
  mode: optional(listOf(oneOf([...FUZZ_MODES, "all"], "fuzz mode")), "The kinds of case to send. Default: all."),
  inputs: optional(texts, "Varies only these inputs, even if they are wired from earlier steps."),
  skip: optional(texts, "Inputs to leave alone."),
  cases: optional(integerFrom(0), "The most cases to send, picked by the seed. 0 sends all."),
  only: optional(texts, "Sends only the cases with these ids."),
  pairs: optional(boolean, "Also sends every pair of valid values of two inputs."),
  scope: optional(oneOf(FUZZ_SCOPES), "How cases share the steps before them. Default: `reuse`."),
  fail: optional(listOf(oneOf(FINDINGS, "finding")), "The findings that fail the run."),
  accept: optional(listOf(statusFrom(100, 499)), "Statuses that are a fair answer to any case."),
  pinned: optional(listOf(pinned), "Cases that are sent on every run."),
});
export type FuzzBlock = Infer<typeof fuzzBlock>;

/** What the command line says about fuzzing. It wins over a step's block. */
export interface FuzzSettings extends Omit<FuzzBlock, "pinned" | "skip" | "accept"> {
  /** Step ids or nodes. */
  steps?: string[];
  ignoreBlocks?: boolean;
  /** The most cases spent on simplifying one finding. */
  shrink?: number;
  /** The folder for regression plans. */
  save?: string;
  saveAll?: boolean;
  /** In a batch, the names need match only in some plan. */
  matchedElsewhere?: boolean;
}
