/** ajv, set up to run our own rules on exact numbers. This is the only module that imports it. */
import { _, Ajv2020, type CodeKeywordDefinition, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { boundedTest } from "../../core/deadline.ts";
import { ExactNumber, type Json, type JsonObject, toDouble } from "../../core/json.ts";
import { pointerKeys, valueAt } from "../../query/pointer.ts";
import { compilePattern } from "./pattern.ts";
import type { Rule } from "./rules.ts";
import { OWN_RULE } from "./translate.ts";
import { under, type Violation, worded } from "./violation.ts";

/** Number formats are checked on exact digits elsewhere, and ajv's `url` refuses loopback hosts. */
const FORMATS = Object.fromEntries(
  Object.entries(fullFormats).filter(([name]) => !/^(int\d+|float|double|url|byte)$/.test(name)),
);

/** ajv knows only doubles, so it sees a copy of any container that holds an exact number. These link the two. */
const copies = new WeakMap<object, object>();
const originals = new WeakMap<object, Json>();

/** Makes those copies. Call it on the whole value before {@link violationsBy} sees any part of it. */
export function prepareCopies(value: Json): unknown {
  if (value instanceof ExactNumber) return toDouble(value);
  if (typeof value !== "object" || value === null) return value;
  const items = Object.values(value);
  const lowered = items.map(prepareCopies);
  if (lowered.every((item, index) => item === items[index])) return value;
  const copy = Array.isArray(value)
    ? lowered
    : Object.fromEntries(Object.keys(value).map((key, i) => [key, lowered[i]]));
  copies.set(value, copy);
  originals.set(copy, value);
  return copy;
}

/** Runs a rule on the exact value that `data` stands for. A number is looked up in its container, or is the `root`. */
function applyRule(rule: Rule, root: Json, data: Json, parent: object | undefined, key: string): Violation[] {
  if (typeof data === "object" && data !== null) return rule(originals.get(data) ?? data);
  if (typeof data !== "number") return rule(data);
  return rule(parent ? (originals.get(parent) as JsonObject | undefined)?.[key] ?? data : root);
}

/** Written as code, since ajv copies its whole list of errors each time that a `validate` function adds to it. */
const OWN_RULE_KEYWORD: CodeKeywordDefinition = {
  keyword: OWN_RULE,
  error: { message: "", params: ({ params }) => _`{violations: ${params.violations}}` },
  code(keyword) {
    const { gen, schemaValue, data, it: { parentData, parentDataProperty } } = keyword;
    const apply = gen.scopeValue("func", { ref: applyRule });
    const call = _`${apply}(${schemaValue}, this.value, ${data}, ${parentData}, ${parentDataProperty})`;
    const violations = gen.const("violations", call);
    keyword.setParams({ violations });
    keyword.fail(_`${violations}.length > 0`);
  },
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
  keywords: [OWN_RULE_KEYWORD],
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

function violationsIn({ keyword, instancePath: path, params, message }: ErrorObject, value: Json): Violation[] {
  if (keyword === OWN_RULE) return under(path, params.violations);
  const violation = {
    path,
    rule: keyword,
    message: worded(keyword, valueAt(value, pointerKeys(path)), params, message),
  };
  const property: string | undefined = params.missingProperty ?? params.additionalProperty;
  return [property === undefined ? violation : { ...violation, property }];
}

/** `if` only announces the errors beside it, and an item that fails `contains` is no violation by itself. */
function isViolation({ keyword, schemaPath }: ErrorObject): boolean {
  return keyword !== "if" && !/(?<!\/properties)\/(contains|propertyNames)\/./.test(schemaPath);
}

/** Runs a compiled schema. */
export function violationsBy(validate: ValidateFunction, value: Json): Violation[] {
  const data = value instanceof ExactNumber ? toDouble(value) : copies.get(value as object) ?? value;
  if (validate.call({ value }, data)) return [];
  return (validate.errors ?? []).filter(isViolation).flatMap((error) => violationsIn(error, value));
}
