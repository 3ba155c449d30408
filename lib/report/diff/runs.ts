/** What changed between two runs, or two batches. Steps are paired by id, and tests by name. */
import { formatDuration } from "../../core/duration.ts";
import { isObject, type Json, own, sortedJson } from "../../core/json.ts";
import { escapeKey } from "../../query/gjson/mod.ts";
import type { StoredStep } from "../../run/archive/read.ts";
import { rowLabel } from "../../run/archive/batch.ts";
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

function typesOf(body: Body | undefined): Map<string, string> {
  if (body?.shallowJson === undefined) return new Map([["@this", !body ? "no body" : body.isText ? "text" : "binary"]]);
  const sorted = (type: string): string => type.split("|").sort().join("|");
  const types = new Map(shapeOf(body.json!).map(({ path, type }) => [path, sorted(type)]));
  return types.has("@this") ? types : new Map([["@this", "object"], ...types]);
}

/** A key is reported where it first appears or goes, not again beneath. An empty list says nothing of its elements. */
function shapeChanges(before: Body | undefined, after: Body | undefined): Change[] {
  const a = typesOf(before);
  const b = typesOf(after);
  if (a.get("@this") !== b.get("@this")) return changed("shape", a.get("@this"), b.get("@this"), "@this");
  const [containersA, containersB] = [a, b].map((types) =>
    new Set(
      [...types.keys()].flatMap((path) =>
        [...path.matchAll(/(?<=^|[^\\]\.)#(?=\.|$)/g)].map(({ index }) => path.slice(0, index + 1))
      ),
    )
  );
  return [...new Set([...a.keys(), ...b.keys()])].flatMap((path) => {
    const [other, lists] = a.has(path) ? [b, containersB] : [a, containersA];
    const parent = /^(.*[^\\])\./s.exec(path)?.[1] ?? "@this";
    const isComparable = other.has(path) ||
      (!/(?:^|\.)#$/.test(path) && (lists.has(parent) || other.get(parent)?.includes("object")));
    return isComparable ? changed("shape", a.get(path), b.get(path), path) : [];
  });
}

function valueChanges(before: Json | undefined, after: Json | undefined, path: string): Change[] {
  if (!(isObject(before) && isObject(after)) && !(Array.isArray(before) && Array.isArray(after))) {
    const [a, b] = [before, after].map((value) => (value === undefined ? undefined : sortedJson(value)));
    return changed("value", a, b, path || "@this");
  }
  const [a, b] = [before, after] as Record<string, Json>[];
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    valueChanges(own(a, key), own(b, key), (path && `${path}.`) + escapeKey(key))
  );
}

function stepChanges(a: StoredStep | undefined, b: StoredStep | undefined, values: boolean): Change[] {
  const result = (step?: StoredStep) => step && (step.skipped ? "skipped" : step.passed ? "passed" : "failed");
  if (!a || !b) return changed("step", result(a), result(b));
  const status = (step: StoredStep): string => String(step.grpcCode ?? step.status ?? "no response");
  const [before, after] = [a, b].map((step) => step.load().response?.body);
  // With another status comes another kind of body, and listing its every key would bury the news.
  const isAlike = status(a) === status(b) && before?.text !== after?.text;
  return [
    ...changed("result", result(a), result(b)),
    ...changed("status", status(a), status(b)),
    ...isAlike ? shapeChanges(before, after) : [],
    ...values ? valueChanges(before?.toJSON(), after?.toJSON(), "") : [],
    ...timing(a.durationMs, b.durationMs),
  ];
}

function paired<T>(
  a: readonly T[],
  b: readonly T[],
  key: (item: T) => string,
): [string, T | undefined, T | undefined][] {
  const [before, after] = [a, b].map((items) => new Map(items.map((item) => [key(item), item])));
  return [...new Set([...before.keys(), ...after.keys()])].map((name) => [name, before.get(name), after.get(name)]);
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
