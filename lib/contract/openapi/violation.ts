/** How a broken rule is worded: the value, then what is wrong with it. */
import { isObject, type Json } from "../../core/json.ts";
import { listedUpTo } from "../../core/text.ts";

export interface Violation {
  /** A JSON Pointer into the value; empty for the value itself. */
  path: string;
  /** The schema keyword that was broken, such as `type` or `maxLength`. */
  rule: string;
  message: string;
  /** For an object that lacks a property or has one too many: its name. */
  property?: string;
}

/** The `rule` of an entry which says that a part of the value could not be judged. Such a value is not valid. */
export const NOT_CHECKED = "not-checked";

export function notChecked(reason: string): Violation {
  return { path: "", rule: NOT_CHECKED, message: reason };
}

/** The violations of a part, as seen from the whole that has it at `pointer`. */
export function under(pointer: string, violations: readonly Violation[]): Violation[] {
  return violations.map((violation) => ({ ...violation, path: pointer + violation.path }));
}

const LONGEST_SHOWN = 120;
const MOST_LISTED = 12;

/** Long text is measured rather than cut, since half a secret would slip past redaction. */
export function shown(value: Json | undefined): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isObject(value)) return "an object";
  const isLong = typeof value === "string" && value.length > LONGEST_SHOWN;
  return isLong ? `a string of ${[...value].length} characters` : JSON.stringify(value ?? null);
}

export function listed(values: readonly unknown[]): string {
  return listedUpTo(values.map((value) => JSON.stringify(value)), MOST_LISTED);
}

type Wording = (value: string, params: Record<string, unknown>) => string;

const unexpected = (name: unknown) => `additional properties '${name}' not allowed`;

const needsProperty: Wording = (_, { property, missingProperty }) =>
  `missing property '${missingProperty}', which is required when '${property}' is present`;

const WORDINGS: Record<string, Wording> = {
  type: (value, { type }) => `${value} is not of type ${[type].flat().join(" or ")}`,
  required: (_, { missingProperty }) => `missing required property '${missingProperty}'`,
  additionalProperties: (_, { additionalProperty }) => unexpected(additionalProperty),
  unevaluatedProperties: (_, { key }) => unexpected(key),
  format: (value, { format }) => `${value} is not in the format ${format}`,
  minLength: (value, { limit }) => `${value} is shorter than minLength ${limit}`,
  maxLength: (value, { limit }) => `${value} is longer than maxLength ${limit}`,
  minItems: (value, { limit }) => `${value} has fewer items than minItems ${limit}`,
  maxItems: (value, { limit }) => `${value} has more items than maxItems ${limit}`,
  items: (value, { limit }) => `${value} has more than ${limit} items`,
  unevaluatedItems: (value, { key }) => `${value} has an item at index ${key} that no schema describes`,
  uniqueItems: (value, { i, j }) => `${value} breaks uniqueItems: items ${j} and ${i} are equal`,
  minProperties: (value, { limit }) => `${value} has fewer properties than minProperties ${limit}`,
  maxProperties: (value, { limit }) => `${value} has more properties than maxProperties ${limit}`,
  dependencies: needsProperty,
  dependentRequired: needsProperty,
  not: (value) => `${value} matches the schema under "not"`,
  "false schema": (value) => `${value} is not allowed here`,
};

/** Words a broken rule. `fallback` is ajv's own wording, such as "must match …". */
export function worded(rule: string, value: Json | undefined, params: Record<string, unknown>, fallback = ""): string {
  return WORDINGS[rule]?.(shown(value), params) ?? `${shown(value)} ${fallback} (${rule})`;
}

/** One line, such as `/items/0/qty: 0 is below minimum 1`. */
export function describeViolation({ path, message }: Pick<Violation, "path" | "message">): string {
  return path === "" || path === "/" ? message : `${path}: ${message}`;
}
