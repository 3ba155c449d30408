import assert from "node:assert/strict";
import { gjsonRaw } from "../../lib/query/gjson/mod.ts";

const corpus = new URL("../../../shared/corpora/gjson/cases.json", import.meta.url);

Deno.test("GJSON gives the answers of tidwall/gjson, to the character", () => {
  const { documents, cases } = JSON.parse(Deno.readTextFileSync(corpus));
  assert.equal(cases.length, 263);
  const wrong = [];
  for (const { document, path, exists, raw } of cases) {
    const got = gjsonRaw(documents[document], path);
    if (got !== (exists ? raw : undefined)) wrong.push({ path, got, raw });
  }
  assert.deepEqual(wrong, []);
});
