/** The offsets of placeholders, as in `{{today + 7 days}}` and `{{order.total - 500}}`. */
import { addNumbers, isDecimalText } from "../core/decimal.ts";
import { isNumber, type Json, numberFromText } from "../core/json.ts";
import { DAY_SECONDS } from "./parse.ts";
import { isDate } from "./time.ts";
import type { Offset } from "./tree.ts";
import { describe, refuse, valueText } from "./values.ts";

export function offsetSeconds(offset: Offset | undefined): number {
  return offset?.unit ? Number(offset.amount) * offset.unit : 0;
}

/** RFC 3339 in UTC, to the second. */
export function movedTime(ms: number, offset: Offset | undefined): string {
  const time = new Date(ms + offsetSeconds(offset) * 1000);
  const year = time.getUTCFullYear();
  return year >= 0 && year <= 9999 ? `${time.toISOString().slice(0, 19)}Z` : refuse("the offset leaves the calendar");
}

export function movedDate(date: string, offset: Offset | undefined): string {
  return movedTime(Date.parse(date), offset).slice(0, 10);
}

/** `name` is what the placeholder calls the value. */
export function movedValue(value: Json, offset: Offset, name: string): Json {
  const has = `${name} is ${describe(value)}`;
  if (!offset.unit) {
    if (isNumber(value)) return numberFromText(addNumbers(value, offset.amount).replace(/(\.\d*[1-9])0+$|\.0+$/, "$1"));
    if (typeof value === "string" && isDecimalText(value)) return addNumbers(value, offset.amount);
    return refuse(`an offset without a unit needs a number, but ${has}`);
  }
  const text = valueText(value);
  if (isNumber(value) && /^-?\d+$/.test(text)) return numberFromText(addNumbers(value, offsetSeconds(offset)));
  if (!isDate(text)) return refuse(`an offset with a unit needs Unix seconds or a YYYY-MM-DD date, but ${has}`);
  if (offsetSeconds(offset) % DAY_SECONDS !== 0) return refuse(`a date moves by whole days: ${has}`);
  return movedDate(text, offset);
}
