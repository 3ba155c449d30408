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
  secret: boolean;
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
      secret: format === "password",
    };
  });
}

/** `given` with defaults filled in, and each way in which the result breaks the schema or could not be checked. */
export async function settleInputs(workflow: Workflow, given: JsonObject) {
  const inputs = dictionary(given);
  const declared = inputsOf(workflow);
  for (const { name, default: fallback } of declared) {
    if (own(inputs, name) === undefined && fallback !== undefined) inputs[name] = fallback;
  }
  const violations = await checkValue(schemaOf(workflow), { ...inputs });
  return { inputs, declared, faults: violations.map(describeViolation) };
}
