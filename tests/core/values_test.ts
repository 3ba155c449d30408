// Properties of the core: exact JSON, YAML that reads back, and secrets that stay hidden.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { addNumbers, compareNumbers, jsonEquals } from "../../lib/core/decimal.ts";
import { formatDuration, parseDuration } from "../../lib/core/duration.ts";
import { parseJson } from "../../lib/core/json.ts";
import { isInside, join, relative } from "../../lib/core/path.ts";
import { Random } from "../../lib/core/random.ts";
import { Secrets } from "../../lib/core/secrets.ts";
import { formEncode, utf8 } from "../../lib/core/text.ts";
import { parseYaml, toJson, toYaml } from "../../lib/core/yaml/mod.ts";
import { runs, soup, valueOrProblem } from "../query/generators.ts";
import { parseAnyYaml } from "../../lib/core/yaml/parse.ts";
import { parseSimpleYaml } from "../../lib/core/yaml/simple.ts";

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
      assert.equal(compareNumbers(`${a}`, `${b}`), a < b ? -1 : a > b ? 1 : 0);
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
  for (
    const [text, advice] of [["```yaml\na: 1", /Markdown fence/], ["a: 1\nb:\u00a02", /no-break space/], [
      "a: {{b}}",
      /quotes/,
    ]]
  ) {
    assert.throws(() => yaml(text), ({ diagnostics }) => advice.test(diagnostics[0].advice));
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

Deno.test("whatever the quick YAML reader accepts, the full parser reads the same, at the same places", () => {
  const outline = ({ kind, start, end, text, plain, items, entries }) =>
    kind === "scalar"
      ? [start, end, text, plain]
      : [kind, start, items?.map(outline) ?? entries.map(({ key, value }) => [outline(key), outline(value)])];
  const word = fc.constantFrom(
    "a",
    "b c",
    "-1",
    "x:y",
    "'q'",
    '"d: #"',
    "é",
    "a#b",
    "a - b",
    "a, b",
    "x]",
    "[]",
    "{}",
    "[a, [b c], {k: 1},]",
    "{a: b, 'c': [1]}",
    "~",
    "a ? b",
    '"a\\"\\n\\\\\\/"',
    '"\\x41"',
    "'it''s'",
    "|\n  a",
    "|-\n      a: #\n\n       b ",
    "|\n    a\n    ",
  );
  const odd = soup("a", ":", " ", "#", "-", "[", "]", "{", "}", ",", "'", '"', "?", "<<", "|", "&", "\\", "\n");
  const scalar = fc.oneof({ arbitrary: word, weight: 9 }, { arbitrary: odd, weight: 1 });
  const line = fc.tuple(
    fc.constantFrom("", "", "", " ", "  ", "  ", "    "),
    fc.constantFrom("", "", "- ", "-  - "),
    fc.option(scalar, { freq: 5 }),
    fc.option(scalar, { freq: 3 }),
    fc.constantFrom("", "", " ", " # note", "\n"),
  )
    .map(([indent, dash, key, value, tail]) =>
      `${indent}${dash}${key === null ? "" : `${key}:${value === null ? "" : " "}`}${value ?? ""}${tail}`
    );
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (lines) => {
      const source = { path: "test.yaml", text: lines.join("\n") };
      const quick = parseSimpleYaml(source);
      if (quick) accepted++, assert.deepEqual(outline(quick), outline(parseAnyYaml(source)));
    }),
    { ...runs, numRuns: runs.numRuns * 10 },
  );
  assert.ok(accepted > 100);
});

Deno.test("a secret is hidden in each encoding, and a short one only as a whole value", () => {
  const ascii = (text) =>
    text.replace(/[^ -~]|[<>&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const encodings = [
    (text) => text,
    encodeURIComponent,
    formEncode,
    JSON.stringify,
    (text) => ascii(JSON.stringify(text)),
    (text) => JSON.stringify(JSON.stringify(text)),
  ];
  fc.assert(
    fc.property(soup("a", "Z", " ", "/", "+", '"', "\\", "é", "🙂", "&", "%", "\n"), fc.nat(2), (middle, offset) => {
      const secrets = new Secrets();
      const secret = `START${middle}END`;
      secrets.add(secret);
      for (const encode of encodings) assert.doesNotMatch(secrets.hide(`x ${encode(secret)} y`), /START|END/);
      assert.match(secrets.hide(utf8("u".repeat(offset) + secret).toBase64()), /^.{0,3}\[REDACTED\].{0,4}$/);
    }),
    runs,
  );
  const secrets = new Secrets();
  secrets.add("demo");
  assert.deepEqual(["demo", "a demo run", '{"demo": "demo"}', "/x?p=demo&q=demos"].map((text) => secrets.hide(text)), [
    "[REDACTED]",
    "a demo run",
    '{"demo": "[REDACTED]"}',
    "/x?p=[REDACTED]&q=demos",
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
