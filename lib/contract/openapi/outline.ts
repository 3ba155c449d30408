/** A schema as indented lines, for people and models to read. */
import type { SpecNode } from "./node.ts";
import { factsOf, type SchemaFacts } from "./schema.ts";

const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern", "default"] as const;
const FLAGS = ["nullable", "readOnly", "writeOnly", "deprecated"] as const;

/** Such as `Pet`, `string (date)` or `array of Pet`. */
export function typeLabel(schema: SpecNode, depth: number = 0): string {
  const { name, type, format, items, variants } = factsOf(schema);
  if (name && (type === "object" || type === undefined)) return name;
  if (items && depth < 5) return `array of ${typeLabel(items, depth + 1)}`;
  if (variants.length > 0 && depth < 5) return variants.map((one) => typeLabel(one, depth + 1)).join(" or ");
  return `${type ?? "any"}${format ? ` (${format})` : ""}`;
}

function rulesOf(facts: SchemaFacts): string[] {
  const strict = { minimum: facts.exclusiveMinimum && "above", maximum: facts.exclusiveMaximum && "below" };
  return [
    ...facts.enum ? [`one of ${facts.enum.map((member) => JSON.stringify(member)).join(" ")}`] : [],
    ...BOUNDS.filter((key) => facts[key] !== undefined)
      .map((key) => `${strict[key as keyof typeof strict] || key} ${JSON.stringify(facts[key])}`),
    ...FLAGS.filter((key) => facts[key]),
  ];
}

/** One line for the schema under `label`, and its properties to `depth` levels. */
export function outline(schema: SpecNode, depth: number, label: string = "", required: boolean = false): string[] {
  const facts = factsOf(schema);
  const about = facts.description?.trim().replace(/\s+/g, " ");
  const head = [typeLabel(schema), ...required ? ["required"] : [], ...rulesOf(facts)].join(", ");
  const { properties, required: needed, variants } = facts.items ? factsOf(facts.items) : facts;
  const inner = depth === 0 ? [] : [
    ...[...properties].flatMap(([name, property]) => outline(property, depth - 1, `${name}: `, needed.has(name))),
    ...variants.flatMap((variant) => outline(variant, depth - 1, "either ")),
  ];
  return [`${label}${head}${about ? `  # ${about}` : ""}`, ...inner.map((line) => `  ${line}`)];
}
