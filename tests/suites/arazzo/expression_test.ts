import assert from "node:assert/strict";
import * as fc from "fast-check";
import { truth } from "../../../lib/suites/arazzo/expression/comparison.ts";
import { parseCondition } from "../../../lib/suites/arazzo/expression/condition.ts";
import { Originals } from "../../../lib/suites/arazzo/expression/originals.ts";
import { parseExpression } from "../../../lib/suites/arazzo/expression/syntax.ts";
import { fill, parseTemplate } from "../../../lib/suites/arazzo/expression/template.ts";
import { jsonPath } from "../../../lib/query/jsonpath/mod.ts";
import { asString, compileXPath, parseXml } from "../../../lib/query/xpath/mod.ts";
import { runs, soup, valueOrProblem } from "../../query/generators.ts";
import { reply } from "../../support/mod.ts";
import { execute, step } from "./project.ts";

function scopeOf(inputs) {
  return { inputs, steps: new Map(), workflows: new Map(), originals: new Originals(), noteAbsent() {}, warn() {} };
}

function holds(text, inputs = {}, isLenient = false) {
  return truth(parseCondition(text).condition({ scope: scopeOf(inputs), isLenient }));
}

Deno.test("simple conditions follow the specification", () => {
  const inputs = { n: 200, s: "It's", list: [{ id: 7 }], nil: null, no: false, "a.b": 1, user: { name: "x" } };
  const cases = {
    "$inputs.n == 200 && !($inputs.n > 200)": true,
    "$inputs.n==201||$inputs.n<=200": true,
    "$inputs.s == 'IT''S'": true,
    "$inputs.n == '200' && '10' < '2' && '01' != '1'": true,
    "$inputs.list[0].id == 7 && $inputs.list#/0/id == 7.0": true,
    "$inputs.list[3].id == null && $inputs.nil == null && $inputs.no != null": true,
    "$inputs.a.b == 1 && $inputs.user.name == 'x'": true,
    "$inputs.nil > 0 || $inputs.nil <= 0": false,
    "$inputs.absent == 1 || $inputs.n == 200": true,
    "9007199254740993 == 9007199254740992": false,
    "$inputs.absent": false,
    "true || $inputs.n": true,
  };
  for (const [text, expected] of Object.entries(cases)) assert.equal(holds(text, inputs), expected, text);
  for (const text of ["$inputs.n", "' 200' == 200", "$inputs.nil[0] == 1", "$inputs.list < 1"]) {
    assert.throws(() => holds(text, inputs), { code: "condition" }, text);
  }
});

Deno.test("no comparison passes because a value is absent, or of another type", () => {
  const inputs = { yes: true, list: [1] };
  const unequal = ["$inputs.typo != 'x'", "!($inputs.typo == 1)", "$inputs.yes != 'true'", "$inputs.list != 1"];
  for (const text of unequal) {
    assert.throws(() => holds(text, inputs), /is absent|cannot be compared/, text);
    assert.equal(holds(text, inputs, true), true, `in an action, ${text}`);
  }
  for (const isLenient of [false, true]) {
    assert.throws(() => holds("$inputs.one == $inputs.other", inputs, isLenient), /are both absent/);
  }
  assert.equal(holds("$inputs.absent > 0 || $inputs.absent <= 0", inputs, true), false);
});

Deno.test("syntax with no evident meaning is refused, with what to write", () => {
  assert.throws(() => parseExpression("$response.body.items[*].id"), /Selector Object/);
  assert.throws(() => parseExpression("$input.id"), /did you mean \$inputs.id/);
  assert.throws(() => parseExpression("$faker.name"), /not supported/);
  assert.throws(() => parseExpression("//item/title"), /Selector Object/);
  assert.throws(() => parseExpression("$env.KEY"), /declare an input/);
  assert.throws(() => parseCondition("$url contains 'x'"), /type: regex/);
  assert.throws(() => parseCondition("$response.body.items.# == 1"), /type: jsonpath/);
  assert.throws(() => parseCondition("1 < 2 < 3"), /do not chain/);
});

Deno.test("any condition or template gives a value or a Problem", () => {
  const texts = soup(..."()!'.[]{}#/~ 0-", "==", "<", "&&", "||", "$inputs.a", "$response.body", "{$", "null", "[0]");
  fc.assert(
    fc.property(texts, fc.jsonValue(), (text, a) => {
      valueOrProblem(() => holds(text, { a }));
      valueOrProblem(() => fill(parseTemplate(text), scopeOf({ a }), "json"));
    }),
    runs,
  );
});

Deno.test("an embedded value stays text in JSON, XML, JSONPath and XPath", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), soup(...`"'\\<&]>{}$\n`, "]]>")), (v) => {
      const filled = (text, position) => fill(parseTemplate(text), scopeOf({ v }), position);
      assert.deepEqual(JSON.parse(filled('{"a\\"": "<{$inputs.v}>"}', "json")), { 'a"': `<${v}>` });
      const xml = parseXml(filled('<r a="{$inputs.v}">{$inputs.v}<![CDATA[{$inputs.v}]]></r>', "xml"));
      assert.equal(asString(compileXPath("concat(/r/@a, /r)")(xml)), v + v + v);
      for (const quote of `"'`) {
        assert.deepEqual(jsonPath([v, 0], filled(`$[?@ == ${quote}{$inputs.v}${quote}]`, "jsonpath")), [v]);
        assert.equal(compileXPath(filled(`${quote}{$inputs.v}${quote}`, "xpath"))(xml), v);
      }
    }),
    runs,
  );
});

Deno.test("every runtime expression reads its part of the exchange", async () => {
  const outputs = {
    method: "$method",
    status: "$statusCode",
    path: "$request.path.id",
    query: "$request.query.q",
    header: "$request.header.x-in",
    answer: "$response.header.X-OUT",
    echoedPath: "$response.path.id",
    echoedQuery: "$response.query.q",
    escaped: "$response.body#/a~1b",
    text: "{$inputs.n}-{$response.body#/list}",
    source: "$sourceDescriptions.api.url",
    input: "$workflows.main.inputs.n",
    missing: "$response.body#/constructor",
    many: { context: "$response.body", selector: "$.list[*]", type: "jsonpath" },
    one: { context: "$response.body", selector: "/list/1", type: "jsonpointer" },
  };
  const parameters = [["id", "path", 5], ["q", "query", "a b"], ["X-In", "header", "$inputs.n"]]
    .map(([name, location, value]) => ({ name, in: location, value }));
  const handler = () => reply(200, { "a/b": 1, list: [1, 2] }, { "x-out": "yes" });
  const result = await execute({ main: [step("read", { parameters, outputs })] }, {
    handler,
    inputs: { n: 3 },
    options: { step: "read" },
  });
  assert.deepEqual(result.outputs, {
    method: "GET",
    status: 200,
    path: 5,
    query: "a b",
    header: "3",
    answer: "yes",
    echoedPath: 5,
    echoedQuery: "a b",
    escaped: 1,
    text: "3-[1,2]",
    source: "api.yaml",
    input: 3,
    missing: null,
    many: [1, 2],
    one: 2,
  });
});

Deno.test("each kind of criterion is judged on its own, and one that cannot be evaluated fails", async () => {
  const on = (context, type, condition) => ({ context, type, condition });
  const successCriteria = [
    on("$statusCode", "regex", "^2\\d{2}$"),
    on("$response.body#/name", "regex", "(?i)^{$inputs.name}$"),
    on("$statusCode", "regex", "\\A[[:digit:]]{3}\\z"),
    on("$response.body", "jsonpath", "$.off"),
    on("$response.body#/xml", { type: "xpath", version: "xpath-10" }, "count(//id) = 1"),
    on("$response.body", "jsonpath", "$.absent"),
    on("$response.body#/absent", "regex", ".*"),
    on("$response.body", "xpath", "/a"),
    on("$response.body#/xml", { type: "xpath", version: "xpath-30" }, "/*"),
  ];
  const handler = () => ({ name: "Ada", off: false, xml: '<n:a xmlns:n="urn:n"><n:id/></n:a>' });
  const { records, code } = await execute({ main: [step("a", { successCriteria })] }, {
    handler,
    inputs: { name: "ada" },
  });
  const checks = records[0].validation.results;
  assert.deepEqual(checks.map((check) => check.passed), [true, true, true, true, true, false, false, false, false]);
  assert.match(checks[8].message, /xpath-30 cannot be run/);
  assert.equal(code, "RUNTIME_SUCCESS_CRITERIA_FAILED");
});

Deno.test("digits survive from a response, small or large, into the next request", async () => {
  for (const padding of ["", "x".repeat(300_000)]) {
    const handler = () =>
      reply(200, `{"pad":"${padding}","item":{"id":9007199254740993,"fee":5.10,"note":"{$inputs.x}"}}`);
    const { requests } = await execute({
      main: [
        step("a", { outputs: { item: "$response.body#/item" } }),
        step("create", { requestBody: { payload: "$steps.a.outputs.item" } }),
      ],
    }, { handler });
    assert.equal(requests[1].body, '{"id":9007199254740993,"fee":5.10,"note":"{$inputs.x}"}');
  }
});
