/** A schema in a graph's terms: its type, constraints and default. */
import { suits } from "../../contract/openapi/example.ts";
import { factsOf, type SchemaFacts, type SpecNode } from "../../contract/openapi/mod.ts";
import { withoutRealHosts } from "../../contract/resources/mod.ts";
import { compareNumbers } from "../../core/decimal.ts";
import { collecting } from "../../core/diagnostic.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { compileRe2 } from "../../query/re2.ts";
import { inclusiveBounds } from "../../contract/openapi/bounds.ts";
import { enumType, firstParagraph, type InputDraft, literal } from "../draft/model.ts";

const SCALARS = new Map([["integer", "integer"], ["number", "float"], ["boolean", "boolean"]]);
const TEXT_FORMATS = new Map([["date", "date"], ["date-time", "datetime"]]);

export function graphType(schema: SpecNode | undefined, isElement = false): string {
  const facts = schema && factsOf(schema);
  if (facts?.type === "array") return isElement ? "list" : `${graphType(facts.items, true)}[]`;
  if (facts?.type === "string") {
    return (!isElement && enumType(facts.enum)) || (TEXT_FORMATS.get(facts.format ?? "") ?? "string");
  }
  return SCALARS.get(facts?.type ?? "") ?? (facts?.type === "object" ? "object" : "any");
}

function constraintsOf(facts: SchemaFacts): JsonObject | undefined {
  const { min, max } = inclusiveBounds(facts);
  const { minLength = 0, maxLength, pattern } = facts;
  const entries = Object.entries({
    ...(min === undefined || max === undefined || compareNumbers(min, max) <= 0) && { min, max },
    ...minLength <= (maxLength ?? Infinity) && { minLength: minLength || undefined, maxLength },
    pattern: pattern && collecting([], () => compileRe2(pattern)) ? pattern : undefined,
  }).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) as JsonObject : undefined;
}

export interface Declared {
  schema: SpecNode;
  required: boolean;
  description?: string;
  example?: Json;
  /** A value sent unasked would do harm: it would pick whom to delete, or reset a field in a PATCH. */
  neverAssume?: boolean;
}

/** A schema's default becomes the input's, as does a required input's example. Otherwise the description keeps them. */
export function inputFor(name: string, { schema, required, neverAssume, ...declared }: Declared): InputDraft {
  const facts = factsOf(schema);
  const fitting = (value: Json | undefined) =>
    value !== undefined && value !== null && suits(facts, value) ? value : undefined;
  const usual = fitting(facts.default);
  const example = fitting(declared.example ?? facts.example);
  const assumed = neverAssume
    ? undefined
    : usual ?? (required && example !== undefined ? withoutRealHosts(example) : undefined);
  const type = schema.exists ? graphType(schema) : "string";
  const members = (facts.items ? factsOf(facts.items) : facts).enum;
  const note = (label: string, value: Json | undefined) =>
    value === undefined || (value === assumed && literal(value) !== undefined)
      ? []
      : [`(${label}: ${JSON.stringify(value)})`];
  const description = [
    firstParagraph(declared.description ?? facts.description) ?? [],
    note("one of", type.startsWith("enum[") ? undefined : members),
    note("default", usual),
    note("example", example),
  ].flat().join(" ");
  return {
    name,
    type,
    description: description || undefined,
    optional: required ? undefined : true,
    default: assumed === undefined ? undefined : literal(assumed),
    constraints: constraintsOf(facts),
  };
}
