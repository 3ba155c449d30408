/** Checks values against schemas, compiling each on first use. It is imported on demand, since it brings in ajv. */
import { messageOf } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { compileWithAjv, knowsFormat, prepareCopies, violationsBy } from "./ajv.ts";
import { type Anchors, nested, NO_ANCHORS } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import { translate } from "./translate.ts";
import type { Direction } from "./translator.ts";
import { notChecked, type Violation } from "./violation.ts";

interface Compiled {
  validate: ReturnType<typeof compileWithAjv>;
  /** Values now being checked. Meeting one again means that the schema includes itself. */
  active: Set<Json>;
}

/** By the schema's value, or by its node if the value is no object. */
const compiled: Record<Direction, WeakMap<object, Compiled>> = {
  request: new WeakMap(),
  response: new WeakMap(),
  plain: new WeakMap(),
};

/** The state of one call of {@link validate}. */
class Validation {
  /** Why a part of the value could not be judged. */
  readonly unchecked = new Set<string>();
  /** The last verdict on each list or object, without which alternatives that nest would take exponential time. */
  readonly verdicts = new Map<Compiled, Map<Json, { anchors: Anchors; violations: Violation[] }>>();
  anchors = NO_ANCHORS;
  value?: Json;
}

/** Validation is synchronous, so compiled rules find the one that is under way here. */
let current = new Validation();

function compile(schema: SpecNode, direction: Direction): Compiled {
  const translated = translate(schema, {
    direction,
    descend: (other, value, passed) => descend(other, value, direction, passed),
    anchors: () => current.anchors,
    knowsFormat,
    unchecked: (reason) => current.unchecked.add(reason),
  });
  try {
    return { validate: compileWithAjv(translated), active: new Set() };
  } catch (cause) {
    throw schema.refusal("bad-schema", `the schema could not be compiled: ${messageOf(cause)}`);
  }
}

function compiledFor(schema: SpecNode, direction: Direction): Compiled {
  const key = typeof schema.value === "object" && schema.value !== null ? schema.value : schema;
  const entry = compiled[direction].get(key) ?? compile(schema, direction);
  compiled[direction].set(key, entry);
  return entry;
}

function descend(schema: SpecNode, value: Json, direction: Direction, passed = NO_ANCHORS): Violation[] {
  if (!schema.exists || schema.value === true) return [];
  const entry = compiledFor(schema, direction);
  if (entry.active.has(value)) return [];
  const { anchors: outerAnchors, value: outerValue, verdicts } = current;
  const anchors = nested(outerAnchors, passed);
  const known = verdicts.get(entry)?.get(value);
  if (known?.anchors === anchors) return known.violations;
  entry.active.add(value);
  current.anchors = anchors;
  current.value = value;
  try {
    const violations = violationsBy(entry.validate, value);
    // A verdict on the value that is being checked already may rest on a cycle that was cut short.
    if (typeof value === "object" && value !== outerValue) {
      verdicts.set(entry, (verdicts.get(entry) ?? new Map()).set(value, { anchors, violations }));
    }
    return violations;
  } finally {
    entry.active.delete(value);
    current.anchors = outerAnchors;
    current.value = outerValue;
  }
}

/** Each violation once, then an entry for each rule that could not be applied. Throws if a schema does not compile. */
export function validate(schema: SpecNode, value: Json, direction: Direction): Violation[] {
  try {
    prepareCopies(value);
    const found = descend(schema, value, direction);
    // A value of the wrong type breaks its enum too, which says nothing new.
    const mistyped = new Set(found.filter(({ rule }) => rule === "type").map(({ path }) => path));
    const useful = found.filter(({ path, rule }) => rule === "type" || !mistyped.has(path));
    const unique = new Map(useful.map((violation) => [`${violation.path} ${violation.message}`, violation]));
    return [...unique.values(), ...[...current.unchecked].map(notChecked)];
  } finally {
    current = new Validation();
  }
}
