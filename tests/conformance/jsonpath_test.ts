import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { Problem } from "../../lib/core/diagnostic.ts";
import { compileJsonPath, jsonPath } from "../../lib/query/jsonpath/mod.ts";

const corpus = new URL("../../../shared/corpora/jsonpath/cts.json", import.meta.url);

Deno.test("JSONPath passes the RFC 9535 compliance test suite", () => {
  const { tests } = JSON.parse(Deno.readTextFileSync(corpus));
  assert.equal(tests.length, 703);
  for (const { name, selector, invalid_selector, document, result, results = [result] } of tests) {
    if (invalid_selector) assert.throws(() => compileJsonPath(selector), Problem, name);
    else assert.ok(results.some((right) => isDeepStrictEqual(jsonPath(document, selector), right)), name);
  }
});
