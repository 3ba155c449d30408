// Any text gives each of the plan language's parsers a value or a diagnostic.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { evaluate } from "../../lib/expr/evaluate.ts";
import { parseExpression, parsePredicate, parseText } from "../../lib/expr/parse.ts";
import { dataScope } from "../../lib/expr/scope.ts";
import { parseTemplate } from "../../lib/expr/template.ts";
import { valueText } from "../../lib/expr/values.ts";
import { compileRe2 } from "../../lib/query/re2.ts";
import { writerAt } from "../../lib/request/mod.ts";
import { Renderer, TEMPLATE_CONVENTIONS } from "../../lib/suites/graph/execute/render.ts";
import { runs, soup, valueOrProblem } from "../query/generators.ts";

const DATA = { a: 1, b: "x", list: [1, { k: "v" }], none: null, day: "2031-05-06", yes: true };
const context = {
  lookup: (name) => DATA[name],
  names: () => Object.keys(DATA),
  input: (name) => DATA[name] ?? 0,
  output: (_, name) => DATA[name] ?? 0,
  now: () => 0,
  generate: (_, make) => make(),
};

function evaluated(parse, source) {
  return evaluate(parse(source), dataScope(DATA, context), context);
}

const NAMES = ["a", "b", "list", "none", "yes", "day"];
const OPERATORS = [".", " in ", "==", "<", "!", "&&", "||", "(", ")", "[", "]", ",", " "];

Deno.test("predicates", () => {
  const text = soup(...NAMES, ...OPERATORS, '"', "'x'", "-1.5", "{{a}}");
  fc.assert(fc.property(text, (source) => valueOrProblem(() => evaluated(parsePredicate, source))), runs);
  assert.throws(() => parsePredicate("(".repeat(100_000)), /AAT_LIMIT_NESTING/);
  assert.equal(evaluated(parsePredicate, Array(50_000).fill("yes").join("&&")), true);
});

Deno.test("expressions", () => {
  const calls = [
    "size(",
    "has(",
    ".all(x, ",
    ".map(x, ",
    "x",
    ".matches(",
    "int(",
    "string(",
    "timestamp(",
    "duration(",
  ];
  const literals = ["null", "'x'", '"\\u00e9"', "r'\\'", "1e400", "0x1F", "9007199254740993", "0", ".5", "{", "}", ":"];
  const text = soup(...NAMES, ...OPERATORS, ...calls, ...literals, "+", "-", "*", "/", "%", "?");
  fc.assert(fc.property(text, (source) => valueOrProblem(() => evaluated(parseExpression, source))), runs);
  for (const opening of ["(", "[", "!", "-", "{1:", "size(", "a?a:"]) {
    assert.throws(() => parseExpression(opening.repeat(100_000)), /AAT_LIMIT_NESTING/, opening);
  }
});

Deno.test("well-formed arithmetic has the value that whole numbers give it", () => {
  const operations = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b };
  const { sum } = fc.letrec((tie) => ({
    sum: fc.oneof(
      { maxDepth: 4 },
      fc.bigInt(-(2n ** 70n), 2n ** 70n).map((value) => ({ text: `(${value})`, value })),
      fc.tuple(tie("sum"), fc.constantFrom("+", "-", "*"), tie("sum")).map(([left, operator, right]) => ({
        text: `(${left.text} ${operator} ${right.text})`,
        value: operations[operator](left.value, right.value),
      })),
    ),
  }));
  fc.assert(fc.property(sum, ({ text, value }) => valueText(evaluated(parseExpression, text)) === String(value)), runs);
});

Deno.test("placeholders", () => {
  const words = ["s.", "env.", "today", "now", "unixtime", "random ", "uuid", " days", " hours"];
  const inner = soup(...NAMES, ...words, "+", " - ", "1", "99999999999999999999", ".5", "{", "}}");
  fc.assert(fc.property(inner, (source) => valueOrProblem(() => evaluated(parseText, `{{${source}}}`))), runs);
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
            new Renderer(DATA).render(parseTemplate(source).parts, writer)
          )
        ),
    ),
    runs,
  );
  assert.throws(() => parseTemplate("{{?a}}".repeat(100_000)), /AAT_LIMIT_NESTING/);
});

Deno.test("any text put into a JSON string, a path or a query arrives as that text", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (value) => {
      const render = (text, writer) => new Renderer({ value }).render(parseTemplate(text).parts, writer);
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
