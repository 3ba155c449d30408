/**
 * Turns one schema of any dialect into JSON Schema 2020-12 for ajv. A `$ref` becomes a call that compiles its target
 * on first use, so a cycle needs no care and a run compiles only the schemas that its data reaches.
 */
import { isObject, type JsonObject, toDouble } from "../../core/json.ts";
import { displayPath } from "../../core/path.ts";
import { discriminatorOf } from "./discriminator.ts";
import { dynamicTarget } from "./dynamic.ts";
import { COUNTS, isOnlyRef, keywordFaults, TYPES } from "./keywords.ts";
import type { SpecNode } from "./node.ts";
import * as rules from "./rules.ts";
import { factsOf, flagsNullable, readsNullAsAbsent, requiredBy } from "./schema.ts";
import { entering, type Translator } from "./translator.ts";
import { unevaluatedRules } from "./unevaluated.ts";

/** What the schemas that describe one and the same value share. */
interface Scope {
  /** Those schemas, outermost first. */
  stack: unknown[];
  /** Properties that do not travel this way, and so cannot be required. */
  oneWay: string[];
}

/** The keyword whose value is one of our own rules. */
export const OWN_RULE = "aatRule";

type Keywords = Record<string, unknown>;

const ONE_WAY_FLAGS = { request: "readOnly", response: "writeOnly", plain: undefined } as const;

/** `joined` has the schemas that `allOf` has taken in already, so that one reached in many ways is written once. */
export function translate(
  schema: SpecNode,
  around: Translator,
  outer?: Scope,
  joined = new Set<unknown>(),
): boolean | Keywords {
  if (!isObject(schema.value)) return schema.value !== false && withRules({}, faultRules(schema, around));
  if (outer?.stack.includes(schema.value) || joined.has(schema.value)) return true;
  joined.add(schema.value);
  const by = entering(schema, around);
  const referent = schema.refTarget();
  const scope: Scope = {
    stack: [...outer?.stack ?? [], schema.value],
    oneWay: outer?.oneWay ?? (isOnlyRef(schema) ? [] : oneWayProperties(schema, by)),
  };
  const keywords: Keywords = {};
  const own: rules.Rule[] = [];
  const parts: SpecNode[] = [];
  if (referent && isOnlyRef(schema) && !outer) own.push((value) => by.descend(referent, value));
  else if (referent) parts.push(referent);
  if (!isOnlyRef(schema)) {
    Object.assign(keywords, assertions(schema, by, scope), conditions(schema, by, scope), items(schema, by));
    if (outer) own.push(...sharedPropertyRules(schema, by));
    else Object.assign(keywords, properties(schema, by));
    own.push(...faultRules(schema, by), ...valueRules(schema, by), ...branchRules(schema, by, scope));
    own.push(...unevaluatedRules(schema, by));
    if (readsNullAsAbsent(schema) && Array.isArray(keywords.required)) own.push(rules.notNullRule(keywords.required));
    parts.push(...schema.get("allOf").items());
  }
  const flag = ONE_WAY_FLAGS[by.direction];
  if (flag && !outer && scope.oneWay.length > 0) own.push(rules.oneWayRule(flag, scope.oneWay));
  // What a nullable schema takes in does not see null, so it cannot stand in for a later use.
  const joinedInside = flagsNullable(schema) ? new Set(joined) : joined;
  if (parts.length > 0) keywords.allOf = parts.map((part) => translate(part, by, scope, joinedInside));
  const result = withRules(keywords, own);
  return flagsNullable(schema) ? orNull(result) : result;
}

function orNull(translated: boolean | Keywords): Keywords {
  return { if: { type: "null" }, else: translated };
}

function withRules(keywords: Keywords, own: rules.Rule[]): Keywords {
  const all: rules.Rule = (value) => own.flatMap((rule) => rule(value));
  return own.length > 0 ? { ...keywords, [OWN_RULE]: all } : keywords;
}

function oneWayProperties(schema: SpecNode, by: Translator): string[] {
  const flag = ONE_WAY_FLAGS[by.direction];
  if (!flag) return [];
  return [...factsOf(schema).properties].filter(([, property]) => factsOf(property)[flag]).map(([name]) => name);
}

/** A keyword that cannot be applied is reported when a value reaches its schema. */
function faultRules(schema: SpecNode, by: Translator): rules.Rule[] {
  return keywordFaults(schema).map(({ node, message }) => {
    const reason = `${message}, at ${displayPath(node.file.source.path)}#${node.pointer}`;
    return () => {
      by.unchecked(reason);
      return [];
    };
  });
}

function assertions(schema: SpecNode, by: Translator, scope: Scope): Keywords {
  const result: Keywords = {};
  const types = schema.get("type").exists ? [schema.raw("type")].flat().map(String) : [];
  if (types.length > 0 && types.every((type) => TYPES.includes(type))) result.type = [...new Set(types)];
  const format = schema.text("format");
  if (format && by.knowsFormat(format)) result.format = format;
  for (const key of COUNTS) {
    const count = schema.number(key);
    if (count !== undefined) result[key] = toDouble(count);
  }
  const oneWay = new Set(scope.oneWay);
  const required = requiredBy(schema).filter((name) => !oneWay.has(name));
  if (required.length > 0) result.required = required;
  return result;
}

function isGiven({ value }: SpecNode): boolean {
  return value !== undefined && value !== null;
}

/** The keywords that apply another schema to the same value. Draft 7's `dependencies` holds both dependent kinds. */
function conditions(schema: SpecNode, by: Translator, scope: Scope): Keywords {
  const result: Keywords = {};
  for (const key of ["if", "then", "else"]) {
    if (isGiven(schema.get(key))) result[key] = translate(schema.get(key), by, scope);
  }
  if (isGiven(schema.get("not"))) result.not = translate(schema.get("not"), by);
  for (const key of ["dependentRequired", "dependentSchemas", "dependencies"]) {
    const holder = schema.get(key).follow();
    const dependents = holder.entries().map(([name, dependent]) => {
      const wantsNames = key === "dependentRequired" || (key === "dependencies" && Array.isArray(dependent.value));
      return [name, wantsNames ? holder.texts(name) : translate(dependent, by, scope)];
    });
    if (dependents.length > 0) result[key] = Object.fromEntries(dependents);
  }
  return result;
}

function items(schema: SpecNode, by: Translator): Keywords {
  const isTuple = Array.isArray(schema.raw("items"));
  const prefix = schema.get(isTuple ? "items" : "prefixItems").items();
  const rest = schema.get(isTuple ? "additionalItems" : "items");
  const result: Keywords = {};
  if (prefix.length > 0) result.prefixItems = prefix.map((item) => translate(item, by));
  if (isGiven(rest)) result.items = translate(rest, by);
  if (isGiven(schema.get("contains"))) result.contains = translate(schema.get("contains"), by);
  return result;
}

const PROPERTY_MAPS = ["properties", "patternProperties"];
const PROPERTY_SCHEMAS = ["additionalProperties", "propertyNames"];

function properties(schema: SpecNode, by: Translator): Keywords {
  const result: Keywords = {};
  const member = (one: SpecNode) => readsNullAsAbsent(schema) ? orNull(translate(one, by)) : translate(one, by);
  for (const key of PROPERTY_MAPS) {
    const members = schema.get(key).fields();
    if (members.length > 0) result[key] = Object.fromEntries(members.map(([name, one]) => [name, member(one)]));
  }
  // ajv passes over a property of this name, but not over a pattern for it.
  const proto = schema.get("properties").field("__proto__");
  if (proto.exists) {
    result.patternProperties = { ...result.patternProperties ?? {}, "^__proto__$": translate(proto, by) };
  }
  for (const key of PROPERTY_SCHEMAS) {
    if (isGiven(schema.get(key))) result[key] = translate(schema.get(key), by);
  }
  return result;
}

/** For each schema, one that holds only what it says about properties. */
const propertyParts = new WeakMap<object, JsonObject>();

/** The properties of a schema that others take in are checked by a call, so that they are compiled once for all. */
function sharedPropertyRules(schema: SpecNode, by: Translator): rules.Rule[] {
  const { value } = schema;
  const keys = [...PROPERTY_MAPS, ...PROPERTY_SCHEMAS].filter((key) => isGiven(schema.get(key)));
  if (!isObject(value) || keys.length === 0) return [];
  const kept = schema.text("$id") === undefined ? keys : [...keys, "$id"];
  const part = propertyParts.get(value) ?? Object.fromEntries(kept.map((key) => [key, value[key]]));
  propertyParts.set(value, part);
  const node = schema.holding(part);
  return [(checked) => by.descend(node, checked)];
}

function valueRules(schema: SpecNode, by: Translator): rules.Rule[] {
  const found = rules.numberRules(schema);
  const members = schema.get("enum").follow().exactValue;
  if (Array.isArray(members)) found.push(rules.memberRule("enum", members));
  const constant = schema.get("const").exactValue;
  if (constant !== undefined) found.push(rules.memberRule("const", [constant]));
  if (schema.flag("uniqueItems")) found.push(rules.uniqueRule);
  const pattern = schema.text("pattern");
  if (pattern !== undefined) found.push(rules.patternRule(pattern));
  if (schema.text("$dynamicRef") !== undefined) {
    found.push((value) => {
      const target = dynamicTarget(schema, by.anchors());
      return target ? by.descend(target, value) : [];
    });
  }
  return found;
}

function branchRules(schema: SpecNode, by: Translator, scope: Scope): rules.Rule[] {
  const unions = (["oneOf", "anyOf"] as const).filter((key) => schema.get(key).items().length > 0)
    .map((key) => rules.unionRule(key, schema.get(key).items(), by.descend));
  const discriminator = discriminatorOf(schema);
  if (!discriminator?.choices.size) return unions;
  // A subtype that takes this schema in through `allOf` has made the choice already.
  const above = scope.stack.slice(0, -1);
  const { fallback } = discriminator;
  const candidates = [...discriminator.choices.values(), ...fallback ? [fallback] : []];
  if (candidates.some((choice) => above.includes(choice.follow().value))) return [];
  const choices = new Map(discriminator.choices);
  // A base schema may be used under its own name.
  const ownName = String(schema.key);
  if (unions.length === 0 && !choices.has(ownName)) choices.set(ownName, schema.holding(true));
  const plain: rules.Rule = (value) => unions.flatMap((rule) => rule(value));
  return [rules.discriminatorRule({ ...discriminator, choices }, by.descend, plain)];
}
