/**
 * Applies the part of JSON Schema that the shop's OpenAPI file uses for requests. It shares no code with the validator
 * that the shop is there to test.
 */
import { isObject, own } from "../core/json.ts";
import type { Violation } from "./refusal.ts";

export interface Schema {
  type: keyof typeof TYPES;
  enum?: string[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
}

const TYPES = {
  string: (value: unknown): boolean => typeof value === "string",
  integer: Number.isInteger,
  boolean: (value: unknown): boolean => typeof value === "boolean",
  array: Array.isArray,
  object: isObject,
};

export function isCalendarDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.slice(0, 10) === text;
}

function outside(size: number, unit: string, least = -Infinity, most = Infinity): string | undefined {
  if (size < least) return `must be at least ${least}${unit}`;
  return size > most ? `must be at most ${most}${unit}` : undefined;
}

function complaint(schema: Schema, value: unknown): string | undefined {
  if (!TYPES[schema.type](value)) return `must be of type ${schema.type}`;
  if (typeof value === "number") return outside(value, "", schema.minimum, schema.maximum);
  if (Array.isArray(value)) return outside(value.length, " item(s)", schema.minItems, schema.maxItems);
  if (typeof value !== "string") return undefined;
  if (schema.enum && !schema.enum.includes(value)) return `must be one of ${schema.enum.join(", ")}`;
  if (schema.format === "date" && !isCalendarDate(value)) return "must be a date, as YYYY-MM-DD";
  return outside([...value].length, " character(s)", schema.minLength, schema.maxLength) ??
    (schema.pattern && !new RegExp(schema.pattern, "u").test(value) ? `must match ${schema.pattern}` : undefined);
}

/** What is wrong with `value`, once per field. Objects are closed: an undeclared property is a violation. */
export function violationsOf(schema: Schema, value: unknown, field = ""): Violation[] {
  const description = complaint(schema, value);
  if (description) return [{ field, description }];
  const { items } = schema;
  if (items && Array.isArray(value)) return value.flatMap((item, i) => violationsOf(items, item, `${field}[${i}]`));
  if (!isObject(value)) return [];
  const missing = (schema.required ?? []).filter((name) => !Object.hasOwn(value, name));
  return [
    ...missing.map((field) => ({ field, description: "is required" })),
    ...Object.entries(value).flatMap(([field, item]) => {
      const property = own(schema.properties, field);
      return property ? violationsOf(property, item, field) : [{ field, description: "is not a known property" }];
    }),
  ];
}

/** Reads the text of a query parameter or form field as its schema's type. Text that does not fit stays text. */
export function fromText(schema: Schema | undefined, text: string): unknown {
  if (schema?.type === "integer" && /^-?\d+$/.test(text)) return Number(text);
  return schema?.type === "boolean" && /^(true|false)$/.test(text) ? text === "true" : text;
}
