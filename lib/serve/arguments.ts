/** The named arguments of a protocol's request: declared once, for their JSON Schema and for checking them. */
import { problem } from "../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonObject, own, toDouble } from "../core/json.ts";
import { suggestion } from "../core/suggest.ts";

export interface Parameter<T> {
  /** JSON Schema, with the description. */
  readonly schema: JsonObject;
  readonly required: boolean;
  /** What it takes, for messages. */
  readonly label: string;
  /** Gives `undefined` to refuse the value. */
  read(value: Json): T | undefined;
}

function parameter<T>(label: string, schema: JsonObject, read: (value: Json) => T | undefined): Parameter<T> {
  return { label, schema, read, required: true };
}

/** The kinds of parameter. Each is required unless it is wrapped in `optional`. */
export const param = {
  text: (description: string): Parameter<string> =>
    parameter("a string", { type: "string", description }, (value) => typeof value === "string" ? value : undefined),

  boolean: (description: string): Parameter<boolean> =>
    parameter("true or false", { type: "boolean", description }, (v) => typeof v === "boolean" ? v : undefined),

  integer: (description: string, minimum: number, maximum: number = Number.MAX_SAFE_INTEGER): Parameter<number> => {
    const bounded = maximum < Number.MAX_SAFE_INTEGER;
    const label = `a whole number ${bounded ? `from ${minimum} to ${maximum}` : `of ${minimum} or more`}`;
    return parameter(label, { type: "integer", minimum, ...bounded && { maximum }, description }, (value) => {
      const whole = isNumber(value) ? toDouble(value) : NaN;
      return Number.isInteger(whole) && whole >= minimum && whole <= maximum ? whole : undefined;
    });
  },

  choice: <const T extends string>(words: readonly T[], description: string): Parameter<T> =>
    parameter(
      `one of ${words.join(", ")}`,
      { type: "string", enum: [...words], description },
      (value) => words.find((word) => word === value),
    ),

  /** `schema` adds to what the client is told; the tool checks the content itself. */
  object: (description: string, schema: JsonObject = {}): Parameter<JsonObject> =>
    parameter("an object", { type: "object", ...schema, description }, (value) => isObject(value) ? value : undefined),

  list: <T>(item: Parameter<T>): Parameter<T[]> => {
    const { description, ...items } = item.schema;
    return parameter(`a list, each item ${item.label}`, { type: "array", items, description }, (value) => {
      const read = Array.isArray(value) ? value.map(item.read) : [undefined];
      return read.includes(undefined) ? undefined : read as T[];
    });
  },

  optional: <T>(inner: Parameter<T>): Parameter<T | undefined> => ({ ...inner, required: false }),
};

export type Parameters = Record<string, Parameter<unknown>>;
export type Arguments<P extends Parameters> = { [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

/** Throws a `Problem` for a missing, unknown or mistyped argument. */
export function readArguments<P extends Parameters>(parameters: P, given: JsonObject): Arguments<P> {
  const refuse = (message: string): never => {
    throw problem("bad-argument", message, { kind: "usage" });
  };
  const names = Object.keys(parameters);
  for (const name of Object.keys(given)) {
    if (!names.includes(name)) refuse(`unknown parameter: ${name}${suggestion(name, names, "parameters")}`);
  }
  return Object.fromEntries(names.map((name) => {
    const { required, label, read } = parameters[name];
    const value = own(given, name) ?? null;
    if (value === null || (value === "" && !required)) {
      return [name, required ? refuse(`missing required parameter: ${name}`) : undefined];
    }
    return [name, read(value) ?? refuse(`parameter ${name} must be ${label}`)];
  })) as Arguments<P>;
}
