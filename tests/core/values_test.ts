// Properties of the core: exact JSON, and YAML that reads back.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { addNumbers, compareNumbers, jsonEquals } from "../../lib/core/decimal.ts";
import { formatDuration, parseDuration } from "../../lib/core/duration.ts";
import { parseJson } from "../../lib/core/json.ts";
import { isInside, join, relative } from "../../lib/core/path.ts";
import { Random } from "../../lib/core/random.ts";
import { parseYaml, toJson, toYaml } from "../../lib/core/yaml/mod.ts";
import { runs, soup, valueOrProblem } from "../query/generators.ts";

const yaml = (text) => toJson(parseYaml({ path: "test.yaml", text }));
const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?([eE][+-]?\d{1,2})?$/);

Deno.test("a number keeps its spelling through JSON and YAML", () => {
  fc.assert(
    fc.property(digits, (text) => {
      assert.equal(JSON.stringify(parseJson(`{"a": [${text} ]}`)), `{"a":[${text}]}`);
      assert.equal(JSON.stringify(yaml(`a: ${text}`)), `{"a":${text}}`);
    }),
    runs,
  );
});

Deno.test("whole numbers add and compare as big integers do", () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.bigInt(), (a, b) => {
      assert.equal(addNumbers(`${a}`, `${b}`), `${a + b}`);
      assert.equal(compareNumbers(`${a}`, `${b}`), Math.sign(Number(a - b)));
    }),
    runs,
  );
});

Deno.test("what we write as YAML reads back the same", () => {
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    soup("a", " ", "\n", ": ", " #", "'", '"', "- ", "null", "1", "{{", "\t", "<<", ","),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(text, tie("value"), { maxKeys: 3 }),
    ),
  }));
  fc.assert(fc.property(value, (one) => jsonEquals(yaml(toYaml({ one })), { one })), runs);
});

Deno.test("any text is YAML or a diagnostic, and a bomb is refused", () => {
  const tokens = soup(
    "a",
    ": ",
    "\n",
    " ",
    "- ",
    "&x ",
    "*x",
    "<<",
    "[",
    "]",
    "{",
    "}",
    "? ",
    "!!str ",
    "!y ",
    "|",
    "---\n",
    '"',
    ",",
    "#",
  );
  fc.assert(fc.property(tokens, (text) => valueOrProblem(() => yaml(text))), runs);
  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  assert.throws(() => yaml(`l0: &l0 x\n${levels.join("\n")}`), /AAT_LIMIT_YAML_ALIAS_NODES/);
  const mistakes = {
    "```yaml\na: 1": /Markdown fence/,
    "a: 1\nb:\u00a02": /no-break space/,
    "a: {{b}}": /quotes/,
    "a:\t[1,\t2]": /holds a tab/,
    "a:\n\tb: 1": /indent with spaces/,
    "a\0:\0": /UTF-16/,
  };
  for (const [text, advice] of Object.entries(mistakes)) {
    assert.throws(() => yaml(text), ({ diagnostics }) => advice.test(diagnostics[0].advice), text);
  }
  assert.throws(() => yaml("[".repeat(100_000)), /AAT_LIMIT_NESTING/);
  assert.deepEqual(yaml("[2031-05-06, NO, on, 01234, 0x10, .5, ~]"), [
    "2031-05-06",
    "NO",
    "on",
    "01234",
    16,
    0.5,
    null,
  ]);
});

Deno.test("durations, paths and seeded numbers", () => {
  assert.deepEqual(["250ms", "1m30s", "1.5h", "0", "5", "1 s", ""].map(parseDuration), [
    250,
    90_000,
    5_400_000,
    0,
    undefined,
    undefined,
    undefined,
  ]);
  assert.deepEqual([12, 1340, 30_000, 90_000].map(formatDuration), ["12ms", "1.3s", "30s", "1m30s"]);
  assert.equal(join("/a/b", "../c/./d/"), "/a/c/d");
  assert.equal(relative("/a/b", "/a/c"), "../c");
  assert.equal(isInside("/a", "/a/..b"), true);
  assert.equal(isInside("/a", "/ab"), false);
  // Users keep seeds, so these numbers must never change.
  const random = new Random(1, "step");
  assert.equal(random.below(1000), 456);
  assert.equal(random.below(1000), 510);
});
