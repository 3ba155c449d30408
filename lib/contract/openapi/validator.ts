/** Checks values against schemas, compiling each on first use. It is imported on demand, since it brings in ajv. */
import { messageOf } from "../../core/diagnostic.ts";
import { isObject, type Json } from "../../core/json.ts";
import { compileWithAjv, knowsFormat, lower, violationsBy } from "./ajv.ts";
import { type Anchors, nested, NO_ANCHORS } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import { translate } from "./translate.ts";
import type { Direction } from "./translator.ts";
import type { Violation } from "./violation.ts";

interface Compiled {
  validate: ReturnType<typeof compileWithAjv>;
  /** Values now being checked. Meeting one again means that the schema includes itself. */
  active: Set<Json>;
}

const compiled = { request: new WeakMap(), response: new WeakMap(), plain: new WeakMap() } as Record<
  Direction,
  WeakMap<object, Compiled>
>;

/** The state of one call of {@link validate}. */
class Check {
  /** Why a part of the value could not be judged. */
  readonly unchecked = new Set<string>();
  /** The last verdict on each list or object, without which alternatives that nest would take exponential time. */
  readonly verdicts = new Map<Compiled, Map<Json, { anchors: Anchors; violations: Violation[] }>>();
  anchors = NO_ANCHORS;
  value?: Json;
}

/** Checks are synchronous, so compiled rules find theirs here. */
let running: Check | undefined;

function compile(schema: SpecNode, direction: Direction): Compiled {
  const translated = translate(schema, {
    direction,
    descend: (other, value, passed) => descend(other, value, direction, passed),
    anchors: () => running!.anchors,
    knowsFormat,
    unchecked: (reason) => running!.unchecked.add(reason),
  });
  try {
    return { validate: compileWithAjv(translated), active: new Set() };
  } catch (cause) {
    throw schema.refusal("bad-schema", `the schema could not be compiled: ${messageOf(cause)}`);
  }
}

function descend(schema: SpecNode, value: Json, direction: Direction, passed = NO_ANCHORS): Violation[] {
  if (!isObject(schema.value) && schema.value !== false) return [];
  const key = schema.value || compiled;
  let entry = compiled[direction].get(key);
  if (!entry) compiled[direction].set(key, entry = compile(schema, direction));
  if (entry.active.has(value)) return [];
  const check = running!;
  const { anchors: outerAnchors, value: outerValue } = check;
  const anchors = nested(outerAnchors, passed);
  const known = check.verdicts.get(entry)?.get(value);
  if (known?.anchors === anchors) return known.violations;
  entry.active.add(value);
  check.anchors = anchors;
  check.value = value;
  try {
    const violations = violationsBy(entry.validate, value);
    // A verdict on the value that is being checked already may rest on a cycle that was cut short.
    if (typeof value === "object" && value !== outerValue) {
      check.verdicts.set(entry, (check.verdicts.get(entry) ?? new Map()).set(value, { anchors, violations }));
    }
    return violations;
  } finally {
    entry.active.delete(value);
    check.anchors = outerAnchors;
    check.value = outerValue;
  }
}

/** Each violation once, and why any part went unchecked. Throws when the schema cannot be compiled. */
export function validate(
  schema: SpecNode,
  value: Json,
  direction: Direction,
): { violations: Violation[]; unchecked: string[] } {
  const { unchecked } = running = new Check();
  lower(value);
  const found = descend(schema, value, direction);
  running = undefined;
  // A value of the wrong type breaks its enum too, which says nothing new.
  const mistyped = new Set(found.filter(({ rule }) => rule === "type").map(({ path }) => path));
  const telling = found.filter(({ path, rule }) => rule === "type" || !mistyped.has(path));
  const unique = new Map(telling.map((violation) => [`${violation.path} ${violation.message}`, violation]));
  return { violations: [...unique.values()], unchecked: [...unchecked] };
}
