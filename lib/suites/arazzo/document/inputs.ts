/** A workflow's inputs: their schema, defaults, and what is wrong with the values given. */
import { checkValue } from "../../../contract/openapi/check.ts";
import type { SpecNode } from "../../../contract/openapi/node.ts";
import { factsOf } from "../../../contract/openapi/schema.ts";
import { jsonSchema } from "../../../contract/openapi/spec.ts";
import { describeViolation } from "../../../contract/openapi/violation.ts";
import { type Json, type JsonObject, own } from "../../../core/json.ts";
import { dictionary } from "../../../core/shape/mod.ts";
import type { Workflow } from "./model.ts";

/** The schema in its place in the document, so that `$ref`s resolve. */
export function schemaOf({ description: { document, source }, written }: Workflow): SpecNode {
  const root = jsonSchema(document as unknown as Json, source);
  return root.get("workflows").get(document.workflows.indexOf(written)).get("inputs");
}

export interface Input {
  name: string;
  type?: string;
  required: boolean;
  description?: string;
  default?: Json;
  /** `format: password`. */
  isSecret: boolean;
}

export function inputsOf(workflow: Workflow): Input[] {
  if (workflow.written.inputs === undefined) return [];
  const { properties, required } = factsOf(schemaOf(workflow));
  return [...properties].map(([name, schema]) => {
    const facts = factsOf(schema);
    const { type, description, format } = facts;
    return {
      name,
      type,
      required: required.has(name),
      description,
      default: facts.default,
      isSecret: format === "password",
    };
  });
}

export interface SettledInputs {
  /** What was given, with defaults filled in. */
  inputs: JsonObject;
  declared: Input[];
  /** The required inputs that have no value. */
  missing: string[];
  /** Each way in which the inputs break the schema, and each rule of it that could not be judged. */
  faults: string[];
}

export async function settleInputs(workflow: Workflow, given: JsonObject): Promise<SettledInputs> {
  const inputs = dictionary(given);
  const declared = inputsOf(workflow);
  for (const { name, default: fallback } of declared) {
    if (own(inputs, name) === undefined && fallback !== undefined) inputs[name] = fallback;
  }
  const schema = schemaOf(workflow);
  const missing = [...factsOf(schema).required].filter((name) => own(inputs, name) === undefined);
  const violations = await checkValue(schema, { ...inputs });
  return { inputs, declared, missing, faults: violations.map(describeViolation) };
}
