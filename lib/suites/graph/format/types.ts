/** The types of inputs and outputs, and what they do to a value. */
import { jsonEquals, plainDigits } from "../../../core/decimal.ts";
import { isNumber, isObject, type Json, numberFromText } from "../../../core/json.ts";
import { plainValue, type YamlNode } from "../../../core/yaml/node.ts";
import { valueText } from "../../../expr/values.ts";

const SCALAR_TYPES = ["string", "integer", "float", "boolean", "date", "datetime", "money"];

/** The members of an `enum[a, b]` type. */
export function enumMembers(type: string): string[] | undefined {
  if (!type.startsWith("enum[") || type.endsWith("[]")) return undefined;
  return type.slice(5, -1).split(",").map((member) => member.trim());
}

/** The element type of an `X[]` type. */
export function elementType(type: string): string | undefined {
  return type.endsWith("[]") ? type.slice(0, -2) : undefined;
}

/** The whole number that some digits stand for, unless they have a fraction. */
function wholeNumber(digits: string): Json | undefined {
  const [, whole] = /^([+-]?\d+)(?:\.0+)?$/.exec(digits) ?? [];
  return whole ? numberFromText(BigInt(whole).toString()) : undefined;
}

const COERCIONS = new Map<string, (value: Json) => Json | undefined>([
  ["integer", (value) => {
    if (typeof value === "string") return value.includes(".") ? undefined : wholeNumber(value);
    return isNumber(value) && !Number.isSafeInteger(value) ? wholeNumber(plainDigits(value)) : undefined;
  }],
  ["float", (value) => {
    const isNumeric = typeof value === "string" && /^[+-]?[\d.]+(?:[eE][+-]?\d+)?$/.test(value);
    const read = isNumeric ? plainValue(value.replace(/^([+-]?)0+(?=\d)/, "$1")) : null;
    return isNumber(read) ? read : undefined;
  }],
  ["boolean", (value) => {
    if (typeof value !== "string") return undefined;
    return /^(?:1|t|T|true|TRUE|True)$/.test(value) ||
      (/^(?:0|f|F|false|FALSE|False)$/.test(value) ? false : undefined);
  }],
  [
    "date",
    (value) => typeof value === "string" ? /^\d{4}-\d\d-\d\d(?=[Tt]\d\d:\d\d:\d\d)/.exec(value)?.[0] : undefined,
  ],
]);

/** Converts a value to its input's declared type. One that does not convert stays as it is. */
export function coerce(value: Json, type: string): Json {
  return COERCIONS.get(type)?.(value) ?? value;
}

/** A `json` body keeps each value's type, so there a number or a boolean must first become the text that its input takes. */
export function asDeclaredText(value: Json, type: string): Json {
  const isText = type === "string" || enumMembers(type) !== undefined;
  if (isText && (isNumber(value) || typeof value === "boolean")) return valueText(value);
  const element = elementType(type);
  return element && Array.isArray(value) ? value.map((item) => asDeclaredText(item, element)) : value;
}

/** Why a written value cannot be of a type, if it cannot. Expressions and custom types always fit. */
export function misfit(value: Json, type: string): string | undefined {
  if (value === null || (typeof value === "string" && value.includes("{{"))) return undefined;
  const element = elementType(type);
  if (element === undefined) {
    const isScalar = SCALAR_TYPES.includes(type) || enumMembers(type);
    return isScalar && isObject(value) ? `a map, where ${type} takes a single value` : undefined;
  }
  if (!Array.isArray(value)) return `${isObject(value) ? "a map" : "a single value"}, where ${type} takes a list`;
  for (const [index, item] of value.entries()) {
    const reason = misfit(item, element);
    if (reason) return `item ${index} is ${reason}`;
  }
  return undefined;
}

/** Whether an input of this type is meant to hold something other than text. */
function takesNonText(type: string): boolean {
  return ["integer", "float", "number", "boolean", "object"].includes(type);
}

/**
 * Undoes what YAML makes of unquoted text, where the input's type says better. The commit `4821e07` and the phone
 * number `+358401234567` stay as they are written, and for a `datetime` a date becomes RFC 3339.
 */
export function asWritten(value: Json, node: YamlNode | undefined, type: string): Json {
  const element = elementType(type);
  if (element && Array.isArray(value) && node?.kind === "list") {
    return value.map((item, index) => asWritten(item, node.items[index], element));
  }
  if (node?.kind !== "scalar" || !node.plain || value === null) return value;
  if (typeof value === "string") {
    const [, day, time = "00:00:00"] = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?$/.exec(value) ?? [];
    return type === "datetime" && day && !Number.isNaN(Date.parse(`${day}T${time}Z`)) ? `${day}T${time}Z` : value;
  }
  const isRespelt = valueText(value) !== node.text && jsonEquals(plainValue(node.text), value);
  return isRespelt && !takesNonText(element ?? type) ? node.text : value;
}
