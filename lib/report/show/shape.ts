/** The structure of a JSON value: one GJSON path per line, with the elements of each array merged. */
import { isObject, type Json, typeOf } from "../../core/json.ts";
import { limit } from "../../core/limits.ts";
import { shorten } from "../../core/text.ts";
import { escapeKey } from "../../query/gjson/mod.ts";

export interface ShapeLine {
  path: string;
  /** Such as `string`, or `string|null`. */
  type: string;
  /** An array's size, or the range of sizes. */
  items?: string;
  /** How many of the `of` objects hold the key, when not all do. */
  present?: number;
  of?: number;
  sample?: string;
}

const SAMPLE_LENGTH = 40;

/** `values` are all that one path reaches, in `parents` objects. */
function describe(path: string, values: Json[], parents: number, depth: number): ShapeLine[] {
  const types = [...new Set(values.map(typeOf))].sort((a, b) => Number(a === "null") - Number(b === "null"));
  const arrays = values.filter((value) => Array.isArray(value));
  const objects = values.filter(isObject);
  const line: ShapeLine = { path: path || "@this", type: types.join("|") };
  if (arrays.length > 0) {
    const least = arrays.reduce((size, { length }) => Math.min(size, length), Infinity);
    const most = arrays.reduce((size, { length }) => Math.max(size, length), 0);
    line.items = least === most ? `${least}` : `${least}-${most}`;
  }
  if (values.length < parents) {
    line.present = values.length;
    line.of = parents;
  }
  const sample = values.find((value) => ["string", "number", "boolean"].includes(typeOf(value)));
  if (sample !== undefined) line.sample = shorten(JSON.stringify(sample), SAMPLE_LENGTH);
  if (depth >= limit("NESTING")) return [line];
  const prefix = path && `${path}.`;
  const byKey = Map.groupBy(objects.flatMap((object) => Object.entries(object)), ([key]) => key);
  const elements = arrays.flat();
  const inner = elements.length > 0 ? describe(`${prefix}#`, elements, 0, depth + 1) : [];
  return [
    ...path === "" && line.type === "object" && byKey.size > 0 ? [] : [line],
    ...[...byKey].flatMap(([key, found]) =>
      describe(prefix + escapeKey(key), found.map(([, value]) => value), objects.length, depth + 1)
    ),
    ...inner[0]?.type === "object" && inner.length > 1 ? inner.slice(1) : inner,
  ];
}

export function shapeOf(value: Json): ShapeLine[] {
  return describe("", [value], 0, 0);
}

/** Cells for aligned columns. */
export function shapeRows(lines: readonly ShapeLine[]): string[][] {
  return lines.map(({ path, type, items, present, of, sample }) => [
    path,
    type,
    [items && `${items} item${items === "1" ? "" : "s"}`, of && `in ${present} of ${of}`, sample].filter(Boolean).join(
      "  ",
    ),
  ]);
}
