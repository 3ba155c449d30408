/** Reads values back from the text that OpenAPI's `style` and `explode` make of them. */
import { type Json, type JsonObject, own } from "../../core/json.ts";
import { percentDecode } from "../../core/text.ts";
import { nestFields } from "./form.ts";
import type { SpecNode } from "./node.ts";
import { type Style, swaggerStyleAt } from "./parts.ts";
import { alternativesOf, factsOf, propertyNames } from "./schema.ts";

/** A value that is written in some style. */
export interface Styled extends Style {
  name: string;
  schema: SpecNode;
}

export type Decode = (text: string) => string;

/** The `name=value` pairs of a query, a form or a cookie header. Values stay encoded, so that delimiters can be told. */
export class Pairs {
  readonly #byName = new Map<string, string[]>();
  #nested?: JsonObject;

  /** @param pairs Each with its name decoded. */
  constructor(readonly pairs: readonly (readonly [string, string])[], readonly decode: Decode) {
    for (const [name, value] of pairs) {
      const values = this.#byName.get(name) ?? [];
      values.push(value);
      this.#byName.set(name, values);
    }
  }

  static parse(text: string, separator: string | RegExp, decode: Decode): Pairs {
    const pairs = text.split(separator).filter(Boolean).map((pair) => {
      const [name, value = ""] = pair.split(/=(.*)/s);
      return [decode(name), value] as const;
    });
    return new Pairs(pairs, decode);
  }

  /** Parses a query or a URL-encoded form. */
  static ofForm(text: string): Pairs {
    return Pairs.parse(text, "&", (encoded) => percentDecode(encoded.replaceAll("+", " ")));
  }

  /** The values under exactly this name, still encoded. */
  encoded(name: string): string[] {
    return this.#byName.get(name) ?? [];
  }

  /** Every value, decoded, with bracketed names nested. */
  get nested(): JsonObject {
    return this.#nested ??= nestFields(this.pairs.map(([name, value]) => [name, this.decode(value)]));
  }
}

export const DELIMITERS = new Map([["spaceDelimited", " "], ["pipeDelimited", "|"], ["tabDelimited", "\t"]]);

/** Whether a schema describes a list or an object. One that also allows a plain value is read as that. */
function shapeOf(schema: SpecNode): "array" | "object" | "plain" {
  const types = alternativesOf(schema).flatMap((facts) => facts.types);
  if (types.some((type) => type !== "array" && type !== "object")) return "plain";
  return types.includes("array") ? "array" : types.includes("object") ? "object" : "plain";
}

/** A delimiter that is there unencoded separates the items. Otherwise it may have been encoded with the rest. */
function splitAt(delimiter: string, encoded: string, decode: Decode): string[] {
  if (encoded === "") return [];
  return encoded.includes(delimiter) ? encoded.split(delimiter).map(decode) : decode(encoded).split(delimiter);
}

/** The items of a list. Swagger lets each be a list again, with a delimiter of its own. */
function listOf(items: string[], schema: SpecNode): Json {
  const inner = factsOf(schema).items;
  if (inner?.file.dialect !== "2.0" || shapeOf(inner) !== "array") return items;
  const delimiter = DELIMITERS.get(swaggerStyleAt(inner, "form").style) ?? ",";
  return items.map((item) => listOf(item.split(delimiter), inner));
}

/** An object from `key=value` items when it is exploded, else from keys and values in turn. */
function objectOf(items: string[], explode: boolean): JsonObject | undefined {
  if (explode) {
    const isWellFormed = items.every((item) => item.includes("="));
    return isWellFormed ? Object.fromEntries(items.map((item) => item.split(/=(.*)/s))) : undefined;
  }
  if (items.length % 2 === 1) return undefined;
  return Object.fromEntries(items.flatMap((item, index) => index % 2 === 0 ? [[item, items[index + 1]]] : []));
}

/** Text that does not have the form of its schema's type is given as it is, for validation to refuse. */
function joinedValue({ schema, explode }: Styled, delimiter: string, encoded: string, decode: Decode): Json {
  const shape = shapeOf(schema);
  const mayBeList = shape === "plain" && alternativesOf(schema).some(({ types }) => types.includes("array"));
  if (mayBeList && encoded.includes(delimiter)) return splitAt(delimiter, encoded, decode);
  if (shape === "plain") return decode(encoded);
  const items = splitAt(delimiter, encoded, decode);
  return shape === "array" ? listOf(items, schema) : objectOf(items, explode) ?? decode(encoded);
}

/** The names under which an exploded object's properties are sent. `taken` are those of other parameters. */
export function spreadNames(schema: SpecNode, pairs: Pairs, taken: ReadonlySet<string>): string[] {
  const { additional } = factsOf(schema);
  const declared = new Set(propertyNames(schema));
  const isOpen = additional ? additional.value !== false : declared.size === 0;
  return Object.keys(pairs.nested).filter((name) => declared.has(name) || (isOpen && !taken.has(name)));
}

/** Whether a value is sent as one pair for each of its properties, so that its own name does not appear. */
export function isSpread({ schema, style, explode }: Styled): boolean {
  return explode && style !== "deepObject" && shapeOf(schema) === "object";
}

/** A value in the `form`, `cookie`, `deepObject` or a delimited style, or `undefined` if it was not sent. */
export function valueAmong(styled: Styled, pairs: Pairs, taken: ReadonlySet<string>): Json | undefined {
  const { name, schema, style, explode } = styled;
  const spread = isSpread(styled) ? spreadNames(schema, pairs, taken) : [];
  if (spread.length > 0) return Object.fromEntries(spread.map((key) => [key, pairs.nested[key]]));
  const sent = pairs.encoded(name);
  if (sent.length === 0) return own(pairs.nested, name);
  const values = explode || style === "deepObject"
    ? sent.map(pairs.decode)
    : sent.map((encoded) => joinedValue(styled, DELIMITERS.get(style) ?? ",", encoded, pairs.decode));
  return values.length === 1 ? values[0] : values;
}

/** A value in the `simple`, `label` or `matrix` style, or `undefined` if the text lacks that style's prefix. */
export function inlineValue(styled: Styled, encoded: string, decode: Decode): Json | undefined {
  const { style, explode } = styled;
  if (style === "matrix") {
    const matrix = Pairs.parse(encoded, ";", decode);
    return encoded.startsWith(";") ? valueAmong(styled, matrix, new Set()) : undefined;
  }
  if (style !== "label") return joinedValue(styled, DELIMITERS.get(style) ?? ",", encoded, decode);
  return encoded.startsWith(".") ? joinedValue(styled, explode ? "." : ",", encoded.slice(1), decode) : undefined;
}
