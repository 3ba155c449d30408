import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Problem } from "../../lib/core/diagnostic.ts";
import { escapeKey, fromDollarPath, gjson, gjsonRaw, isJsonText } from "../../lib/query/gjson/mod.ts";
import { PartFinder } from "../../lib/query/gjson/parts.ts";
import { runs, soup } from "./generators.ts";

const nearJson = soup(...'{}[],:" \n\\-.e01', '"a"', '"a":', "true", "null", "\\u00e9", "\\u0", "\t");

Deno.test("paths select, count, query and reshape", () => {
  const text = '{"orders":[{"id":9007199254740993,"s":"open"},{"id":9007199254740992,"s":"paid","t":5.10}]}';
  const cases = {
    "orders.#": "2",
    "orders.1.t": "5.10",
    "orders.#(id==9007199254740992).s": '"paid"',
    'orders.#(s=="none")#.id|#': "0",
    "orders.#(t==~null)#.s": '["open"]',
    "orders.@reverse.0.{s,t}": '{"s":"paid","t":5.10}',
    "orders.2": undefined,
    "constructor": undefined,
    "@constructor": undefined,
  };
  for (const [path, raw] of Object.entries(cases)) assert.equal(gjsonRaw(text, path), raw, path);
  assert.equal(JSON.stringify(gjson(text, "orders.#.id")), "[9007199254740993,9007199254740992]");
  assert.equal(gjsonRaw('{"a":1}\n{"a":2}\n', "..#.a"), "[1,2]");
});

Deno.test("dollar paths become GJSON", () => {
  const cases = {
    "$": "@this",
    "$.a[3].b": "a.3.b",
    "$[0][1]": "0.1",
    "[0].id": "0.id",
    "$ref": "$ref",
    'a.#(n=="x[1]").b[0]': 'a.#(n=="x[1]").b.0',
    "a.\\[0\\]": "a.\\[0\\]",
    "[a,b]": "[a,b]",
  };
  for (const [path, expected] of Object.entries(cases)) assert.equal(fromDollarPath(path), expected);
});

Deno.test("an escaped key finds its value", () => {
  fc.assert(
    fc.property(fc.string(), fc.jsonValue(), (key, value) => {
      const raw = JSON.stringify(value);
      assert.equal(gjsonRaw(`{${JSON.stringify(key)}: ${raw}}`, fromDollarPath(escapeKey(key))), raw);
    }),
    runs,
  );
});

Deno.test("isJsonText agrees with JSON.parse", () => {
  const parses = (text) => {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  };
  const cut = fc.tuple(fc.json(), fc.nat(40)).map(([text, at]) => text.slice(0, at) + text.slice(at + 1));
  fc.assert(
    fc.property(fc.oneof(nearJson, fc.json(), cut), (text) => {
      // Long texts take a faster path.
      return isJsonText(text) === parses(text) && isJsonText(text.padEnd(100_000)) === parses(text);
    }),
    runs,
  );
  assert.ok(isJsonText("[".repeat(100_000) + "]".repeat(100_000)));
});

Deno.test("any path on any text gives an answer, and JSON from JSON", () => {
  const modifiers = "pretty ugly flatten join group keys values tostr reverse dig:".split(" ").map((name) =>
    `@${name}`
  );
  const paths = soup(...'..|#()[]{},"\\*?=<%~a0:', "#(", ")#", ...modifiers);
  fc.assert(
    fc.property(fc.oneof(nearJson, fc.json()), paths, (text, path) => {
      const raw = gjsonRaw(text, path);
      assert.ok(raw === undefined || !isJsonText(text) || isJsonText(raw), raw);
    }),
    runs,
  );
});

Deno.test("nesting past the limit is refused", () => {
  const deep = "[".repeat(2000) + "]".repeat(2000);
  for (const path of ["@pretty", "@dig:a", '@flatten:{"deep":true}', deep]) {
    assert.throws(() => gjsonRaw(deep, path), Problem);
  }
});

Deno.test("a part that is found without parsing the whole is the part that GJSON reads", () => {
  const key = fc.constantFrom("a", "b", "0", "1");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(fc.jsonValue({ maxDepth: 0 }), fc.array(tie("value")), fc.dictionary(key, tie("value"))),
  }));
  const agrees = fc.property(value, fc.array(key, { minLength: 1, maxLength: 3 }), (whole, keys) => {
    const text = JSON.stringify(whole, null, 1);
    assert.deepEqual(new PartFinder(text).find(keys), gjson(text, keys.join(".")));
  });
  fc.assert(agrees, runs);
  assert.equal(new PartFinder('{"a":1,"a":2}').find(["a"]), undefined);
});
