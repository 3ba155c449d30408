/** A step of a plan. */
import type { Diagnostic } from "../../../core/diagnostic.ts";
import type { Json } from "../../../core/json.ts";
import { boolean, type Complain, type Dictionary, duration, either, type Infer } from "../../../core/shape/mod.ts";
import { listOf, mapOf, oneOf, oneOrMore, optional, originOf, record, refine } from "../../../core/shape/mod.ts";
import { required, text, texts, withOrigin, withRules } from "../../../core/shape/mod.ts";
import { entryOf, isNull } from "../../../core/yaml/node.ts";
import { expectFailure } from "../../../environment/format.ts";
import { assertions } from "./assertion.ts";
import { expression, valueWithPlaceholders } from "./checked.ts";
import { knownIssue, mutation, repeat, retry } from "./controls.ts";
import { fuzzBlock } from "./fuzz.ts";
import { identity } from "./identity.ts";
import { type InlineRequest, inlineRequest, splitRequest } from "./inline.ts";
import { settleStreamKeys, STREAM_FIELDS } from "./stream.ts";
import { REQUEST_FIELDS } from "./template.ts";
import { namedSelection, stepValue, type ValueSource } from "./value.ts";

const savedRecord = record("saved value", {
  value: required(expression, "What to save."),
  secret: optional(boolean, "Hides it everywhere, whatever it is called."),
});
export type SavedValue = Infer<typeof savedRecord>;

const savedValue = either<SavedValue>({
  scalar: refine(expression, (value, node) => withOrigin({ value }, node)),
  map: savedRecord,
});

const snapshotRecord = record("snapshot", { ignore: optional(texts, "Paths to leave out, such as `items.*.seenAt`.") });
export type Snapshot = Infer<typeof snapshotRecord>;

const snapshot = either<Snapshot | undefined>({
  scalar: refine(boolean, (isOn, node) => (isOn ? withOrigin({}, node) : undefined)),
  map: snapshotRecord,
});

/** Splits the inline request of a step or a cleanup, if it has one. */
function splitInPlace(
  holder: { request?: InlineRequest; values?: Dictionary<ValueSource> },
  problems: Diagnostic[],
): void {
  if (holder.request) Object.assign(holder, splitRequest(holder.request, holder.values, problems));
}

const cleanupRecord = record("step cleanup", {
  request: optional(inlineRequest, "The request that undoes the step. It may read the step's own outputs."),
  node: optional(text, "In place of `request`: a node of the graph."),
  values: optional(mapOf(stepValue), "Its inputs. A node's others are matched to the step's outputs by name."),
  as: optional(identity, "Who sends it. Default: whoever sent the step."),
});
export type StepCleanup = Infer<typeof cleanupRecord>;

const stepCleanup = withRules(
  either<StepCleanup>({
    scalar: refine(inlineRequest, (request, node) => withOrigin({ request }, node)),
    map: cleanupRecord,
  }),
  (cleanup, complain, problems) => {
    if (!cleanup.request === !cleanup.node) complain(undefined, "a cleanup takes either request or node");
    splitInPlace(cleanup, problems);
  },
);

/** What steps and verification steps both take. */
const COMMON_FIELDS = {
  request: optional(inlineRequest, "In place of `node`: the request itself."),
  as: optional(identity, "Who sends it: an identity of the environment, `anonymous`, or `{headers: …}`."),
  when: optional(expression, "Skips the step if this is false."),
  values: optional(mapOf(stepValue), "A value or a source for each input. Others take their defaults."),
  check: optional(oneOrMore(expression), "Expressions that must hold. All run, even after one fails."),
  assertions: optional(assertions, "What must hold of the response."),
  save: optional(mapOf(savedValue), "Outputs for later steps, each from an expression."),
  snapshot: optional(snapshot, "Compares the body with a file that is kept beside the plan."),
  repeat: optional(repeat, "Polls or pages."),
};

/** The keys that say what a step does. A step has exactly one. */
const ACTION_KEYS = ["node", "request", "use", "wait", "via", "slot"] as const;

const FOR_ANY_STEP = ["id", "description", "dependsOn", "isGoal", "when", "check", "save", "knownIssue"];

/** The other keys that go with an action. One that sends a request takes them all. */
const KEYS_OF_ACTION: Partial<Record<typeof ACTION_KEYS[number], string[]>> = {
  use: [...FOR_ANY_STEP, "values", "selections", "as", "each", "parallel"],
  wait: FOR_ANY_STEP,
  via: [...FOR_ANY_STEP, "send", "close", "receive", "each"],
};

/** A key that is there but empty would be passed over, and with it what the author meant to check. */
function refuseEmptyKeys(step: object, complain: Complain): void {
  for (const key of ["check", "when", "save", "cleanup", "as", "each", "connect", "send"]) {
    const entry = entryOf(originOf(step), key);
    if (entry && isNull(entry.value)) complain(key, `${key} is empty`);
  }
}

export const step = withRules(
  record("step", {
    id: optional(text, "Unique in the plan. Default: the node's name, else `step` and its number."),
    node: optional(text, "The operation to call."),
    ...COMMON_FIELDS,
    cleanup: optional(stepCleanup, "What undoes this step, in place of its node's own cleanup."),
    use: optional(text, "In place of `node`: another plan to run, relative to this file. `values` are its params."),
    wait: optional(duration, "In place of `node`: does nothing for this long."),
    ...STREAM_FIELDS,
    slot: optional(text, "In a base workflow, in place of `node`: a choice point."),
    each: optional(
      either<string | Json[]>({ scalar: expression, list: listOf(valueWithPlaceholders) }),
      "Repeats the step for each `item` of a list or an expression. Its outputs are then lists.",
    ),
    parallel: optional(boolean, "With `each`: sends them together."),
    description: optional(text, "What the step is for."),
    dependsOn: optional(texts, "Steps to run first, beyond those whose data it reads."),
    todo: optional(oneOrMore(text), "What the step still lacks. While it is there, the plan fails and validate warns."),
    isGoal: optional(boolean, "Marks the step that the plan is about."),
    selections: optional(mapOf(namedSelection), "Elements picked once, for several inputs to share."),
    retry: optional(retry, "Tries again after a failure."),
    expectFailure: optional(expectFailure, "The API should refuse this call."),
    knownIssue: optional(knownIssue, "Forgives this step's failure until a date."),
    rawBody: optional(text, "A body to send as it is, in place of the template's."),
    mutations: optional(listOf(mutation), "Variants of this step that the API should refuse."),
    mutationScope: optional(oneOf(["", "shared", "isolated"]), "`isolated` gives each mutation its own earlier steps."),
    fuzz: optional(fuzzBlock, "Fuzzes this step on every run."),
  }, {
    refused: {
      fallback: "use retry, or a pool with a constraint",
      ...Object.fromEntries(
        Object.keys(REQUEST_FIELDS).map((key) => [
          key,
          `it goes inside request, as in request: { method: POST, path: /pets, ${key}: … }`,
        ]),
      ),
    },
  }),
  (value, complain, problems) => {
    settleStreamKeys(value, complain);
    const [action, second] = ACTION_KEYS.filter((key) => value[key] !== undefined);
    if (!action && value.connect) complain("connect", "connect: true goes beside a node; else write the request here");
    else if (!action) complain(undefined, "a step needs a node, a request, use, wait, connect or via");
    if (second) complain(undefined, `a step needs ${action} or ${second}, not both`);
    const allowed = KEYS_OF_ACTION[action];
    for (const key of allowed && !second ? Object.keys(value) : []) {
      if (key !== action && !allowed?.includes(key)) complain(key, `${key} does not go with ${action}`);
    }
    refuseEmptyKeys(value, complain);
    if (value.parallel && value.each === undefined) complain("parallel", "parallel needs each");
    if (value.each !== undefined && (value.mutations || value.fuzz)) {
      complain("each", "a step with each can have no mutations and cannot be fuzzed");
    }
    if (value.repeat && value.expectFailure) complain("repeat", "repeat cannot be combined with expectFailure");
    if (value.mutationScope && !value.mutations?.length) complain("mutationScope", "mutationScope needs mutations");
    if (value.fuzz && (value.expectFailure || value.rawBody)) {
      complain("fuzz", "a step with expectFailure or rawBody cannot be fuzzed");
    }
    const names = value.mutations?.map(({ name }) => name);
    const repeated = names?.find((name, index) => names.indexOf(name) < index);
    if (repeated !== undefined) complain("mutations", `duplicate mutation name "${repeated}"`);
    splitInPlace(value, problems);
  },
);

export const verificationStep = withRules(
  record("verification step", {
    node: optional(text, "The operation to call after the main steps."),
    purpose: optional(text, "What it confirms."),
    ...COMMON_FIELDS,
  }),
  (value, complain, problems) => {
    if (!value.node === !value.request) complain(undefined, "a verification step takes either node or request");
    refuseEmptyKeys(value, complain);
    splitInPlace(value, problems);
  },
);

export type StepFile = Infer<typeof step>;
export type VerificationStep = Infer<typeof verificationStep>;
