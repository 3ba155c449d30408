/** What changed between two runs, or two batches. Steps are paired by id, and tests by name. */
import { formatDuration } from "../../core/duration.ts";
import { isObject, type Json, sortedJson } from "../../core/json.ts";
import { escapeKey } from "../../query/gjson/mod.ts";
import type { StoredStep } from "../../run/archive/read.ts";
import { rowLabel } from "../../run/archive/rows.ts";
import type { Body } from "../../transport/body.ts";
import { shapeOf } from "../show/shape.ts";
import type { Subject, Test } from "../subject.ts";

/** `before` is absent for what is new, and `after` for what is gone. */
export interface Change {
  kind: "outcome" | "step" | "result" | "status" | "shape" | "value" | "timing";
  step?: string;
  path?: string;
  before?: string;
  after?: string;
}

export interface TestDiff {
  name: string;
  changes: Change[];
}

/** A change in timing counts when it is both this many times and this many milliseconds. */
const TIMING_RATIO = 2;
const TIMING_MS = 100;

function changed(kind: Change["kind"], before: string | undefined, after: string | undefined, path?: string): Change[] {
  return before === after ? [] : [{ kind, path, before, after }];
}

function timing(before: number, after: number): Change[] {
  const low = Math.min(before, after);
  const high = Math.max(before, after);
  return high - low < TIMING_MS || high < low * TIMING_RATIO
    ? []
    : changed("timing", formatDuration(before), formatDuration(after));
}

/** The type at each GJSON path of a body. */
function typesOf(body: Body | undefined): Map<string, string> {
  if (!body) return new Map([["@this", "no body"]]);
  const json = body.shallowJson;
  if (json === undefined) return new Map([["@this", body.isText ? "text" : "binary"]]);
  const sorted = (type: string): string => type.split("|").sort().join("|");
  const types = new Map(shapeOf(json).map(({ path, type }) => [path, sorted(type)]));
  return types.has("@this") ? types : new Map([["@this", "object"], ...types]);
}

/** The paths that end in `#`, of the lists that have elements. */
function elementPaths(types: Map<string, string>): Set<string> {
  const within = (path: string): string[] =>
    [...path.matchAll(/(?<=^|[^\\]\.)#(?=\.|$)/g)].map(({ index }) => path.slice(0, index + 1));
  return new Set([...types.keys()].flatMap(within));
}

/** A key is reported where it first appears or goes, not again beneath. An empty list says nothing of its elements. */
function shapeChanges(beforeBody: Body | undefined, afterBody: Body | undefined): Change[] {
  const before = typesOf(beforeBody);
  const after = typesOf(afterBody);
  const changeAt = (path: string): Change[] => changed("shape", before.get(path), after.get(path), path);
  if (before.get("@this") !== after.get("@this")) return changeAt("@this");
  const elementsBefore = elementPaths(before);
  const elementsAfter = elementPaths(after);
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const other = before.has(path) ? after : before;
    if (other.has(path)) return changeAt(path);
    const parent = /^(.*[^\\])\./s.exec(path)?.[1] ?? "@this";
    const otherElements = before.has(path) ? elementsAfter : elementsBefore;
    const otherHasParent = otherElements.has(parent) || other.get(parent)?.includes("object");
    return otherHasParent && !/(?:^|\.)#$/.test(path) ? changeAt(path) : [];
  });
}

function valueChanges(before: Json | undefined, after: Json | undefined, path: string): Change[] {
  const areAlike = (isObject(before) && isObject(after)) || (Array.isArray(before) && Array.isArray(after));
  if (!areAlike) {
    const textOf = (value?: Json): string | undefined => (value === undefined ? undefined : sortedJson(value));
    return changed("value", textOf(before), textOf(after), path || "@this");
  }
  return paired(Object.entries(before), Object.entries(after), ([key]) => key).flatMap(([key, was, is]) =>
    valueChanges(was?.[1], is?.[1], (path && `${path}.`) + escapeKey(key))
  );
}

function resultOf(step: StoredStep | undefined): string | undefined {
  if (step?.skipped) return "skipped";
  return step && (step.passed ? "passed" : "failed");
}

function stepChanges(before: StoredStep | undefined, after: StoredStep | undefined, values: boolean): Change[] {
  if (!before || !after) return changed("step", resultOf(before), resultOf(after));
  const statusOf = (step: StoredStep): string => String(step.grpcCode ?? step.status ?? "no response");
  const bodyBefore = before.load().response?.body;
  const bodyAfter = after.load().response?.body;
  // With another status comes another kind of body, and listing its every key would bury the news.
  const comparesShape = statusOf(before) === statusOf(after) && bodyBefore?.text !== bodyAfter?.text;
  return [
    ...changed("result", resultOf(before), resultOf(after)),
    ...changed("status", statusOf(before), statusOf(after)),
    ...comparesShape ? shapeChanges(bodyBefore, bodyAfter) : [],
    ...values ? valueChanges(bodyBefore?.toJSON(), bodyAfter?.toJSON(), "") : [],
    ...timing(before.durationMs, after.durationMs),
  ];
}

/** For each key that either list has, its item in each. */
function paired<T>(
  before: readonly T[],
  after: readonly T[],
  keyOf: (item: T) => string,
): [key: string, before: T | undefined, after: T | undefined][] {
  const earlier = new Map(before.map((item) => [keyOf(item), item]));
  const later = new Map(after.map((item) => [keyOf(item), item]));
  return [...new Set([...earlier.keys(), ...later.keys()])].map((key) => [key, earlier.get(key), later.get(key)]);
}

function testChanges(a: Test | undefined, b: Test | undefined, values: boolean): Change[] {
  const outcome = changed("outcome", a?.outcome, b?.outcome);
  if (!a?.run || !b?.run) return outcome;
  const steps = paired(a.run.steps, b.run.steps, ({ stepId }) => stepId)
    .flatMap(([step, before, after]) => stepChanges(before, after, values).map((change) => ({ ...change, step })));
  return [...outcome, ...timing(a.durationMs, b.durationMs), ...steps];
}

/** Only the tests that changed. `values` also compares what the responses hold. */
export function diffSubjects(a: Subject, b: Subject, values: boolean): TestDiff[] {
  const names = [...new Set([a, b].map(({ tests }) => tests[0]?.planName))].join(" → ");
  return paired(a.tests, b.tests, a.batch ? rowLabel : () => names)
    .map(([name, before, after]) => ({ name, changes: testChanges(before, after, values) }))
    .filter(({ changes }) => changes.length > 0);
}
