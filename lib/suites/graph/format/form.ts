/** A template's `form:` and `multipart:` bodies, flattened to fields in the order written. */
import { type Diagnostic, error } from "../../../core/diagnostic.ts";
import { either, type Infer, listOf, mapOf, mismatch, optional, record, refine } from "../../../core/shape/mod.ts";
import { type Shape, text, withRules } from "../../../core/shape/mod.ts";
import { isNull, type YamlNode } from "../../../core/yaml/node.ts";
import { parsedAt } from "../../../expr/mistake.ts";
import { inputUses, parseTemplate } from "../../../expr/template.ts";
import type { TextParts } from "../../../expr/tree.ts";

/** A template's text, as written and as parsed. */
export interface Fillable {
  text: string;
  parts: TextParts;
}

export const fillable: Shape<Fillable> = refine(text, (written, node, problems) => ({
  text: written,
  parts: parsedAt(written, node, parseTemplate, problems)?.parts ?? [],
}));

export interface FormField extends Fillable {
  /** With its brackets, such as `items[0][sku]`. */
  key: string;
}

function flatten(node: YamlNode, key: string, inList: boolean, problems: Diagnostic[]): FormField[] {
  const refuse = (message: string, at: YamlNode = node): never[] => {
    problems.push(error("bad-form", message, at));
    return [];
  };
  if (node.aliased) return refuse("a form cannot use aliases or <<; write its fields out");
  if (isNull(node)) return refuse(`the form field "${key}" has no value; write "" to send it empty`);
  if (node.kind === "scalar") {
    const value = fillable.decode(node, problems, key);
    const repeats = inputUses(value.parts).some((use) => use.as === "list");
    return repeats
      ? refuse("a form cannot hold an iteration block; give the field the list itself")
      : [{ key, ...value }];
  }
  if (node.kind === "list") {
    if (inList) return refuse(`the form field "${key}" has a list directly in a list`);
    const indexed = (index: number): string => `${key.replace(/\[\]$/, "")}[${index}]`;
    return node.items.flatMap((item, index) =>
      flatten(item, item.kind === "map" ? indexed(index) : key, true, problems)
    );
  }
  const taken = new Set<string>();
  return node.entries.flatMap((entry) => {
    const name = entry.key.text;
    if (name.includes("{{")) return refuse("a form key cannot hold a placeholder", entry.key);
    const fields = flatten(entry.value, key ? key + name.replace(/^[^[]*/, "[$&]") : name, false, problems);
    const clash = fields.find((field) => taken.has(field.key) && !field.key.endsWith("[]"));
    for (const field of fields) taken.add(field.key);
    return clash ? refuse(`two form fields are both sent as "${clash.key}"`, entry.key) : fields;
  });
}

export const form: Shape<FormField[]> = {
  label: "map of fields",
  schema: () => ({ type: "object" }),
  decode: (node, problems, key) =>
    node.kind === "map" ? flatten(node, "", false, problems) : mismatch(node, problems, key, "a mapping"),
};

const partRecord = withRules(
  record("multipart part", {
    value: optional(fillable, "The part's text."),
    file: optional(fillable, "A file to send, relative to the template."),
    filename: optional(fillable, "The name that the server is told. Default: the file's own."),
    contentType: optional(fillable, "The part's type. For a file it is guessed from the extension."),
  }),
  ({ value, file }, complain) => !value === !file && complain(undefined, "a part takes either value or file"),
);
export type MultipartPart = Infer<typeof partRecord>;

const part = either<MultipartPart>({ scalar: refine(fillable, (value) => ({ value })), map: partRecord });
const single = refine(part, (one) => [one]);

export const multipart = mapOf(either({ scalar: single, map: single, list: listOf(part) }));
