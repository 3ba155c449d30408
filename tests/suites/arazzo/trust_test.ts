// No run is green, and no request is sent, with something missing or misspelt.
import assert from "node:assert/strict";
import { reply } from "../../support/mod.ts";
import { execute, problemsOf, step, when } from "./project.ts";

const STRING = { type: "string" };
const NAMED = { required: ["name"], properties: { name: STRING, note: STRING } };
const paths = {
  "/a": { get: { operationId: "a" } },
  "/things": {
    delete: {
      operationId: "drop",
      parameters: [{ name: "owner", in: "query", required: true }, { name: "tag", in: "query" }],
    },
    post: {
      operationId: "add",
      requestBody: { required: true, content: { "application/json": { schema: { properties: { thing: NAMED } } } } },
    },
  },
};
const ABSENT = "$steps.a.outputs.name";
const query = (name, value) => ({ name, in: "query", value });

/** Runs `second` after a step whose output `name` has no value. */
function after(second, workflow = {}, inputs = {}) {
  const steps = [step("a", { outputs: { name: "$response.body#/name" } }), second];
  return execute({ main: { steps, ...workflow } }, { paths, inputs });
}

Deno.test("a request is not sent without a required part, or with a gap in its text", async () => {
  const owner = query("owner", "ann");
  const selector = { context: "$inputs.list", selector: "$[9]", type: "jsonpath" };
  const cases = [
    [step("drop", { parameters: [query("owner", ABSENT)] }), /"owner" has no value: \$steps.a.outputs.name/],
    [step("drop", { parameters: [query("owner", `{${ABSENT}}`)] }), /"owner" has no value/],
    [step("drop", { parameters: [query("owner", selector)] }), /"owner" has no value: the selector/],
    [step("drop", { parameters: [query("ownr", "ann")] }), /requires the query parameter "owner"/],
    [step("drop", { parameters: [owner, query("tag", `of-{${ABSENT}}`)] }), /outputs.name has no value/],
    [step("drop", { parameters: [owner, query("tag", [ABSENT])] }), /a list cannot leave it out/],
    [step("drop", { parameters: [owner, query("tag", "$inputs.lst")] }), /neither given nor declared \(did you mean/],
    [step("drop", { parameters: [owner, { name: "Authorization", in: "header", value: ABSENT }] }), /"Authorization"/],
    [step("add"), /requires a requestBody/],
    [step("add", { requestBody: { payload: ABSENT } }), /the payload has no value/],
    [step("add", { requestBody: { payload: { thing: { name: ABSENT } } } }), /required property "thing.name"/],
    [step("add", { requestBody: { payload: `{"a": {${ABSENT}}}` } }), /outputs.name has no value/],
    [
      step("add", { requestBody: { payload: { a: 0 }, replacements: [{ target: "/a", value: ABSENT }] } }),
      /replacement/,
    ],
  ];
  for (const [second, message] of cases) {
    const { error, code, calls } = await after(second, { inputs: { properties: { list: {} } } }, { list: [] });
    assert.match(error, message);
    assert.equal(code, "RUNTIME_UNRESOLVED_REQUEST_VALUE", error);
    assert.deepEqual(calls, ["GET /a"], error);
  }
});

Deno.test("an optional part is left out: quietly for an optional input, and otherwise with a warning", async () => {
  const dropping = (tag) => step("drop", { parameters: [query("owner", "ann"), query("tag", tag)] });
  const quiet = await after(dropping("$inputs.tag"), { inputs: { properties: { tag: STRING } } });
  assert.equal(quiet.calls[1], "DELETE /things?owner=ann");
  assert.equal(quiet.records[1].warnings, undefined);
  const warned = await after(dropping(ABSENT));
  assert.equal(warned.calls[1], "DELETE /things?owner=ann");
  assert.match(warned.records[1].warnings[0], /"tag" is left out/);
});

Deno.test("a workflow's header that embeds the login's token is left out until the login has run", async () => {
  const parameters = [{ name: "Authorization", in: "header", value: "Bearer {$steps.a.outputs.id}" }];
  const steps = [step("a", { outputs: { id: "$response.body#/id" } }), step("b")];
  const { requests } = await execute({ main: { parameters, steps } }, { handler: () => ({ id: "t" }) });
  assert.deepEqual(requests.map(({ headers }) => headers.get("authorization")), [null, "Bearer t"]);
  assert.deepEqual((await execute({ main: { parameters, steps } })).calls, ["GET /a"]);
});

Deno.test("a step that expects a refusal may leave out what is required", async () => {
  const { calls } = await after(step("drop", { successCriteria: when("$statusCode == 400") }));
  assert.equal(calls[1], "DELETE /things");
});

Deno.test("a required input that is missing, or one that is misspelt, stops the run", async () => {
  const inputs = { required: ["zone"], properties: { zone: STRING, amount: { default: 1 } } };
  for (const given of [{}, { zone: "north", amont: 2 }]) {
    const { code, calls } = await execute({ main: { inputs, steps: [step("a")] } }, { inputs: given });
    assert.equal(code, "RUNTIME_INPUT_VALIDATION");
    assert.deepEqual(calls, []);
  }
});

Deno.test("with no criteria a step fails from 400 up, and its failure actions apply", async () => {
  const onFailure = [{ name: "again", type: "retry" }];
  const run = (...statuses) => {
    const main = [{ stepId: "a", operationId: "a", onFailure }];
    return execute({ main }, { handler: (_, count) => reply(statuses[count - 1], {}) });
  };
  assert.equal((await run(399)).outcome, "passed");
  assert.equal((await run(503, 200)).outcome, "passed");
  assert.match((await run(400, 400)).error, /status=400.*no successCriteria/);
});

Deno.test("what cannot be evaluated fails: a pattern with a gap, an output, a success action", async () => {
  const criteria = when("$response.body#/a == $response.body#/b");
  const cases = [
    [{ successCriteria: [{ context: "$url", type: "regex", condition: "^{$inputs.absent}" }] }, /has no value/],
    [{ outputs: { id: { context: "$response.body", selector: "/a", type: "xpath" } } }, /"id" cannot be read/],
    [{ onSuccess: [{ name: "done", type: "end", criteria }] }, /cannot be judged: .* both absent/],
  ];
  for (const [more, message] of cases) assert.match((await execute({ main: [step("a", more)] })).error, message);
});

Deno.test("a key or an expression that would be passed over is an error, and prose only a warning", async () => {
  const refused = [
    { successCritera: when("false") },
    { assertions: [] },
    { successCriteria: [{ condition: "true", contxt: "$url" }] },
    { requestBody: { paylod: {} } },
    { onFailure: [{ name: "a", type: "retry", retryLimt: 2 }] },
    { "x-securty": [] },
    { "x-assert": {} },
    { parameters: [query("q", "$input.id")] },
    { parameters: [query("q", "Bearer {$step.a.outputs.id}")] },
    { parameters: [query("q", "$response.bdy")] },
  ];
  for (const more of refused) {
    const problems = await problemsOf({ main: [step("a", more)] });
    assert.deepEqual(problems.map(({ severity }) => severity), ["error"], JSON.stringify(more));
  }
  const problems = await problemsOf({ main: [step("a", { "summary": "prose", "x-owner": "team" })] });
  assert.deepEqual(problems.map(({ severity }) => severity), ["warning"]);
});

Deno.test("a token is hidden in the step that fetches it, through outputs and inputs of other workflows", async () => {
  const lease = "l-77c0ffee1234";
  const { records } = await execute({
    main: [
      { stepId: "in", workflowId: "login" },
      { stepId: "use", workflowId: "use", parameters: [{ name: "held", value: "$steps.in.outputs.got" }] },
    ],
    login: {
      steps: [step("a", { outputs: { lease: "$response.body#/lease" } })],
      outputs: { got: "$steps.a.outputs.lease" },
    },
    use: [step("b", { parameters: [{ name: "Authorization", in: "header", value: "Bearer {$inputs.held}" }] })],
  }, { handler: () => ({ lease }) });
  assert.equal(records.length, 4);
  assert.doesNotMatch(JSON.stringify(records), new RegExp(lease));
});
