/** ajv, set up to run our own rules on exact numbers. This is the only module that imports it. */
import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import type { SchemaValidateFunction } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { boundedTest } from "../../core/deadline.ts";
import { ExactNumber, type Json, type JsonObject, toDouble } from "../../core/json.ts";
import { pointerKeys, valueAt } from "../../query/pointer.ts";
import { compilePattern } from "./pattern.ts";
import type { Rule } from "./rules.ts";
import { OWN_RULE } from "./translate.ts";
import { type Violation, worded } from "./violation.ts";

/** Number formats are checked on exact digits elsewhere, and ajv's `url` refuses loopback hosts. */
const FORMATS = Object.fromEntries(
  Object.entries(fullFormats).filter(([name]) => !/^(int\d+|float|double|url|byte)$/.test(name)),
);

/** ajv knows only doubles, so it sees a copy of any container that holds an exact number. These link the two. */
const copies = new WeakMap<object, object>();
const originals = new WeakMap<object, Json>();

/** Makes those copies. Call it on the whole value before {@link violationsBy} sees any part of it. */
export function lower(value: Json): unknown {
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

export function knowsFormat(name: string): boolean {
  return Object.hasOwn(FORMATS, name);
}

export function compileWithAjv(schema: boolean | object): ValidateFunction {
  return ajv.compile(schema);
}

function violationOf({ keyword, instancePath: path, params, message }: ErrorObject, value: Json): Violation {
  if (keyword === OWN_RULE) return { ...params as Violation, path: path + params.path };
  return { path, rule: keyword, message: worded(keyword, valueAt(value, pointerKeys(path)), params, message) };
}

/** `if` only announces the errors beside it, and what failed for one item or name is not itself a violation. */
function isTelling({ keyword, schemaPath }: ErrorObject): boolean {
  return keyword !== "if" && !/(?<!\/properties)\/(contains|propertyNames)\/./.test(schemaPath);
}

/** Runs a compiled schema. */
export function violationsBy(validate: ValidateFunction, value: Json): Violation[] {
  const data = value instanceof ExactNumber ? toDouble(value) : copies.get(value as object) ?? value;
  return validate.call({ value }, data) ? [] : validate.errors!.filter(isTelling).map((one) => violationOf(one, value));
}
