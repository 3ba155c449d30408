/** Checks values against schemas with ajv. This is the only module that imports it, and is itself imported on demand. */
import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import type { SchemaValidateFunction } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { boundedTest } from "../../core/deadline.ts";
import { messageOf } from "../../core/diagnostic.ts";
import { ExactNumber, isObject, type Json, type JsonObject, toDouble } from "../../core/json.ts";
import { pointerKeys, valueAt } from "../../query/pointer.ts";
import { type Anchors, nested, NO_ANCHORS } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import { compilePattern } from "./pattern.ts";
import type { Rule } from "./rules.ts";
import { OWN_RULE, translate } from "./translate.ts";
import type { Direction } from "./translator.ts";
import { type Violation, worded } from "./violation.ts";

/** Number formats are checked on exact digits elsewhere, and ajv's `url` refuses loopback hosts. */
const FORMATS = Object.fromEntries(
  Object.entries(fullFormats).filter(([name]) => !/^(int\d+|float|double|url|byte)$/.test(name)),
);

/** ajv knows only doubles, so it sees a copy of any container that holds an exact number. These link the two. */
const copies = new WeakMap<object, object>();
const originals = new WeakMap<object, Json>();

function lower(value: Json): unknown {
  if (value instanceof ExactNumber) return toDouble(value);
  if (typeof value !== "object" || value === null) return value;
  const items = Object.values(value);
  const lowered = items.map(lower);
  if (lowered.every((item, index) => item === items[index])) return value;
  const copy = Array.isArray(value)
    ? lowered
    : Object.fromEntries(Object.keys(value).map((key, i) => [key, lowered[i]]));
  copies.set(value, copy);
  originals.set(copy, value);
  return copy;
}

const applyRule: SchemaValidateFunction = function (this: { value: Json }, rule: Rule, data, _schema, place) {
  const parent = place?.parentData && (originals.get(place.parentData) ?? place.parentData) as JsonObject;
  const exact = typeof data !== "number"
    ? originals.get(data) ?? data
    : parent
    ? parent[place!.parentDataProperty]
    : this.value;
  const violations = rule(exact);
  applyRule.errors = violations.map((violation) => ({ keyword: OWN_RULE, params: violation }));
  return violations.length === 0;
};

/** For `patternProperties`. ajv tells patterns apart by their text. */
function namePattern(text: string) {
  const pattern = compilePattern(text) ?? new RegExp(text);
  return { test: (name: string) => boundedTest(pattern, name), toString: () => String(pattern) };
}

const ajv = new Ajv2020({
  allErrors: true,
  strict: false,
  logger: false,
  meta: false,
  validateSchema: false,
  addUsedSchema: false,
  ownProperties: true,
  passContext: true,
  formats: FORMATS,
  keywords: [{ keyword: OWN_RULE, validate: applyRule, errors: true }],
  code: {
    optimize: false,
    regExp: Object.assign(namePattern, { code: "" }),
  },
});

interface Compiled {
  validate: ValidateFunction;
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
    knowsFormat: (name) => Object.hasOwn(FORMATS, name),
    unchecked: (reason) => running!.unchecked.add(reason),
  });
  try {
    return { validate: ajv.compile(translated), active: new Set() };
  } catch (cause) {
    throw schema.refusal("bad-schema", `the schema could not be compiled: ${messageOf(cause)}`);
  }
}

function violationOf({ keyword, instancePath: path, params, message }: ErrorObject, value: Json): Violation {
  if (keyword === OWN_RULE) return { ...params as Violation, path: path + params.path };
  return { path, rule: keyword, message: worded(keyword, valueAt(value, pointerKeys(path)), params, message) };
}

/** `if` only announces the errors beside it, and what failed for one item or name is not itself a violation. */
function isTelling({ keyword, schemaPath }: ErrorObject): boolean {
  return keyword !== "if" && !/(?<!\/properties)\/(contains|propertyNames)\/./.test(schemaPath);
}

function judge({ validate }: Compiled, value: Json): Violation[] {
  const data = value instanceof ExactNumber ? toDouble(value) : copies.get(value as object) ?? value;
  return validate.call({ value }, data) ? [] : validate.errors!.filter(isTelling).map((one) => violationOf(one, value));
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
    const violations = judge(entry, value);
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
