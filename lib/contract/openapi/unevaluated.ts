/** `unevaluatedProperties` and `unevaluatedItems`, which govern the members that no other keyword has looked at. */
import { isObject, type Json, own } from "../../core/json.ts";
import { formatPointer } from "../../query/pointer.ts";
import { discriminatorOf } from "./discriminator.ts";
import { dynamicTarget } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import { matches } from "./pattern.ts";
import type { Rule } from "./rules.ts";
import { entering, type Translator } from "./translator.ts";
import { under, type Violation, worded } from "./violation.ts";

type Keyword = "unevaluatedProperties" | "unevaluatedItems";

/** The branches of `oneOf` and `anyOf` that hold. When none does all count, since that failure is reported already. */
function takenBranches(schema: SpecNode, value: Json, by: Translator): SpecNode[] {
  const unions = [schema.get("oneOf").items(), schema.get("anyOf").items()];
  const discriminator = unions.flat().length > 0 ? discriminatorOf(schema) : undefined;
  if (discriminator && isObject(value)) {
    const named = discriminator.choices.get(String(own(value, discriminator.property))) ?? discriminator.fallback;
    if (named) return [named];
  }
  return unions.flatMap((branches) => {
    const holding = branches.filter((branch) => by.descend(branch, value).length === 0);
    return holding.length > 0 ? holding : branches;
  });
}

/** The schemas directly under `schema` that describe the same value. */
function appliedBy(schema: SpecNode, value: Json, by: Translator): SpecNode[] {
  const applied = [schema.refTarget(), dynamicTarget(schema, by.anchors()), ...schema.get("allOf").items()];
  applied.push(...takenBranches(schema, value, by));
  const condition = schema.get("if");
  if (condition.exists) {
    applied.push(...by.descend(condition, value).length === 0 ? [condition, schema.get("then")] : [schema.get("else")]);
  }
  for (const [name, dependent] of schema.get("dependentSchemas").entries()) {
    if (isObject(value) && own(value, name) !== undefined) applied.push(dependent);
  }
  return applied.filter((one) => one !== undefined);
}

function evaluatesProperty(schema: SpecNode, name: string): boolean {
  return schema.get("additionalProperties").exists || schema.get("properties").field(name).exists ||
    schema.get("patternProperties").fields().some(([pattern]) => matches(pattern, name));
}

function evaluatesItem(schema: SpecNode, index: number, item: Json, by: Translator): boolean {
  const [prefix, rest] = Array.isArray(schema.raw("items")) ? ["items", "additionalItems"] : ["prefixItems", "items"];
  const contains = schema.get("contains");
  return schema.get(rest).exists || schema.get(prefix).get(index).exists ||
    (contains.exists && by.descend(contains, item).length === 0);
}

/** The members of a list or an object that neither `top` nor any schema applied by it evaluates. */
function unevaluated(keyword: Keyword, top: SpecNode, value: Json, topTranslator: Translator): [string, Json][] {
  let members: [string, Json][] = Object.entries(value as object);
  const pending = [{ schema: top, outer: topTranslator }];
  const seen = new Set<unknown>();
  for (const { schema, outer } of pending) {
    if (members.length === 0) break;
    if (!isObject(schema.value) || seen.has(schema.value)) continue;
    if (schema !== top && schema.get(keyword).exists) return [];
    seen.add(schema.value);
    const by = entering(schema, outer);
    members = members.filter(([key, member]) =>
      Array.isArray(value) ? !evaluatesItem(schema, Number(key), member, by) : !evaluatesProperty(schema, key)
    );
    pending.push(...appliedBy(schema, value, by).map((inner) => ({ schema: inner, outer: by })));
  }
  return members;
}

function unevaluatedRule(keyword: Keyword, schema: SpecNode, by: Translator): Rule {
  const rest = schema.get(keyword);
  return (value) => {
    if (keyword === "unevaluatedItems" ? !Array.isArray(value) : !isObject(value)) return [];
    return unevaluated(keyword, schema, value, by).flatMap(([key, member]): Violation[] =>
      rest.value === false
        ? [{ path: "", rule: keyword, message: worded(keyword, value, { key }), property: String(key) }]
        : under(formatPointer([key]), by.descend(rest, member))
    );
  };
}

/** A rule for each of the two keywords that `schema` has. */
export function unevaluatedRules(schema: SpecNode, by: Translator): Rule[] {
  return (["unevaluatedProperties", "unevaluatedItems"] as const)
    .filter((keyword) => schema.raw(keyword) === false || isObject(schema.raw(keyword)))
    .map((keyword) => unevaluatedRule(keyword, schema, by));
}
