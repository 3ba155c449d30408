/** Shapes made of other shapes: lists, maps, alternatives and conversions. */
import { type Diagnostic, hasErrors } from "../diagnostic.ts";
import { bareObject } from "../json.ts";
import { isNull, type YamlNode } from "../yaml/node.ts";
import { mismatch, originOf, type Shape, withOrigin } from "./shape.ts";

export function listOf<T>(item: Shape<T>): Shape<T[]> {
  return {
    label: `list of ${item.label}`,
    parts: [item],
    schema: () => ({ type: "array", items: item.schema() }),
    decode(node, problems, key) {
      if (node.kind !== "list") return mismatch(node, problems, key, "a list");
      const name = `an item of ${key}`;
      return withOrigin(node.items.map((child) => item.decode(child, problems, name)), node);
    },
  };
}

/** An object that inherits nothing, in which any text is an ordinary key. */
export type Dictionary<T> = Record<string, T>;

/** Merges by key, the later winning. The result points at the last source that was read from a file. */
export function dictionary<T>(...sources: (Readonly<Dictionary<T>> | undefined)[]): Dictionary<T> {
  return Object.assign(bareObject<T>(), ...sources);
}

/** A copy with each value changed. It still points at the file that `source` was read from. */
export function mapValues<T, U>(source: Dictionary<T>, change: (value: T, key: string) => U): Dictionary<U> {
  const copy = withOrigin(bareObject<U>(), originOf(source));
  for (const key in source) copy[key] = change(source[key], key);
  return copy;
}

/** A mapping whose keys the user chooses. */
export function mapOf<T>(value: Shape<T>): Shape<Dictionary<T>> {
  return {
    label: `map of ${value.label}`,
    parts: [value],
    schema: () => ({ type: ["object", "null"], additionalProperties: value.schema() }),
    decode(node, problems, key) {
      if (node.kind !== "map" && !isNull(node)) return mismatch(node, problems, key, "a mapping");
      const result = bareObject<T>();
      for (const entry of node.kind === "map" ? node.entries : []) {
        result[entry.key.text] = value.decode(entry.value, problems, entry.key.text);
      }
      return withOrigin(result, node);
    },
  };
}

/** A value that may be written in several ways, told apart by the kind of node. */
export function either<T>(forms: Partial<Record<YamlNode["kind"], Shape<T>>>): Shape<T> {
  const parts = Object.values(forms);
  const label = [...new Set(parts.map((part) => part.label))].join(", or ");
  return {
    label,
    parts,
    schema: () => ({ anyOf: parts.map((part) => part.schema()) }),
    decode(node, problems, key) {
      const form = forms[node.kind];
      return form ? form.decode(node, problems, key) : mismatch(node, problems, key, label);
    },
  };
}

/** Converts or checks a value further, once it has decoded without errors. */
export function refine<T, U>(shape: Shape<T>, next: (value: T, node: YamlNode, problems: Diagnostic[]) => U): Shape<U> {
  return {
    ...shape,
    decode(node, problems, key) {
      const before = problems.length;
      const value = shape.decode(node, problems, key);
      return problems.length > before && hasErrors(problems.slice(before))
        ? undefined as never
        : next(value, node, problems);
    },
  };
}

/** A list that may be written as its only item. */
export function oneOrMore<T>(item: Shape<T>): Shape<T[]> {
  return either({ scalar: refine(item, (value, node) => withOrigin([value], node)), list: listOf(item) });
}
