// Any text gives each of the plan language's parsers a value or a diagnostic.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compileRe2 } from "../../../lib/query/re2.ts";
import { expandText } from "../../../lib/suites/graph/language/evaluate.ts";
import { holds } from "../../../lib/suites/graph/language/holds.ts";
import { parsePattern } from "../../../lib/suites/graph/language/pattern.ts";
import { Renderer, TEMPLATE_CONVENTIONS } from "../../../lib/suites/graph/language/render.ts";
import { writerAt } from "../../../lib/request/mod.ts";
import { runs, soup, valueOrProblem } from "../../query/generators.ts";

const DATA = { a: 1, b: "x", list: [1, { k: "v" }], none: null, day: "2031-05-06", yes: true };
const scope = {
  env: () => "e",
  input: (name) => DATA[name] ?? 0,
  output: (_, name) => DATA[name] ?? 0,
  now: () => 0,
  generate: (_, make) => make(),
};

Deno.test("predicates", () => {
  const text = soup(
    "a",
    "b",
    "list",
    "none",
    "yes",
    ".",
    " in ",
    "==",
    "<",
    "!",
    "&&",
    "||",
    "(",
    ")",
    "[",
    "]",
    ",",
    '"',
    "'x'",
    "-1.5",
    "{{a}}",
    " ",
  );
  fc.assert(fc.property(text, (source) => valueOrProblem(() => holds(source, DATA, scope))), runs);
  assert.throws(() => holds("(".repeat(100_000), DATA), /AAT_LIMIT_NESTING/);
  assert.equal(holds(Array(50_000).fill("yes").join("&&"), DATA), true);
});

Deno.test("expressions", () => {
  const inner = soup(
    "a",
    "day",
    "list",
    "s.",
    "env.",
    "today",
    "now",
    "unixtime",
    "random ",
    "uuid",
    "+",
    " - ",
    "1",
    "99999999999999999999",
    ".5",
    " days",
    " hours",
    "{",
    "}}",
  );
  fc.assert(fc.property(inner, (source) => valueOrProblem(() => expandText(`{{${source}}}`, scope))), runs);
});

Deno.test("templates", () => {
  const text = soup(
    "{{a}}",
    "{{?a|b}}",
    "{{/a|b}}",
    "{{#list}}",
    "{{/list}}",
    "{{#a}}",
    "{{/a}}",
    "{{.}}",
    "{{.k}}",
    "{{@index}}",
    "{{",
    "}}",
    '"',
    "?",
    "=",
    "&",
  );
  fc.assert(
    fc.property(
      text,
      (source) =>
        valueOrProblem(() =>
          [writerAt("json", TEMPLATE_CONVENTIONS), writerAt("path", TEMPLATE_CONVENTIONS)].map((writer) =>
            new Renderer(DATA).render(parsePattern(source), writer)
          )
        ),
    ),
    runs,
  );
  assert.throws(() => parsePattern("{{?a}}".repeat(100_000)), /AAT_LIMIT_NESTING/);
});

Deno.test("any text put into a JSON string, a path or a query arrives as that text", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (value) => {
      const render = (text, writer) => new Renderer({ value }).render(parsePattern(text), writer);
      assert.deepEqual(JSON.parse(render('{"k\\"": "{{value}}"}', writerAt("json", TEMPLATE_CONVENTIONS))), {
        'k"': value,
      });
      const [path, query] = render("/x{{value}}?q={{value}}", writerAt("path", TEMPLATE_CONVENTIONS)).split("?");
      assert.deepEqual(path.split("/").slice(1).map(decodeURIComponent), [
        `x${value}`,
      ]);
      assert.deepEqual([...new URLSearchParams(query)], [["q", value]]);
    }),
    runs,
  );
});

Deno.test("RE2's own spellings", () => {
  const cases = {
    "(?i)^abc\\z": "ABC",
    "^(?P<n>[[:digit:]]+)$": "12",
    "\\A\\pL\\p{Greek}\\-": "éλ-",
    "^\\Qa.b\\E$": "a.b",
  };
  for (const [pattern, text] of Object.entries(cases)) {
    assert.deepEqual([text, `!${text}`].map((one) => compileRe2(pattern).test(one)), [true, false], pattern);
  }
});
