/** Which schema each value of a `discriminator` property stands for. */
import { collecting } from "../../core/diagnostic.ts";
import { isObject } from "../../core/json.ts";
import type { SpecFile, SpecNode } from "./node.ts";
import { factsOf, namedSchemas, partsOf } from "./schema.ts";

export interface Discriminator {
  property: string;
  choices: ReadonlyMap<string, SpecNode>;
  /** From `defaultMapping`: for a value whose tag is absent or not among the choices. */
  fallback?: SpecNode;
  /** Whether every valid tag is among the choices. If not, another tag is no fault by itself. */
  isComplete: boolean;
}

/** For each file, the named schemas that extend a schema, by that schema's value. */
const subtypeIndexes = new WeakMap<SpecFile, Map<unknown, Map<string, SpecNode>>>();

function indexSubtypes(holder: SpecNode): Map<unknown, Map<string, SpecNode>> {
  const index = new Map<unknown, Map<string, SpecNode>>();
  for (const [name, schema] of holder.fields()) {
    // A broken schema extends nothing. Its fault is reported where it is used.
    const parts = collecting([], () => schema.follow().get("allOf").exists ? partsOf(schema.follow()) : []) ?? [];
    for (const base of parts.slice(1)) index.set(base.value, (index.get(base.value) ?? new Map()).set(name, schema));
  }
  return index;
}

/** The named schemas of the file that holds `schema`, then those of the main file. */
function nameHolders(schema: SpecNode): SpecNode[] {
  return [namedSchemas(schema), namedSchemas(schema.file.entry)];
}

/** The named schemas that extend this one through `allOf`. */
export function subtypesOf(schema: SpecNode): Map<string, SpecNode> {
  const base = schema.follow();
  return new Map(
    nameHolders(base).flatMap((holder) => {
      const index = subtypeIndexes.get(holder.file) ?? indexSubtypes(holder);
      subtypeIndexes.set(holder.file, index);
      return [...index.get(base.value) ?? []];
    }),
  );
}

/** The schema that a mapping's value names or refers to, if it leads anywhere. */
function mappedSchema(schema: SpecNode, mapping: SpecNode): SpecNode | undefined {
  const target = mapping.value;
  if (typeof target !== "string") return undefined;
  const named = nameHolders(schema).map((holder) => holder.field(target)).find(({ exists }) => exists);
  return named ?? collecting([], () => schema.file.resolve(target, mapping));
}

/** The tags that stand for a branch of `oneOf` or `anyOf` when no mapping mentions it. */
function tagsOf(branch: SpecNode, property: string): string[] {
  const name = branch.follow().text("x-discriminator-value") ?? branch.refTarget()?.key;
  const tagSchema = factsOf(branch).properties.get(property);
  const listed = tagSchema && factsOf(tagSchema).enum;
  return [name ?? "", ...listed ?? []].map(String).filter((tag) => tag !== "");
}

function read(schema: SpecNode, property: string): Discriminator {
  const declared = schema.get("discriminator");
  const choices = new Map<string, SpecNode>();
  let isComplete = true;
  for (const [tag, mapping] of declared.get("mapping").fields()) {
    const target = mappedSchema(schema, mapping);
    if (target) choices.set(tag, target);
    else isComplete = false;
  }
  const mapped = new Set([...choices.values()].map((choice) => choice.follow().value));
  const offer = (tags: string[], choice: SpecNode) => {
    if (mapped.has(choice.follow().value)) return;
    if (tags.length === 0) isComplete = false;
    for (const tag of tags) if (!choices.has(tag)) choices.set(tag, choice.follow());
  };
  const branches = [...schema.get("oneOf").items(), ...schema.get("anyOf").items()];
  for (const branch of branches) if (branch.raw("type") !== "null") offer(tagsOf(branch, property), branch);
  if (branches.length === 0) {
    for (const [name, subtype] of subtypesOf(schema)) offer([subtype.text("x-discriminator-value") ?? name], subtype);
    // From 3.1 on, a base schema does not limit its tags to the subtypes. One that lists the tags does so itself.
    const tagSchema = factsOf(schema).properties.get(property);
    if (schema.file.dialect === "3.1" || (tagSchema && factsOf(tagSchema).enum)) isComplete = false;
  }
  return { property, choices, fallback: mappedSchema(schema, declared.get("defaultMapping")), isComplete };
}

const known = new WeakMap<object, Discriminator>();

/** The discriminator that `schema` itself declares, over its branches or, when it has none, over its subtypes. */
export function discriminatorOf(schema: SpecNode): Discriminator | undefined {
  const property = schema.text("discriminator") ?? schema.get("discriminator").text("propertyName");
  if (property === undefined || !isObject(schema.value)) return undefined;
  const discriminator = known.get(schema.value) ?? read(schema, property);
  known.set(schema.value, discriminator);
  return discriminator;
}
