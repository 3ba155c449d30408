import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseJson } from "../../lib/core/json.ts";
import { compileJsonPath, jsonPath, keysOf } from "../../lib/query/jsonpath/mod.ts";
import { formatPointer, parsePointer, valueAt, withValueAt } from "../../lib/query/pointer.ts";
import { runs, soup, valueOrProblem } from "./generators.ts";

Deno.test("filters compare numbers by their digits", () => {
  const document = parseJson('[{"id":9007199254740993,"n":"a"},{"id":9007199254740992,"n":"bb"},{"id":1.0,"n":"c"}]');
  assert.deepEqual(jsonPath(document, "$[?@.id == 9007199254740993 || @.id == 1].n"), ["a", "c"]);
  assert.deepEqual(jsonPath(document, "$[?match(@.n, 'b+')].n"), ["bb"]);
  assert.deepEqual(jsonPath(document, "$..constructor"), []);
});

Deno.test("a syntax error names its place", () => {
  assert.throws(() => compileJsonPath("$.items.#"), /invalid JSONPath syntax at character 9 .*expected a name/);
  assert.throws(() => compileJsonPath("$[?@.* == 1]"), /single value/);
});

Deno.test("deep queries are refused and deep documents are read", () => {
  assert.throws(() => compileJsonPath("$" + "[?@".repeat(5000)), /AAT_LIMIT_NESTING/);
  assert.deepEqual(jsonPath(JSON.parse("[".repeat(20_000) + '{"a":1}' + "]".repeat(20_000)), "$..a"), [1]);
});

Deno.test("any query gives nodes or a Problem", () => {
  const queries = soup(..."$@.[]()*?:,!<'a01-", "..", "[?@", "==", "&&", "length(", "match(", "'a'", "[0]", ".a");
  fc.assert(
    fc.property(fc.jsonValue(), queries, (value, query) => valueOrProblem(() => jsonPath(value, `$${query}`))),
    runs,
  );
});

Deno.test("every node's pointer leads back to it, and can replace it", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (document) => {
      const before = JSON.stringify(document);
      for (const node of compileJsonPath("$..*")(document)) {
        const keys = parsePointer(formatPointer(keysOf(node)));
        assert.equal(valueAt(document, keys), node.value);
        assert.equal(valueAt(withValueAt(document, keys, "new"), keys), "new");
      }
      assert.equal(JSON.stringify(document), before);
    }),
    runs,
  );
});

Deno.test("pointers are strict, and writing makes missing objects", () => {
  assert.throws(() => parsePointer("a"), /must start with/);
  assert.throws(() => parsePointer("/a~b"), /~0/);
  assert.equal(valueAt([1, 2], ["01"]), undefined);
  assert.equal(valueAt([1], ["length"]), undefined);
  assert.equal(JSON.stringify(withValueAt({}, ["__proto__", "b"], 1)), '{"__proto__":{"b":1}}');
  assert.deepEqual(withValueAt({ a: [1] }, ["a", "-"], 2), { a: [1, 2] });
  assert.equal(withValueAt({ a: [1] }, ["a", "5"], 2), undefined);
  assert.equal(withValueAt({ a: 1 }, ["a", "b"], 2), undefined);
});
