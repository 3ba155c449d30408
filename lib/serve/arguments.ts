/** The named arguments of a protocol's request. They are declared as the fields of a shape. */
import type { JsonObject } from "../core/json.ts";
import { type Decoded, decodeJson, type Fields, neverNull, record, type RecordOptions } from "../core/shape/mod.ts";

export function argumentsSchema(fields: Fields): JsonObject {
  return neverNull(record("the request", fields)).schema();
}

/** Throws a `Problem` for a missing, unknown or mistyped argument. Clients send `""` for an optional one they omit. */
export function readArguments<F extends Fields>(fields: F, given: JsonObject, options?: RecordOptions): Decoded<F> {
  const isOmitted = (name: string) => given[name] === "" && Object.hasOwn(fields, name) && !fields[name].required;
  const kept = Object.entries(given).filter(([name]) => !isOmitted(name));
  return decodeJson(record("the request", fields, options), Object.fromEntries(kept));
}
