/** Input types, and values as text. */
import { isDecimalText, plainDigits } from "../../../core/decimal.ts";
import { isNumber, isObject, type Json, numberFromText, sortedJson, typeOf } from "../../../core/json.ts";
import { plainValue } from "../../../core/yaml/node.ts";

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

/** Strings as they are, numbers in plain digits, null as nothing, and the rest as JSON with sorted keys. */
export function valueText(value: Json): string {
  if (typeof value === "string") return value;
  return value === null ? "" : isNumber(value) ? plainDigits(value) : sortedJson(value);
}

/** A value's type, in the words of project files. */
export function kindName(value: Json): string {
  return { null: "null", boolean: "boolean", number: "number", string: "string", array: "list", object: "map" }[
    typeOf(value)
  ];
}

function wholePart(digits: string): Json {
  return numberFromText(BigInt(digits.replace(/\..*/, "")).toString());
}

const COERCIONS = new Map<string, (value: Json) => Json | undefined>([
  ["integer", (value) => {
    if (typeof value === "string") return /^[+-]?\d+$/.test(value) ? wholePart(value) : undefined;
    const digits = isNumber(value) && !Number.isSafeInteger(value) ? plainDigits(value) : "";
    return isDecimalText(digits) ? wholePart(digits) : undefined;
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
