/** Exact comparison and arithmetic on numbers of any length, and equality of the values that hold them. */
import { isNumber, isObject, type Json, type JsonNumber, numberFromText } from "./json.ts";

/** `digits` × 10^-`places`. */
interface Decimal {
  digits: bigint;
  places: number;
}

/** Beyond this exponent a number is outside any double's range, and writing it out in full would exhaust memory. */
const LARGEST_EXPONENT = 2000;

function parse(text: string): Decimal | undefined {
  const match = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text);
  if (!match || Math.abs(Number(match[4] ?? 0)) > LARGEST_EXPONENT) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  if (whole + fraction === "") return undefined;
  const digits = BigInt(whole + fraction) * (sign === "-" ? -1n : 1n);
  const places = fraction.length - Number(exponent);
  return places < 0 ? { digits: digits * 10n ** BigInt(-places), places: 0 } : { digits, places };
}

function scaled(value: Decimal, places: number): bigint {
  return value.digits * 10n ** BigInt(places - value.places);
}

function format({ digits, places }: Decimal): string {
  const text = (digits < 0n ? -digits : digits).toString().padStart(places + 1, "0");
  const body = places === 0 ? text : `${text.slice(0, -places)}.${text.slice(-places)}`;
  return digits < 0n ? `-${body}` : body;
}

/** Whether text is a plain decimal number, such as `-19.99`. */
export function isDecimalText(text: string): boolean {
  return /^[+-]?\d+(?:\.\d+)?$/.test(text);
}

/** Orders two numbers, or decimal texts, by value: negative, zero or positive. */
export function compareNumbers(a: JsonNumber | string, b: JsonNumber | string): number {
  if (typeof a !== "number" || typeof b !== "number") {
    const x = parse(String(a));
    const y = parse(String(b));
    if (x && y) {
      const places = Math.max(x.places, y.places);
      const difference = scaled(x, places) - scaled(y, places);
      return Math.sign(Number(difference));
    }
  }
  const x = typeof a === "number" ? a : Number(String(a));
  const y = typeof b === "number" ? b : Number(String(b));
  return Number(x > y) - Number(x < y);
}

/** The exact sum, as decimal text with the larger count of places. */
export function addNumbers(a: JsonNumber | string, b: JsonNumber | string): string {
  const x = parse(String(a));
  const y = parse(String(b));
  if (!x || !y) return String(Number(String(a)) + Number(String(b)));
  const places = Math.max(x.places, y.places);
  return format({ digits: scaled(x, places) + scaled(y, places), places });
}

/** How many digits a quotient that never ends keeps, as in IEEE 754's decimal128. */
const QUOTIENT_DIGITS = 34;

type Operator = "+" | "-" | "*" | "/" | "%";

function resultOf(x: Decimal, operator: Operator, y: Decimal): Decimal {
  if (operator === "*") return { digits: x.digits * y.digits, places: x.places + y.places };
  const places = Math.max(x.places, y.places);
  const left = scaled(x, places);
  const right = scaled(y, places);
  if (operator === "+") return { digits: left + right, places };
  if (operator === "-") return { digits: left - right, places };
  if (operator === "%") return { digits: left % right, places };
  const kept = QUOTIENT_DIGITS + Math.max(0, String(right).length - String(left).length);
  return { digits: left * 10n ** BigInt(kept) / right, places: kept };
}

/** Exact arithmetic. The divisor must not be zero. Gives nothing for numbers too long to write out. */
export function calculate(a: JsonNumber, operator: Operator, b: JsonNumber): JsonNumber | undefined {
  const x = parse(String(a));
  const y = parse(String(b));
  const text = x && y && format(resultOf(x, operator, y));
  if (!text || text.length > 2 * LARGEST_EXPONENT) return undefined;
  return numberFromText(text.includes(".") ? text.replace(/\.?0*$/, "") : text);
}

/** A number's digits with no exponent. */
export function plainDigits(value: JsonNumber): string {
  const text = String(value);
  const decimal = /[eE]/.test(text) ? parse(text) : undefined;
  return decimal ? format(decimal) : text;
}

/** Deep equality: numbers by value, lists by position, objects by their exact set of keys. */
export function jsonEquals(a: Json, b: Json): boolean {
  if (isNumber(a)) return isNumber(b) && compareNumbers(a, b) === 0;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => jsonEquals(x, b[i]));
  if (!isObject(a)) return a === b;
  if (!isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((k) => Object.hasOwn(b, k) && jsonEquals(a[k], b[k]));
}
