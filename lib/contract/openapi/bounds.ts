/** A schema's bounds as a graph has them, where a bound is itself allowed. */
import type { SchemaFacts } from "./schema.ts";
import { addNumbers } from "../../core/decimal.ts";
import { type JsonNumber, numberFromText } from "../../core/json.ts";

/** An exclusive bound moves inward: by 1 for an integer, else by `decimalStep`, or not at all. */
export function inclusiveBounds(facts: SchemaFacts, decimalStep?: string): { min?: JsonNumber; max?: JsonNumber } {
  const step = facts.type === "integer" ? "1" : decimalStep;
  const inward = (bound: JsonNumber | undefined, isExclusive: boolean, sign: string) =>
    bound !== undefined && isExclusive && step ? numberFromText(addNumbers(bound, sign + step)) : bound;
  return {
    min: inward(facts.minimum, facts.exclusiveMinimum, "+"),
    max: inward(facts.maximum, facts.exclusiveMaximum, "-"),
  };
}
