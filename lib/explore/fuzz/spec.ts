/** What an OpenAPI operation adds to fuzzing: bounds for the inputs, and the properties that the template never sends. */
import { factsOf, type Operation, preferredMedia, type SpecNode } from "../../contract/openapi/mod.ts";
import { matches } from "../../contract/openapi/pattern.ts";
import { inclusiveBounds } from "../../contract/openapi/bounds.ts";
import type { Field, FieldKind, Spot } from "./case.ts";
import { DECIMAL_STEP } from "./catalogue.ts";
import { joinPath, splitPath } from "./survey.ts";

const KINDS: Record<string, FieldKind | undefined> = {
  integer: "integer",
  number: "decimal",
  boolean: "boolean",
  array: "list",
  object: "object",
  date: "date",
  "date-time": "datetime",
};

function bodySchema(operation: Operation): SpecNode | undefined {
  return preferredMedia(operation.body?.content ?? [])?.schema;
}

export function schemaAt(
  operation: Operation,
  { where, path }: Spot | { where: "path"; path: string },
): SpecNode | undefined {
  if (where !== "body") {
    return operation.parameters.find((one) => one.in === where && one.name.toLowerCase() === path.toLowerCase())
      ?.schema;
  }
  return splitPath(path).reduce<SpecNode | undefined>((schema, key) => {
    const facts = schema && factsOf(schema);
    return facts?.properties.get(key) ?? facts?.items;
  }, bodySchema(operation));
}

export function factsFrom(schema: SpecNode): Omit<Field, "name" | "at"> {
  const facts = factsOf(schema);
  const { type = "", format, minLength, maxLength, pattern } = facts;
  const members = type === "boolean" ? undefined : facts.enum?.filter((member) => member !== null);
  const sample = facts.example ?? facts.default;
  return {
    kind: members?.length ? "enum" : KINDS[type] ?? KINDS[format ?? ""] ?? "string",
    ...inclusiveBounds(facts, DECIMAL_STEP),
    ...{ minLength, maxLength, format, members },
    matches: pattern === undefined ? undefined : (text) => matches(pattern, text),
    pool: typeof sample === "string" && sample !== "" ? [sample] : undefined,
  };
}

/** The query parameters and top-level body properties that are not among `sent`. */
export function unsentFields(operation: Operation, sent: readonly Spot[], hasBody: boolean, isJson: boolean): Field[] {
  const body = hasBody ? bodySchema(operation) : undefined;
  const declared = [
    ...[...body ? factsOf(body).properties : []].map(([name, schema]) => ({
      where: "body" as const,
      path: isJson ? joinPath([name]) : name,
      schema,
    })),
    ...operation.parameters.filter((one) => one.in === "query").map(({ name, schema }) => ({
      where: "query" as const,
      path: name,
      schema,
    })),
  ];
  const isSent = ({ where, path }: Spot): boolean =>
    sent.some((spot) => spot.where === where && (spot.path === path || spot.path.startsWith(`${path}[`)));
  return declared.filter((one) => !isSent(one) && !factsOf(one.schema).readOnly).flatMap(
    ({ schema, ...at }): Field[] => {
      const facts = factsFrom(schema);
      const isTyped = at.where === "body" && isJson;
      if (!isTyped && (facts.kind === "list" || facts.kind === "object")) return [];
      return [{ name: `${at.where}.${at.path}`, at, ...facts, nulled: isTyped ? "edge" : undefined }];
    },
  );
}
