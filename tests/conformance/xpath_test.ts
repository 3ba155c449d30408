import assert from "node:assert/strict";
import { asBoolean, asString, compileXPath, parseXml, stringValue } from "../../lib/query/xpath/mod.ts";

const corpus = new URL("../../../shared/corpora/xpath/cases.json", import.meta.url);

Deno.test("XPath gives the answers of libxml2", () => {
  const { documents, cases } = JSON.parse(Deno.readTextFileSync(corpus));
  assert.equal(cases.length, 151);
  for (const { document, expression, type, string, boolean, nodes } of cases) {
    const value = compileXPath(expression)(parseXml(documents[document]));
    const shape = Array.isArray(value) ? ["node-set", value.map(stringValue)] : [typeof value, undefined];
    assert.deepEqual([expression, ...shape, asString(value), asBoolean(value)], [
      expression,
      type,
      nodes,
      string,
      boolean,
    ]);
  }
});
