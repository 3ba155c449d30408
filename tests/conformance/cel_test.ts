import assert from "node:assert/strict";
import { jsonEquals } from "../../lib/core/decimal.ts";
import { parseJson } from "../../lib/core/json.ts";
import { evaluate } from "../../lib/expr/evaluate.ts";
import { parseExpression } from "../../lib/expr/parse.ts";
import { dataScope } from "../../lib/expr/scope.ts";
import { SHARED } from "../support/mod.ts";

/** The cases where we differ from CEL on purpose, each with our error. docs/expressions.md gives the reason. */
const DIFFERENCES = {
  "macros/exists/list_elem_type_exhaustive": 'cannot compare number 1 with string "10"',
};

Deno.test("expressions have the values of CEL's conformance cases", () => {
  const cases = parseJson(Deno.readTextFileSync(`${SHARED}/corpora/cel/cases.json`));
  const differences = {};
  for (const { name, expr, value } of cases) {
    try {
      const got = evaluate(parseExpression(expr), dataScope({}));
      if (!jsonEquals(got, value)) differences[name] = got;
    } catch (thrown) {
      differences[name] = thrown.message;
    }
  }
  assert.equal(cases.length, 289);
  assert.deepEqual(differences, DIFFERENCES);
});
