/** Holds values to JSON Schemas, with ajv as the judge. */
import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";

export const ajv = new Ajv2020({ strict: false });

export function fits(schema, value, what) {
  assert.ok(
    ajv.validate(schema, value),
    `${what}: ${JSON.stringify(ajv.errors?.map(({ instancePath, params }) => [instancePath, params]))}`,
  );
}
