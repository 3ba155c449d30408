import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Problem } from "../../lib/core/diagnostic.ts";
import { compileRe2 } from "../../lib/query/re2.ts";
import { LAYOUT } from "../../lib/suites/acl/surface/geometry.ts";
import { filled } from "../../lib/suites/acl/suite/placeholders.ts";
import { readSuite } from "../../lib/suites/acl/suite/read.ts";
import { actionFromJson, admitted } from "../../lib/suites/acl/suite/write.ts";
import { parseAcl } from "../../lib/suites/acl/syntax/parse.ts";
import { chordOf } from "../../lib/transport/browser/keys.ts";
import { matchesUrl } from "../../lib/transport/browser/routes.ts";
import { EVERY_STEP, suiteOf } from "./samples.ts";

const RUNS = { seed: 10, numRuns: Number(Deno.env.get("AAT_FUZZ_RUNS") ?? 200) };
const source = (text) => ({ path: "<inline>", text });
const plain = (value) => JSON.parse(JSON.stringify(value));

function valueOf(text, warnings = []) {
  const strip = (node) => node.kind === "scalar" ? node.value : node.kind === "object" ? {} : node.items.map(strip);
  return strip(parseAcl(source(`b { a = ${text}\n}`), warnings).blocks[0].attributes.get("a").value);
}

Deno.test("values", () => {
  assert.deepEqual(valueOf('[1 -2.5e1, true null bare, {k = 1} f("x", 2),]'), [1, -25, true, null, "bare", {}, [
    "x",
    2,
  ]]);
  assert.equal(valueOf(String.raw`"\d+\n\"\\"`), '\\d+\n"\\');
  assert.equal(valueOf(String.raw`'it\'s\n'`), "it's\\n");
  assert.equal(valueOf('"a # b / c" / a comment'), "a # b / c");
  assert.equal(valueOf("größe_1"), "größe_1");
});

Deno.test("stray text that could change the meaning is an error", () => {
  assert.throws(() => valueOf("1 oops"), /stray "oops"/);
  assert.throws(() => valueOf('!css("a")'), /stray "!"/);
  assert.throws(() => valueOf("1 a: 2"), /"a" is set twice/);
});

Deno.test("a step that could not fail, or that would use a placeholder as text, is refused", () => {
  const cases = [
    ['expect { text = " " }', /text_empty/],
    ['wait { url = "" }', /text_empty/],
    ['expect { visible = text("") }', /text_empty/],
    ['expect { hidden = role("buton", "Pay") }', /did you mean "button"/],
    ['navigate { url = "http://a.test/{{order.id}}" }', /nothing fills in \{\{order.id\}\}/],
    ['insert_text { value = "{{ENV.PASSWORD}}" }', /nothing fills in/],
  ];
  for (const [step, message] of cases) assert.throws(() => readSuite(source(suiteOf(step))), message);
  readSuite(source(suiteOf('insert_text { value = "Hello {{user.name}}" }')));
});

Deno.test("what is harmless is skipped, with a warning each", () => {
  for (const [text, value, warning] of [["1;", 1, /stray ";"/], ['"open', "open", /no closing quote/]]) {
    const warnings = [];
    assert.equal(valueOf(text, warnings), value);
    assert.match(warnings.map(({ message }) => message).join("|"), warning);
    assert.equal(warnings.length, 1);
  }
});

Deno.test("syntax errors name their line, and limits their variable", () => {
  for (const text of ["f(1,)", "[1", "=", "f(1 2)"]) {
    assert.throws(() => valueOf(`\n\n${text}`), /test\.spec\.syntax at line [34]/);
  }
  assert.throws(() => valueOf("[".repeat(100)), /AAT_LIMIT_ACL_NESTING/);
  assert.throws(() => valueOf(`[${"1 ".repeat(10_001)}]`), /AAT_LIMIT_ACL_ITEMS/);
  assert.throws(() => valueOf(`"${"é".repeat(140_000)}"`), /AAT_LIMIT_ACL_TOKEN_BYTES/);
  assert.throws(() => valueOf(" ".repeat(2 ** 20)), /AAT_LIMIT_ACL_BYTES/);
});

Deno.test("every action reads back the same from its JSON", () => {
  for (const { action } of readSuite(source(suiteOf(EVERY_STEP))).scenarios[0].steps) {
    const readBack = () => actionFromJson(JSON.stringify(action));
    if (action.type === "verify_contract") assert.throws(readBack, /only a suite verifies/);
    else assert.deepEqual(plain(readBack()), plain(action));
  }
});

Deno.test("JSON actions are strict, and obey a suite's ranges", () => {
  assert.throws(() => actionFromJson('{"type":"press","key":"a","extra":1}'), /unknown key "extra"/);
  assert.throws(() => actionFromJson('{"type":"clik"}'), /did you mean "click"/);
  assert.throws(() => actionFromJson('{"type":"console","path":"a"}'), /missing the required key "clear"/);
  assert.throws(() => actionFromJson('{"type":"press","key":1}'), /must be a string/);
  assert.throws(() => actionFromJson('{"type":"viewport","width":0,"height":1}'), { code: "test.spec.number_range" });
});

Deno.test("any text survives being written as a step and read back", () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constantFrom(..."\\\"'\n\r#/{}n")),
  });
  fc.assert(
    fc.property(text, text, (name, value) => {
      const action = { type: "fill", target: { type: "role", role: "textbox", name }, value };
      assert.deepEqual(admitted(action), action);
    }),
    RUNS,
  );
});

Deno.test("a damaged suite is read or refused with a place, and never crashes", () => {
  const whole = suiteOf(EVERY_STEP);
  const piece = fc.constantFrom(
    "",
    "{",
    "}",
    '"',
    "=",
    "(",
    ")",
    "[",
    "0",
    "-1",
    "1e999",
    "null",
    "constructor",
    "\n",
    "\\",
    "__proto__",
  );
  const edits = fc.array(fc.tuple(fc.nat(whole.length), fc.nat(12), piece), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(edits, (list) => {
      const text = list.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), whole);
      try {
        assert.ok(readSuite(source(text)).scenarios[0].steps.length > 0);
      } catch (thrown) {
        if (!(thrown instanceof Problem)) throw thrown;
        for (const { code, span } of thrown.diagnostics) {
          assert.ok(code.startsWith("test.spec.") && span.end <= text.length);
        }
      }
    }),
    RUNS,
  );
});

Deno.test("layout relations mirror each other, and a larger tolerance never breaks one", () => {
  const rect = fc.record({
    x: fc.nat(20),
    y: fc.nat(20),
    width: fc.integer({ min: 1, max: 20 }),
    height: fc.integer({ min: 1, max: 20 }),
  });
  const turned = ({ x, y, width, height }) => ({ x: y, y: x, width: height, height: width });
  fc.assert(
    fc.property(rect, rect, fc.nat(5), (a, b, t) => {
      assert.equal(LAYOUT.above(a, b, t), LAYOUT.left_of(turned(a), turned(b), t));
      assert.equal(LAYOUT.below(a, b, t), LAYOUT.right_of(turned(a), turned(b), t));
      assert.equal(
        LAYOUT.not_overlapping(a, b, 0),
        ["above", "below", "left_of", "right_of"].some((name) => LAYOUT[name](a, b, 0)),
      );
      for (const [name, holds] of Object.entries(LAYOUT)) {
        assert.ok(name === "overlaps" || !holds(a, b, t) || holds(a, b, t + 1));
      }
    }),
    RUNS,
  );
});

Deno.test("a placeholder's value stays text in its position", () => {
  const lookup = (step, name) => step === "a" ? { base: "http://h/x", odd: '1 ."/?{{a.base}}' }[name] : undefined;
  const url = filled({ type: "navigate", url: "{{a.base}}/{{ a.odd }}/{{b.c}}" }, lookup).url;
  assert.equal(url, "http://h/x/1%20.%22%2F%3F%7B%7Ba.base%7D%7D/{{b.c}}");
  const { target, value } = filled({
    type: "fill",
    target: { type: "css", selector: "#{{a.odd}}" },
    value: "{{a.odd}}",
  }, lookup);
  assert.equal(target.selector.slice(0, 17), "#\\31 \\20 \\2e \\22 ");
  assert.equal(value, '1 ."/?{{a.base}}');
  fc.assert(
    fc.property(fc.string(), (text) => {
      const { condition } = filled({ type: "wait", condition: { type: "regex", value: "^{{a.b}}$" } }, () => text);
      assert.deepEqual([text, `${text}x`].map((one) => compileRe2(condition.value).test(one)), [true, false]);
    }),
    RUNS,
  );
});

Deno.test("Rust's regular expressions", () => {
  const cases = {
    "(?i)READY": "ready",
    "\\A(?P<n>\\d+)\\z": "12",
    "[[:upper:]]\\-\\x{e9}": "A-é",
    "\\pL\\#": "ä#",
    "^\\p{Greek}[[:graph:]]$": "λ~",
    "^\\p{Script=Greek}\\p{Alphabetic}$": "λa",
    "(?m)^b$": "a\nb\nc",
  };
  for (const [pattern, text] of Object.entries(cases)) {
    assert.deepEqual([text, "?"].map((one) => compileRe2(pattern).test(one)), [true, false], pattern);
  }
});

Deno.test("URL globs and key chords", () => {
  const cases = {
    "**/home": true,
    "/home": true,
    "http://*/h*e": true,
    "**/hom": false,
    "home*": false,
    "*home*home": false,
  };
  for (const [pattern, matches] of Object.entries(cases)) {
    assert.equal(matchesUrl(pattern, "http://h/home"), matches, pattern);
  }
  assert.deepEqual(["+", "Control++", "ctrl+Shift+a", "Esc"].map((chord) => chordOf(chord).key.key), [
    "+",
    "+",
    "A",
    "Escape",
  ]);
  assert.deepEqual(["", "a+b", "Hyper", "Control+"].map(chordOf), [undefined, undefined, undefined, undefined]);
});
