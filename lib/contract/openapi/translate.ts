/**
 * Turns one schema of any dialect into JSON Schema 2020-12 for ajv. A `$ref` becomes a call that compiles its target
 * on first use, so a cycle needs no care and a run compiles only the schemas that its data reaches.
 */
import { isObject, toDouble } from "../../core/json.ts";
import { discriminatorOf } from "./discriminator.ts";
import { dynamicTarget } from "./dynamic.ts";
import type { SpecNode } from "./node.ts";
import * as rules from "./rules.ts";
import { factsOf, flagsNullable } from "./schema.ts";
import { entering, type Translator } from "./translator.ts";
import { unevaluatedRules } from "./unevaluated.ts";

/** What the schemas that describe one and the same value share. */
interface Scope {
  /** Those schemas, outermost first. */
  stack: unknown[];
  /** Properties that do not travel this way, and so cannot be required. */
  absent: string[];
}

/** The keyword whose value is one of our own rules. */
export const OWN_RULE = "aatRule";

type Translated = boolean | Record<string, unknown>;

const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const COUNTS = ["Length", "Items", "Properties", "Contains"].flatMap((what) => [`min${what}`, `max${what}`]);
const CHILDREN = ["additionalProperties", "contains", "propertyNames", "not"];
const ONE_WAY = { request: "readOnly", response: "writeOnly", plain: undefined } as const;

/** `joined` has the schemas that `allOf` has taken in already, so that one reached in many ways is written once. */
export function translate(
  schema: SpecNode,
  around: Translator,
  outer?: Scope,
  joined = new Set<unknown>(),
): Translated {
  if (!isObject(schema.value)) return schema.value !== false;
  if (outer?.stack.includes(schema.value) || joined.has(schema.value)) return true;
  joined.add(schema.value);
  const by = entering(schema, around);
  const oneWay = ONE_WAY[by.direction];
  const referent = schema.refTarget();
  // Before 3.1 a `$ref` hides its siblings; and a bare one leaves everything to its target.
  const isBare = referent && (schema.file.dialect !== "3.1" || Object.keys(schema.value).length === 1);
  const properties = oneWay && !outer && !isBare ? [...factsOf(schema).properties] : [];
  const scope: Scope = {
    stack: [...outer?.stack ?? [], schema.value],
    absent: outer?.absent ?? properties.filter(([, property]) => factsOf(property)[oneWay!]).map(([name]) => name),
  };
  const result = isBare ? {} : { ...assertions(schema, by, scope), ...applicators(schema, by, scope) };
  const own = isBare
    ? []
    : [...valueRules(schema, by), ...branchRules(schema, by, scope), ...unevaluatedRules(schema, by)];
  const inner = isBare ? [] : schema.get("allOf").items();
  if (referent && (outer || !isBare)) inner.unshift(referent);
  else if (referent) own.push((value) => by.descend(referent, value));
  if (schema.text("$dynamicRef")) own.push((value) => by.descend(dynamicTarget(schema, by.anchors())!, value));
  if (oneWay && !outer && scope.absent.length > 0) own.push(rules.oneWayRule(oneWay, scope.absent));
  // What a nullable schema takes in does not see null, so it cannot stand in for a later use.
  const inside = flagsNullable(schema) ? new Set(joined) : joined;
  if (inner.length > 0) result.allOf = inner.map((part) => translate(part, by, scope, inside));
  if (own.length > 0) result[OWN_RULE] = ((value) => own.flatMap((rule) => rule(value))) satisfies rules.Rule;
  return flagsNullable(schema) ? { if: { type: "null" }, else: result } : result;
}

function assertions(schema: SpecNode, by: Translator, scope: Scope): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  const types = [schema.raw("type")].flat().map((type) => type === null ? "null" : type);
  if (types.length > 0 && types.every((type) => TYPES.has(type as string))) result.type = [...new Set(types)];
  const format = schema.text("format");
  if (format && by.knowsFormat(format)) result.format = format;
  for (const key of COUNTS) {
    const count = schema.number(key);
    if (count !== undefined) result[key] = toDouble(count);
  }
  const required = schema.texts("required").filter((name) => !scope.absent.includes(name));
  if (required.length > 0) result.required = required;
  const dependent = schema.get("dependentRequired");
  if (dependent.exists) {
    result.dependentRequired = Object.fromEntries(dependent.entries().map(([name]) => [name, dependent.texts(name)]));
  }
  return result;
}

function applicators(schema: SpecNode, by: Translator, scope: Scope): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  const child = (node: SpecNode) => translate(node, by);
  const inPlace = (node: SpecNode) => translate(node, by, scope);
  const add = (key: string, make: (node: SpecNode) => unknown, from = key) => {
    if ((schema.raw(from) ?? null) !== null) result[key] = make(schema.get(from));
  };
  const each = (make: typeof child) => (node: SpecNode) =>
    Object.fromEntries(node.entries().map(([name, one]) => [name, make(one)]));
  for (const key of CHILDREN) add(key, child);
  for (const key of ["if", "then", "else"]) add(key, inPlace);
  for (const key of ["properties", "patternProperties"]) add(key, each(child));
  add("dependentSchemas", each(inPlace));
  const isTuple = Array.isArray(schema.raw("items"));
  add("prefixItems", (node) => node.items().map(child), isTuple ? "items" : "prefixItems");
  add("items", child, isTuple ? "additionalItems" : "items");
  return result;
}

function valueRules(schema: SpecNode, by: Translator): rules.Rule[] {
  const found = rules.numberRules(schema);
  const members = schema.exact("enum");
  const constant = schema.exact("const");
  const written = schema.text("pattern");
  if (Array.isArray(members)) found.push(rules.memberRule("enum", members));
  if (constant !== undefined) found.push(rules.memberRule("const", [constant]));
  if (schema.flag("uniqueItems")) found.push(rules.uniqueRule);
  if (written !== undefined) found.push(rules.patternRule(written, by.unchecked));
  return found;
}

function branchRules(schema: SpecNode, by: Translator, scope: Scope): rules.Rule[] {
  const unions = (["oneOf", "anyOf"] as const).filter((key) => schema.get(key).items().length > 0)
    .map((key) => rules.unionRule(key, schema.get(key).items(), by.descend));
  const discriminator = discriminatorOf(schema);
  if (!discriminator?.choices.size) return unions;
  // A subtype that takes this schema in through `allOf` has made the choice already.
  const above = scope.stack.slice(0, -1);
  if ([...discriminator.choices.values()].some((choice) => above.includes(choice.follow().value))) return [];
  if (unions.length === 0 && !discriminator.choices.has(String(schema.key))) {
    discriminator.choices.set(String(schema.key), schema.holding(true));
  }
  return [rules.discriminatorRule(discriminator, by.descend, (value) => unions.flatMap((rule) => rule(value)))];
}
