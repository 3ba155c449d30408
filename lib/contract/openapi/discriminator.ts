/** Which schema each value of a `discriminator` property stands for. */
import type { SpecNode } from "./node.ts";
import { factsOf, namedSchemas, partsOf } from "./schema.ts";

export interface Discriminator {
  property: string;
  choices: Map<string, SpecNode>;
}

/** The named schemas that extend this one through `allOf`. */
export function subtypesOf(schema: SpecNode): Map<string, SpecNode> {
  const base = schema.follow();
  const extendsBase = ([, other]: [string, SpecNode]) =>
    other.value !== base.value && other.get("allOf").exists && partsOf(other).some((part) => part.value === base.value);
  return new Map(namedSchemas(base).entries().filter(extendsBase));
}

/** The discriminator that `schema` itself declares, over its branches or, when it has none, over its subtypes. */
export function discriminatorOf(schema: SpecNode): Discriminator | undefined {
  const declared = schema.get("discriminator");
  const property = schema.text("discriminator") ?? declared.text("propertyName");
  if (property === undefined) return undefined;
  const choices = new Map<string, SpecNode>();
  for (const [tag, { value: target }] of declared.get("mapping").entries()) {
    if (typeof target !== "string") continue;
    const named = namedSchemas(schema).get(target);
    choices.set(tag, named.exists ? named : schema.file.resolve(target, declared.get("mapping").get(tag)));
  }
  const mapped = new Set([...choices.values()].map((choice) => choice.follow().value));
  const branches = [...schema.get("oneOf").items(), ...schema.get("anyOf").items()];
  for (const branch of branches.length > 0 ? branches : subtypesOf(schema).values()) {
    const target = branch.follow();
    if (mapped.has(target.value)) continue;
    const tagged = factsOf(branch).properties.get(property);
    const listed = branches.length > 0 && tagged ? factsOf(tagged).enum?.map(String) : undefined;
    const name = target.text("x-discriminator-value") ?? (branch.text("$ref") || !branches.length ? target.key : "");
    for (const tag of [String(name), ...listed ?? []]) if (tag && !choices.has(tag)) choices.set(tag, target);
  }
  return { property, choices };
}
