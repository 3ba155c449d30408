/** Finds the keywords of a schema that cannot be applied, so that none is passed over in silence. */
import { collecting, type Diagnostic, distinct, error } from "../../core/diagnostic.ts";
import { isNumber, isObject, type Json, toDouble } from "../../core/json.ts";
import { suggestion } from "../../core/suggest.ts";
import type { SpecNode } from "./node.ts";
import type { Operation } from "./operation.ts";
import { compilePattern } from "./pattern.ts";
import { shown } from "./violation.ts";

export const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
export const COUNTS = ["Length", "Items", "Properties", "Contains"].flatMap((what) => [`min${what}`, `max${what}`]);

const ONE_SCHEMA = ("additionalProperties additionalItems unevaluatedProperties unevaluatedItems contains " +
  "propertyNames not if then else").split(" ");
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAPS = ["properties", "patternProperties", "dependentSchemas"];

/** Says what is wrong with a keyword's value, if anything is. */
type KeywordCheck = (value: Json) => string | undefined;

function mustBe(what: string, holds: (value: Json) => boolean): KeywordCheck {
  return (value) => holds(value) ? undefined : `must be ${what}, not ${shown(value)}`;
}

const isBoolean = (value: Json) => typeof value === "boolean";
const isName = (value: Json) => typeof value === "string" || isNumber(value);
const isSchema = (value: Json) => isObject(value) || isBoolean(value);
const isNameList = (value: Json) => Array.isArray(value) && value.every(isName);
const isSchemaList = (value: Json) => Array.isArray(value) && value.every(isSchema);
const isCount = (value: Json) => isNumber(value) && Number.isInteger(toDouble(value)) && toDouble(value) >= 0;

function isMapOf(holds: (member: Json) => boolean): (value: Json) => boolean {
  return (value) => isObject(value) && Object.values(value).every((member) => member === null || holds(member));
}

function checkType(value: Json): string | undefined {
  // Swagger has the type `file`, and YAML reads an unquoted `null` as no value.
  const stray = [value].flat().find((type) => type !== "file" && !TYPES.includes(String(type)));
  return stray === undefined ? undefined : `names no type: ${shown(stray)}${suggestion(String(stray), TYPES, "types")}`;
}

function checkPattern(value: Json): string | undefined {
  if (isName(value) && compilePattern(String(value))) return undefined;
  return `cannot be read as a regular expression: ${shown(value)}`;
}

const checkSchemaMap = mustBe("a mapping of schemas", isMapOf(isSchema));

function each(keys: string[], check: KeywordCheck): [string, KeywordCheck][] {
  return keys.map((key) => [key, check]);
}

const CHECKS = new Map<string, KeywordCheck>([
  ["type", checkType],
  ["pattern", checkPattern],
  ["enum", mustBe("a list", Array.isArray)],
  ["required", mustBe("a list of names", (value) => isNameList(value) || isBoolean(value))],
  ["multipleOf", mustBe("a number above 0", (value) => isNumber(value) && toDouble(value) > 0)],
  ["items", mustBe("a schema", (value) => isSchema(value) || isSchemaList(value))],
  ["dependentRequired", mustBe("a mapping of lists of names", isMapOf(isNameList))],
  ["dependencies", mustBe("a mapping of schemas or lists", isMapOf((one) => isSchema(one) || isNameList(one)))],
  ["$recursiveRef", () => "belongs to JSON Schema 2019-09, and aat applies only $dynamicRef, which replaced it"],
  ...each(["$ref", "$dynamicRef", "format"], mustBe("text", (value) => typeof value === "string")),
  ...each(["minimum", "maximum"], mustBe("a number", isNumber)),
  ...each(["exclusiveMinimum", "exclusiveMaximum"], mustBe("a number", (one) => isNumber(one) || isBoolean(one))),
  ...each(["uniqueItems", "nullable", "readOnly", "writeOnly"], mustBe("true or false", isBoolean)),
  ...each(COUNTS, mustBe("a whole number, 0 or more", isCount)),
  ...each(ONE_SCHEMA, mustBe("a schema", isSchema)),
  ...each(SCHEMA_LISTS, mustBe("a list of schemas", isSchemaList)),
  ...each(["properties", "dependentSchemas"], checkSchemaMap),
  ["patternProperties", (value) => checkSchemaMap(value) ?? Object.keys(value ?? {}).map(checkPattern).find(Boolean)],
]);

/** These are no schemas themselves, so a `$ref` in their place stands for the whole list or mapping. */
const FOLLOWED = new Set(["enum", "required", ...SCHEMA_MAPS]);

export interface KeywordFault {
  node: SpecNode;
  message: string;
}

/** Whether a schema leaves everything to its `$ref`. Before 3.1, a `$ref` hides its siblings. */
export function isOnlyRef(schema: SpecNode): boolean {
  if (!isObject(schema.value) || typeof schema.raw("$ref") !== "string") return false;
  return schema.file.dialect !== "3.1" || Object.keys(schema.value).length === 1;
}

/** The faults in a schema's own keywords. A keyword with no value, as in `items:`, counts as absent. */
export function keywordFaults(schema: SpecNode): KeywordFault[] {
  const { value } = schema;
  if (value === undefined || value === null || isOnlyRef(schema)) return [];
  if (!isSchema(value)) return [{ node: schema, message: `a schema must be a mapping, not ${shown(value)}` }];
  return schema.entries().flatMap(([key, written]) => {
    const node = FOLLOWED.has(key) ? written.follow() : written;
    const fault = node.value === undefined || node.value === null ? undefined : CHECKS.get(key)?.(node.value);
    return fault ? [{ node, message: `the schema keyword "${key}" ${fault}` }] : [];
  });
}

function subschemasOf(schema: SpecNode): SpecNode[] {
  const referent = schema.referent();
  if (isOnlyRef(schema)) return referent ? [referent] : [];
  const inner = [
    ...[...ONE_SCHEMA, "items"].map((key) => schema.get(key)),
    ...[...SCHEMA_LISTS, "items"].flatMap((key) => schema.get(key).items()),
    ...[...SCHEMA_MAPS, "dependencies"].flatMap((key) => schema.get(key).fields().map(([, one]) => one)),
  ];
  return [...referent ? [referent] : [], ...inner.filter(({ value }) => isObject(value))];
}

function schemasOf({ parameters, body, responses }: Operation): SpecNode[] {
  const media = [...body?.content ?? [], ...responses.flatMap(({ content }) => content)];
  const holders = [...parameters, ...responses.flatMap(({ headers }) => headers), ...media];
  return [...holders.map(({ schema }) => schema), ...media.flatMap(({ itemSchema }) => itemSchema ?? [])];
}

/** An error for each keyword that cannot be applied, in all the schemas that these operations use. */
export function badKeywords(operations: readonly Operation[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const seen = new Set<unknown>();
  // A broken `$ref` is passed over here, since `brokenRefs` reports it.
  const pending = operations.flatMap((operation) => collecting([], () => schemasOf(operation)) ?? []);
  for (const schema of pending) {
    if (seen.has(schema.value)) continue;
    seen.add(schema.value);
    collecting([], () => {
      for (const { node, message } of keywordFaults(schema)) found.push(error("bad-schema", message, node.span));
      for (const inner of subschemasOf(schema)) pending.push(inner);
    });
  }
  return distinct(found);
}
