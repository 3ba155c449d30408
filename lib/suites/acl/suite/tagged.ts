/** Shapes for JSON in which an object's `type` says which members it has. */
import { error } from "../../../core/diagnostic.ts";
import { own } from "../../../core/json.ts";
import { oneOf, optional, record, required } from "../../../core/shape/mod.ts";
import { type Infer, mismatch, type Shape } from "../../../core/shape/shape.ts";
import { suggestion } from "../../../core/suggest.ts";
import { entryOf } from "../../../core/yaml/node.ts";

/** A key that ends in `?` is optional. */
type Members = Record<string, Shape<unknown>>;
type Filled<M extends Members> =
  & { [K in keyof M as K extends `${string}?` ? never : K]: Infer<M[K]> }
  & { [K in keyof M as K extends `${infer Name}?` ? Name : never]?: Infer<M[K]> };
type Tagged<V extends Record<string, Members>, Tag extends string> = {
  [K in keyof V]: { [T in Tag]: K } & Filled<V[K]>;
}[keyof V];

/** An object with exactly these members. */
export function object<M extends Members>(name: string, members: M): Shape<Filled<M>> {
  const fields = Object.entries(members)
    .map(([key, shape]) => [key.replace("?", ""), (key.endsWith("?") ? optional : required)(shape, shape.label)]);
  return record(name, Object.fromEntries(fields)) as Shape<unknown> as Shape<Filled<M>>;
}

/** Objects told apart by their `type`. */
export function tagged<V extends Record<string, Members>>(name: string, variants: V): Shape<Tagged<V, "type">> {
  return taggedBy("type", name, variants);
}

/** Objects told apart by the word under the key `tag`. */
export function taggedBy<Tag extends string, V extends Record<string, Members>>(
  tag: Tag,
  name: string,
  variants: V,
): Shape<Tagged<V, Tag>> {
  const shapes = Object.fromEntries(
    Object.entries(variants).map(([word, members]) => [word, object(word, { [tag]: oneOf([word]), ...members })]),
  );
  return {
    label: name,
    schema: () => ({ oneOf: Object.values(shapes).map((shape) => shape.schema()) }),
    decode(node, problems, key) {
      const word = entryOf(node, tag)?.value;
      if (word?.kind !== "scalar") return mismatch(node, problems, key, `an object with a "${tag}"`);
      const shape = own(shapes, word.text);
      const hint = shape ? "" : suggestion(word.text, Object.keys(shapes), "valid");
      if (!shape) problems.push(error("unknown-value", `unknown ${name} "${word.text}"${hint}`, word));
      return shape?.decode(node, problems, key) as Tagged<V, Tag>;
    },
  };
}

/** A quoted string, as JSON writes every one. */
export const text: Shape<string> = {
  label: "a string",
  schema: () => ({ type: "string" }),
  decode: (node, problems, key) =>
    node.kind === "scalar" && !node.plain ? node.text : mismatch(node, problems, key, "a string"),
};
