/** Checks values against a JSON Schema that stands in a file of its own. */
import { problem, type Source } from "../../core/diagnostic.ts";
import type { Json } from "../../core/json.ts";
import { parseDocument } from "./files.ts";
import { jsonSchema } from "./spec.ts";
import { validate } from "./validator.ts";
import { NOT_CHECKED } from "./violation.ts";

/** The checker gives a line for each violation. It throws if any part of the schema cannot be applied. */
export function schemaChecker(source: Source): (value: Json) => string[] {
  const schema = jsonSchema(parseDocument(source), source);
  return (value) => {
    const found = validate(schema, value, "plain");
    const violations = found.filter(({ rule }) => rule !== NOT_CHECKED);
    if (violations.length === 0 && found.length > 0) {
      throw problem("not-validated", `not validated: ${found[0].message}`);
    }
    return violations.map(({ path, message }) => `at ${path}: ${message}`);
  };
}
