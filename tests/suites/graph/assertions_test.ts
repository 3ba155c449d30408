// How a response is judged: assertions, predicates, expected failures, body errors and known issues.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes, Project } from "./project.ts";

const BODY = {
  total: 120,
  price: "221.78",
  status: "paid",
  ok: true,
  none: null,
  tags: ["a", 1],
  items: [],
  at: { city: "Oslo" },
  hidden: 1,
};
const outputs = Object.fromEntries(Object.keys(BODY).filter((name) => name !== "hidden").map((name) => [name, "any"]));
const NODES = {
  get: {
    call: "GET /{{status}}",
    inputs: { status: { type: "integer", default: 200 }, n: { type: "integer", default: 120 } },
    outputs,
  },
};
const answer = (
  { path },
) => (path === "/200"
  ? BODY
  : path === "/500"
  ? reply(500, "plain failure")
  : reply(Number(path.slice(1)), { error: { code: "NOPE" } }));
const predicate = (expr) => ({ type: "predicate", expr });

async function check(cases, stepOf) {
  await using server = serve(answer);
  using project = new Project(server, {
    nodes: NODES,
    plans: Object.fromEntries(cases.map(([one], index) => [index, [{ node: "get", ...stepOf(one) }]])),
  });
  const runs = await project.runAll();
  assertOutcomes(runs, Object.fromEntries(cases.map(([, expected = "passed"], index) => [index, expected])));
  return runs;
}

Deno.test("each assertion type passes and fails", () =>
  check([
    [{ type: "status", expect: 200 }],
    [{ type: "status", expect: "2xx" }],
    [{ type: "status", expect: 201 }, /expected status 201, got 200/],
    [{ type: "status", expect: "OK" }, /gRPC status name cannot match an HTTP response/],
    [{ type: "fieldExists", path: "at.city" }],
    [{ type: "fieldExists", path: "none" }, /none is null/],
    [{ type: "fieldExists", path: "hidden" }, /the response body has it, so add raw: true/],
    [{ type: "fieldExists", path: "$.hidden", raw: true }],
    [{ type: "fieldAbsent", path: "none" }],
    [{ type: "fieldAbsent", path: "total" }, /expected total to be absent, got 120/],
    [{ type: "fieldEquals", path: "tags", value: ["a", 1.0] }],
    [{ type: "fieldEquals", path: "at", value: { city: "Oslo" } }],
    [{ type: "fieldEquals", path: "tags.#", value: 2 }],
    [{ type: "fieldEquals", path: "none" }],
    [{ type: "fieldEquals", path: "total", value: "{{n}}" }],
    [{ type: "fieldEquals", path: "total", value: "120" }, /expected "120", got 120 \(number, not string\)/],
    [{ type: "fieldEquals", path: "at", value: { city: "Oslo", zip: 1 } }, /at: expected/],
    [{ type: "schema" }, /the schema assertion has nothing to check against/],
  ], (one) => ({ assertions: { mechanical: [one] } })));

Deno.test("predicates compare strictly, and say what they read", () =>
  check([
    ["total > 100 && total >= 120 && total <= 120 && total < 120.5 && total != -1"],
    ["status == 'paid' && (ok || nope) && !(total == 1) && ok"],
    ['status in ["created", 1, "paid"] && "a" in tags && !("b" in tags) && at.city == "Oslo"'],
    ['price > "30" && price < 300 && status > "Paid" && total == "{{n}}"'],
    ["!ok && nope", /is false \(ok = true\)/],
    ['price == "221.780"', /is false \(price = "221.78"\)/],
    ["totl > 1", /unknown field "totl" \(did you mean "total"\?\)/],
    ["none == 1", /cannot compare type <nil>/],
    ['total == "120"', /cannot compare number 120 with string "120"/],
    ["tags == 1", /cannot compare list/],
    ["ok > false", /booleans have no order/],
    ["total", /expected true or false, got 120/],
    ["!total == 1", /expected true or false, got 120/],
    ["tags.0 == 1", /has no field "0"/],
    ["total = 1", /invalid predicate "total = 1"/],
    ["total + 1 > 2"],
  ], (expr) => ({ assertions: [predicate(expr)] })));

Deno.test("a refusal fails a step unless the step expects it", async () => {
  const refused = (status, rest) => ({ values: { status }, ...rest });
  const runs = await check([
    [refused(409), /step "get" returned status 409/],
    [refused(404, {
      expectFailure: { status: [400, 404] },
      assertions: [{ type: "fieldEquals", path: "error.code", value: "NOPE" }, predicate('error.code == "NOPE"')],
    })],
    [refused(422, { expectFailure: { status: ["4xx"] } })],
    [refused(404, { expectFailure: { status: ["not-found"] } })],
    [refused(500, { expectFailure: { status: ["5xx"] }, retry: { max: 3 } })],
    [refused(404, { assertions: [{ type: "status", expect: 404 }] })],
    [refused(500, { expectFailure: { status: ["4xx"] } }), /expected failure with status 4xx, but got 500/],
    [refused(200, { expectFailure: { status: [400] } }), /but got 200/],
    [
      refused(404, { expectFailure: { status: [404] }, assertions: [predicate('error.code == "X"')] }),
      /1 of 1 check failed/,
    ],
  ], (step) => step);
  assert.deepEqual(runs[1].steps[0].expectFailure, {
    expected: [400, 404],
    actual: 404,
    passed: true,
  });
  assert.equal(runs[1].steps[0].outputs, undefined);
  assert.equal(runs[0].outcome, "failed");
  assert.equal(runs[4].steps[0].retryCount, undefined);
});

Deno.test("a failed step shows what was expected, what came, the body and the plan's line", async () => {
  await using server = serve(answer);
  const plan = `
    execution:
      steps:
        - node: get
          assertions:
            - {type: fieldEquals, path: items.0.sku, value: A}
            - {type: status, expect: 200}
            - {type: fieldEquals, path: status, value: shipped}
        - {id: never, node: get}
      verification: [{node: get}]`;
  using project = new Project(server, { nodes: NODES, plans: { p: plan } });
  const { stdout, archive } = await project.runPlan(1, "p");
  assert.deepEqual(archive.steps[0].validation.results.map(({ passed }) => passed), [false, true, false]);
  for (
    const text of [
      "ASSERTIONS FAILED",
      "items.0.sku is absent",
      'expected "shipped", got "paid"',
      "plans/p.yaml:7:11",
      "7 |         - {type: fieldEquals, path: status",
      'response: 200 {"total":120',
      'FAILED: step "get": 2 of 3 checks failed',
    ]
  ) {
    assert.ok(stdout.includes(text), `${text} in\n${stdout}`);
  }
  assert.equal(server.requests.length, 1);
});

Deno.test("errorDetection fails a 200 whose body reports an error, with the status that it stands for", async () => {
  const errors = (type) => ({ any: { errors: [{ message: "no good", type }] } });
  const bodies = {
    clean: { any: { errors: [] } },
    validation: errors(" validation "),
    other: errors("ODD"),
    zero: { count: 0 },
    own: { state: "ERROR", ...errors("ODD") },
  };
  await using server = serve(({ path }) => bodies[path.slice(1)]);
  const get = { call: "GET /{{kind}}", inputs: { kind: "string" } };
  const step = (kind, rest) => [{ node: "get", values: { kind }, ...rest }];
  using project = new Project(server, {
    nodes: {
      get,
      own: {
        ...get,
        errorDetection: [{ path: "state", rule: "equals", value: "ERROR", status: 409 }, {
          path: "count",
          rule: "exists",
        }],
      },
    },
    graph: {
      errorDetection: [{
        path: "*.errors",
        rule: "non-empty",
        details: { message: "*.errors.0.message", category: "*.errors.0.type" },
      }],
      errorStatus: { status: 500, categories: { VALIDATION: 400 } },
    },
    plans: {
      clean: step("clean"),
      other: step("other"),
      expected: step("validation", {
        expectFailure: { status: ["4xx"] },
        assertions: [{ type: "status", expect: 400 }],
      }),
      own: step("own", { node: "own" }),
      replaced: step("other", { node: "own" }),
      zero: step("zero", { node: "own" }),
    },
  });
  const runs = await project.runAll();
  assertOutcomes(runs, {
    clean: "passed",
    other: /no good \(category ODD, status 500\)/,
    expected: "passed",
    own: /status 409/,
    replaced: "passed",
    zero: /count matched exists/,
  });
  assert.equal(runs.other.steps[0].errorClassification.category, "response_error");
  assert.equal(runs.expected.steps[0].expectFailure.actual, 400);
});

Deno.test("a knownIssue forgives a failure until its date, and never a dead server", async () => {
  await using server = serve(answer);
  const issue = (until) => ({ until, reason: "vendor defect" });
  const wrong = { node: "get", assertions: [{ type: "status", expect: 201 }] };
  const next = { id: "next", node: "get" };
  using project = new Project(server, {
    nodes: NODES,
    plans: {
      forgiven: [{ ...wrong, knownIssue: issue("2031-05-06") }, next],
      early: [{ node: "get", values: { status: 500 }, knownIssue: issue("2999-01-01") }, next],
      wholePlan: { knownIssue: issue("2999-01-01"), execution: { steps: [wrong, next] } },
      fixed: [{ node: "get", knownIssue: issue("2999-01-01") }],
    },
  });
  const lastDay = await project.runInstantly("forgiven", {}, new Date(2031, 4, 6, 23).getTime());
  const dayAfter = await project.runInstantly("forgiven", {}, new Date(2031, 4, 7).getTime());
  assert.equal(lastDay.result.outcome, "passed");
  assert.equal(lastDay.result.knownIssues, 1);
  assert.deepEqual(lastDay.steps.map(({ passed }) => passed), [false, true]);
  assert.match(dayAfter.result.error, /\(knownIssue expired 2031-05-06\)$/);
  const runs = await project.runAll();
  assert.equal(runs.early.result.endedEarly, true);
  assert.equal(runs.early.outcome, "passed");
  assert.equal(runs.early.steps.length, 1);
  assert.equal(runs.wholePlan.knownIssues.length, 1);
  assert.equal(runs.wholePlan.knownIssuesResolved, undefined);
  assert.equal(runs.fixed.knownIssuesResolved[0].stepId, "get");
  assert.match(
    (await project.expect(0, "run plan early --quiet")).stdout,
    /PASSED \(0\/2 steps\)\nNote: 1 failure forgiven by knownIssue/,
  );
  assert.match(
    (await project.expect(0, "validate")).stdout,
    /fixed, step get: until 2999-01-01 \(\d+ days left\): vendor defect/,
  );
  await server[Symbol.asyncDispose]();
  await project.expect(2, "run plan wholePlan");
});

Deno.test("a key that an assertion's type does not read is a warning, and one that it needs is an error", async () => {
  await using server = serve(answer);
  const checking = (...assertions) => [{ node: "get", assertions }];
  using project = new Project(server, {
    nodes: NODES,
    plans: {
      stray: checking({ type: "fieldExists", path: "ok", value: true }, {
        type: "fieldEquals",
        path: "ok",
        value: true,
      }),
      lacking: checking({ type: "fieldEquals", value: true }),
    },
  });
  const { stdout } = await project.expect(1, "validate");
  assert.deepEqual(stdout.match(/a \w+ assertion (?:does not read|needs) \w+/g), [
    "a fieldEquals assertion needs path",
    "a fieldExists assertion does not read value",
  ]);
});
