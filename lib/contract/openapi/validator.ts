/** Checks values against schemas with ajv. This is the only module that imports it, and is itself imported on demand. */
import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import type { SchemaValidateFunction } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { messageOf } from "../../core/diagnostic.ts";
import { ExactNumber, isObject, type Json, type JsonObject, own, toDouble } from "../../core/json.ts";
import { pointerKeys } from "../../query/pointer.ts";
import type { SpecNode } from "./node.ts";
import { compilePattern } from "./pattern.ts";
import type { Rule } from "./rules.ts";
import { type Direction, OWN_RULE, translate } from "./translate.ts";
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
    regExp: Object.assign((text: string) => compilePattern(text) ?? new RegExp(text), { code: "" }),
  },
});

interface Compiled {
  validate: ValidateFunction;
  warnings: string[];
  /** Values now being checked. Meeting one again means that the schema includes itself. */
  active: Set<Json>;
}

const compiled = { request: new WeakMap(), response: new WeakMap(), plain: new WeakMap() } as Record<
  Direction,
  WeakMap<object, Compiled>
>;

/** Checks are synchronous, so one set serves whichever is running. */
const warnings = new Set<string>();

function compile(schema: SpecNode, direction: Direction): Compiled {
  const warnings: string[] = [];
  const translated = translate(schema, {
    direction,
    descend: (other, value) => descend(other, value, direction),
    knowsFormat: (name) => Object.hasOwn(FORMATS, name),
    warn: (message) => warnings.push(message),
  });
  try {
    return { validate: ajv.compile(translated), warnings, active: new Set() };
  } catch (cause) {
    throw schema.refusal("bad-schema", `the schema could not be compiled: ${messageOf(cause)}`);
  }
}

function valueAt(value: Json, pointer: string): Json | undefined {
  const step = (at: Json | undefined, key: string) =>
    Array.isArray(at) ? at[Number(key)] : isObject(at) ? own(at, key) : at;
  return pointerKeys(pointer).reduce(step, value);
}

function violationOf({ keyword, instancePath: path, params, message }: ErrorObject, value: Json): Violation {
  if (keyword === OWN_RULE) return { ...params as Violation, path: path + params.path };
  return { path, rule: keyword, message: worded(keyword, valueAt(value, path), params, message) };
}

/** `if` only announces the errors beside it, and what failed inside a branch is not itself a violation. */
function isTelling({ keyword, schemaPath }: ErrorObject): boolean {
  return keyword !== "if" && !/(?<!\/properties)\/(oneOf\/\d+|anyOf\/\d+|contains|propertyNames)\/./.test(schemaPath);
}

function descend(schema: SpecNode, value: Json, direction: Direction): Violation[] {
  if (!isObject(schema.value) && schema.value !== false) return [];
  const key = schema.value || compiled;
  let entry = compiled[direction].get(key);
  if (!entry) compiled[direction].set(key, entry = compile(schema, direction));
  if (entry.active.has(value)) return [];
  for (const warning of entry.warnings) warnings.add(warning);
  entry.active.add(value);
  try {
    const data = value instanceof ExactNumber ? toDouble(value) : copies.get(value as object) ?? value;
    if (entry.validate.call({ value }, data)) return [];
    return entry.validate.errors!.filter(isTelling).map((error) => violationOf(error, value));
  } finally {
    entry.active.delete(value);
  }
}

/** Each violation once. Throws when the schema cannot be compiled. */
export function validate(
  schema: SpecNode,
  value: Json,
  direction: Direction,
): { violations: Violation[]; warnings: string[] } {
  warnings.clear();
  lower(value);
  const found = descend(schema, value, direction);
  // A value of the wrong type breaks its enum too, which says nothing new.
  const mistyped = new Set(found.filter(({ rule }) => rule === "type").map(({ path }) => path));
  const telling = found.filter(({ path, rule }) => rule === "type" || !mistyped.has(path));
  const unique = new Map(telling.map((violation) => [`${violation.path} ${violation.message}`, violation]));
  return { violations: [...unique.values()], warnings: [...warnings] };
}
