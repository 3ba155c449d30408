/** Shapes of single values. */
import { error } from "../diagnostic.ts";
import { parseDuration } from "../duration.ts";
import { isNumber, type Json, type JsonNumber, type JsonObject, toDouble } from "../json.ts";
import { suggestion } from "../suggest.ts";
import { isNull, toJson } from "../yaml/node.ts";
import { mismatch, type Shape } from "./shape.ts";

/** A shape for one scalar: `read` gets its value and its text as written, and gives `undefined` to refuse it. */
export function scalar<T>(label: string, schema: JsonObject, read: (value: Json, text: string) => T | undefined) {
  const shape: Shape<T> = {
    label,
    schema: () => schema,
    decode: (node, problems, key) =>
      (node.kind === "scalar" ? read(toJson(node), node.text) : undefined) ?? mismatch(node, problems, key, label),
  };
  return shape;
}

/** Any scalar, as it was written: `1.50` stays `1.50`. */
export const text: Shape<string> = {
  label: "text",
  schema: () => ({ type: ["string", "number", "boolean"] }),
  decode(node, problems, key) {
    if (node.kind !== "scalar") return mismatch(node, problems, key, "text");
    return isNull(node) ? "" : node.text;
  },
};

export const boolean: Shape<boolean> = scalar("true or false", { type: "boolean" }, (value, written) => {
  if (typeof value === "boolean") return value;
  // Where only a boolean can stand, YAML 1.1's words for one are not ambiguous.
  if (/^(?:yes|on)$/i.test(written)) return true;
  return /^(?:no|off)$/i.test(written) ? false : undefined;
});

export const number: Shape<JsonNumber> = scalar("a number", { type: "number" }, (v) => (isNumber(v) ? v : undefined));

export function integerFrom(minimum: number, maximum?: number): Shape<number> {
  const label = `a whole number ${maximum === undefined ? `of ${minimum} or more` : `from ${minimum} to ${maximum}`}`;
  const schema = { type: "integer", minimum, ...(maximum === undefined ? {} : { maximum }) };
  return scalar(label, schema, (value) => {
    const whole = isNumber(value) ? toDouble(value) : NaN;
    return Number.isSafeInteger(whole) && whole >= minimum && whole <= (maximum ?? whole) ? whole : undefined;
  });
}

export const integer: Shape<number> = scalar(
  "a whole number",
  { type: "integer" },
  (value) => isNumber(value) && Number.isSafeInteger(toDouble(value)) ? toDouble(value) : undefined,
);

/** Stays text, so that it is stored as written; `parseDuration` is sure to read it. */
export const duration: Shape<string> = scalar(
  "a duration with a unit, such as 250ms or 1m30s",
  { type: ["string", "integer"] },
  (_, written) => parseDuration(written) === undefined ? undefined : written,
);

/** One of a fixed set of words. */
export function oneOf<const T extends string>(words: readonly T[], noun?: string): Shape<T> {
  const label = words.filter(Boolean).join(", ").replace(/, (?!.*, )/, " or ");
  return {
    label,
    // A word that is all digits may be written without quotes.
    schema(): JsonObject {
      const numbers = words.filter((word) => /^\d+$/.test(word)).map(Number);
      return numbers.length > 0 ? { enum: [...words, ...numbers] } : { type: "string", enum: [...words] };
    },
    decode(node, problems, key) {
      if (node.kind !== "scalar") return mismatch(node, problems, key, label);
      if (!words.includes(node.text as T)) {
        const hint = suggestion(node.text, words.filter(Boolean), "valid");
        problems.push(error("unknown-value", `unknown ${noun ?? key} "${node.text}"${hint}`, node));
      }
      return node.text as T;
    },
  };
}

/** Any value at all. Under a key of a record, an explicit `null` is kept. */
export const anything: Shape<Json> = { label: "any value", schema: () => ({}), decode: toJson };
