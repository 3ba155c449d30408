/** The shape of a mapping with fixed keys. Any other key is an error that names the nearest valid one. */
import { type Diagnostic, error, positionOf, warning } from "../diagnostic.ts";
import { own } from "../json.ts";
import { nearest, suggestion } from "../suggest.ts";
import { isNull, type YamlScalar } from "../yaml/node.ts";
import { anything } from "./scalars.ts";
import { mismatch, type Shape, withOrigin } from "./shape.ts";

export interface Field<T, Required extends boolean> {
  readonly shape: Shape<T>;
  readonly doc: string;
  readonly required: Required;
}

export function required<T>(shape: Shape<T>, doc: string): Field<T, true> {
  return { shape, doc, required: true };
}

/** A key that may be left out or left empty. */
export function optional<T>(shape: Shape<T>, doc: string): Field<T, false> {
  return { shape, doc, required: false };
}

export type Fields = Record<string, Field<unknown, boolean>>;
type ValueOf<F> = F extends Field<infer T, boolean> ? T : never;
type Flatten<T> = { -readonly [K in keyof T]: T[K] };
export type Decoded<F extends Fields> = Flatten<
  & { [K in keyof F as F[K]["required"] extends true ? K : never]: ValueOf<F[K]> }
  & { [K in keyof F as F[K]["required"] extends true ? never : K]?: ValueOf<F[K]> }
>;

export interface RecordOptions {
  /** Keys that are harmless to ignore. Each loads with a warning that ends in this advice. */
  retired?: Record<string, string>;
  /** Keys that are known but refused, each with its reason. */
  refused?: Record<string, string>;
  /** Other keys that match are passed over in silence, such as `x-` extensions. */
  ignored?: RegExp;
  /** For languages in which an unknown key only warns. */
  lenient?: boolean;
  /** Said when a key is unknown and none is near it. */
  advice?: string;
}

export interface RecordShape<T> extends Shape<T> {
  readonly name: string;
  readonly fields: Fields;
}

/** `name` is what messages call the mapping: `unknown key "x" in <name>`. */
export function record<F extends Fields>(name: string, fields: F, options: RecordOptions = {}) {
  const keys = Object.keys(fields);
  const requiredKeys = keys.filter((key) => fields[key].required);

  function unknownKey(key: YamlScalar): Diagnostic {
    const retired = own(options.retired, key.text);
    const refused = own(options.refused, key.text);
    if (retired) return warning("retired-key", `"${key.text}" in ${name} is retired and has no effect`, key, retired);
    if (refused) return error("unsupported-key", `"${key.text}" in ${name} is not supported`, key, refused);
    const hint = suggestion(key.text, keys, "valid keys");
    const line = key.source.text ? `line ${positionOf(key).line}: ` : "";
    const message = `${line}unknown key "${key.text}" in ${name}${hint}`;
    const advice = nearest(key.text, keys) === undefined ? options.advice : undefined;
    return (options.lenient ? warning : error)("unknown-key", message, key, advice);
  }

  const shape: RecordShape<Decoded<F>> = {
    name,
    fields,
    label: name,
    parts: Object.values(fields).map((field) => field.shape),
    schema: () => ({
      type: requiredKeys.length > 0 ? "object" : ["object", "null"],
      properties: Object.fromEntries([
        ...keys.map((
          key,
        ) => [key, { ...fields[key].doc && { description: fields[key].doc }, ...fields[key].shape.schema() }]),
        ...Object.entries(options.retired ?? {}).map(([key, description]) => [key, { description, deprecated: true }]),
      ]),
      ...(requiredKeys.length > 0 ? { required: requiredKeys } : {}),
      ...(options.ignored ? { patternProperties: { [options.ignored.source]: {} } } : {}),
      additionalProperties: options.lenient === true,
    }),
    decode(node, problems, parentKey) {
      if (node.kind !== "map" && !isNull(node)) return mismatch(node, problems, parentKey, "a mapping");
      const result: Record<string, unknown> = {};
      /** The keys that unknown ones were probably meant to be. */
      const misspelt = new Set<string | undefined>();
      for (const { key, value } of node.kind === "map" ? node.entries : []) {
        const field = own(fields, key.text);
        if (field) {
          if (!isNull(value) || field.shape === anything) {
            result[key.text] = field.shape.decode(value, problems, key.text);
          }
        } else if (!options.ignored?.test(key.text)) {
          problems.push(unknownKey(key));
          if (!options.lenient && !own(options.retired, key.text)) misspelt.add(nearest(key.text, keys));
        }
      }
      for (const key of requiredKeys) {
        // A misspelt key is one mistake, not two.
        if (key in result || misspelt.has(key)) continue;
        problems.push(error("missing-key", `${name} is missing the required key "${key}"`, node));
      }
      return withOrigin(result, node) as Decoded<F>;
    },
  };
  return shape;
}
