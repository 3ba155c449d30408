import assert from "node:assert/strict";
import { traceOf } from "../../../lib/suites/arazzo/mod.ts";
import { HANG, reply } from "../../support/mod.ts";
import { document, execute, step, when } from "./project.ts";

const failing = (path, times = Infinity, headers = {}) => (request) =>
  request.path === path && times-- > 0 ? reply(503, {}, headers) : { id: request.path };
const order = ({ calls }) => calls.map((call) => call.slice(5)).join(" ");
const action = (type, more = {}) => ({ name: type, type, ...more });

Deno.test("the first action whose criteria hold is taken", async () => {
  const onSuccess = [action("end", { criteria: when("$statusCode == 201") }), action("goto", { stepId: "c" })];
  assert.equal(order(await execute({ main: [step("a", { onSuccess }), step("b"), step("c")] })), "a c");
  const ended = await execute({ main: [step("a", { onSuccess: [action("end")] }), step("b")] });
  assert.equal(order(ended), "a");
  assert.equal(ended.outcome, "passed");
});

Deno.test("a failure stops the workflow unless a goto handles it", async () => {
  const run = (onFailure) =>
    execute({ main: [step("a", { onFailure }), step("b"), step("c")] }, { handler: failing("/a") });
  const plain = await run([]);
  const ended = await run([action("end")]);
  const handled = await run([action("goto", { stepId: "c" })]);
  assert.match(plain.error, /^step a: success criteria not met \(status=503, body=\{\}\)/);
  assert.match(ended.error, /^step a: workflow ended by onFailure action/);
  assert.equal(plain.code, "RUNTIME_SUCCESS_CRITERIA_FAILED");
  assert.equal(ended.code, "RUNTIME_SUCCESS_CRITERIA_FAILED");
  assert.equal(order(plain), "a");
  assert.equal(order(handled), "a c");
  assert.equal(handled.outcome, "passed");
});

Deno.test("retries wait, count, obey Retry-After and fall through when used up", async () => {
  const run = (onFailure, handler) => execute({ main: [step("a", { onFailure }), step("b")] }, { handler });
  const passed = await run([action("retry", { retryLimit: 3, retryAfter: 0.5 })], failing("/a", 2));
  assert.equal(order(passed), "a a a b");
  assert.equal(passed.waited, 1000);
  assert.equal(passed.records[0].attempts.length, 2);
  assert.ok(passed.records[0].passed);
  const spent = await run([action("retry")], failing("/a", 9, { "Retry-After": "7" }));
  assert.equal(order(spent), "a a");
  assert.equal(spent.waited, 7000);
  assert.equal(spent.code, "RUNTIME_RETRY_LIMIT_EXCEEDED");
  assert.equal(order(await run([action("retry"), action("goto", { stepId: "b" })], failing("/a"))), "a a b");
  const dated = await run(
    [action("retry")],
    failing("/a", 1, { "Date": new Date(0).toUTCString(), "Retry-After": new Date(9000).toUTCString() }),
  );
  assert.equal(dated.waited, 9000);
  const late = await run([action("retry", { retryAfter: 600 })], failing("/a"));
  assert.equal(late.code, "RUNTIME_EXECUTION_TIMEOUT");
  assert.equal(late.waited, 0);
});

Deno.test("a retry runs the step or workflow that it names first", async () => {
  const run = (target, handler) =>
    execute({ main: [step("a", { onFailure: [action("retry", target)] }), step("b")], other: [step("c")] }, {
      handler,
    });
  assert.equal(order(await run({ stepId: "b" }, failing("/a", 1))), "a b a b");
  assert.equal(order(await run({ workflowId: "other" }, failing("/a", 1))), "a c a b");
  assert.equal((await run({ workflowId: "other" }, () => reply(500))).code, "RUNTIME_RETRY_REFERENCE_FAILED");
});

Deno.test("a step's actions override the workflow's by name, and leave the others", async () => {
  const failureActions = [action("retry", { retryLimit: 5 }), action("goto", { stepId: "c" })];
  const steps = [step("a", { onFailure: [action("retry")] }), step("b"), step("c")];
  assert.equal(order(await execute({ main: { failureActions, steps } }, { handler: failing("/a") })), "a a c");
});

const child = {
  inputs: { type: "object", properties: { id: { type: "string", default: "usual" } } },
  steps: [
    step("read", {
      parameters: [{ name: "id", in: "path", value: "$inputs.id" }],
      outputs: { id: "$response.body#/id" },
    }),
  ],
  outputs: { id: "$steps.read.outputs.id" },
};

Deno.test("workflows call, depend on and go to workflows, here or in another document", async () => {
  const sourceDescriptions = [{ name: "api", url: "api.yaml" }, { name: "lib", url: "lib.yaml", type: "arazzo" }];
  const id = (value) => [{ name: "id", value }];
  const main = {
    dependsOn: ["child"],
    steps: [
      step("one", { workflowId: "child", parameters: id("$inputs.absent") }),
      step("two", {
        workflowId: "$sourceDescriptions.lib.child",
        parameters: id("far"),
        outputs: { got: "$outputs.id" },
      }),
    ],
    outputs: { one: "$steps.one.outputs.id", two: "$steps.two.outputs.got", last: "$workflows.child.outputs.id" },
  };
  const layout = { top: { sourceDescriptions }, files: { "lib.yaml": document({ child }) }, handler: failing() };
  const { outputs, records } = await execute({ main, child }, layout);
  assert.deepEqual(outputs, { one: "/items/usual", two: "/items/far", last: "/items/usual" });
  assert.deepEqual(records.map(({ stepId }) => stepId), ["child/read", "one/read", "one", "two/read", "two"]);
  const onSuccess = [action("goto", { workflowId: "child", parameters: id("$statusCode") })];
  const gone = await execute({ main: [step("a", { onSuccess }), step("b")], child }, layout);
  assert.equal(order(gone), "a items/200");
  assert.deepEqual(gone.outputs, { id: "/items/200" });
  const down = { ...layout, handler: () => reply(500) };
  assert.equal((await execute({ main, child }, down)).code, "RUNTIME_WORKFLOW_DEPENDENCY_UNSATISFIED");
  assert.equal((await execute({ main: main.steps, child }, down)).code, "RUNTIME_SUB_WORKFLOW_FAILED");
});

const reads = (id) => ({ parameters: [{ name: "q", in: "header", value: `$steps.${id}.outputs.id` }] });
const gives = { outputs: { id: "$response.body#/id" } };

Deno.test("dependsOn orders steps, and --step runs only what a step needs", async () => {
  assert.equal(order(await execute({ main: [step("a", { dependsOn: ["c"] }), step("b"), step("c")] })), "c a b");
  const main = [step("a", gives), step("b"), step("c", reads("a"))];
  assert.equal(order(await execute({ main }, { options: { step: "c" } })), "a c");
  assert.equal((await execute({ main }, { options: { step: "c", noDeps: true } })).code, "STEP_MISSING_DEPENDENCY");
  assert.equal((await execute({ main }, { options: { step: "z" } })).code, "RUNTIME_STEP_NOT_FOUND");
});

Deno.test("in parallel a step waits only for its own dependencies, and the trace keeps step order", async () => {
  // The first step is answered only once the third, which needs the second, has arrived.
  const third = Promise.withResolvers();
  async function handler({ path }) {
    if (path === "/c") third.resolve();
    if (path === "/a") await third.promise;
    return { id: 1 };
  }
  const { ran, outcome } = await execute({ main: [step("a"), step("b", gives), step("c", reads("b"))] }, {
    handler,
    options: { parallel: true },
  });
  assert.equal(outcome, "passed");
  assert.deepEqual(traceOf(ran, "", {}).steps.map(({ stepId }) => stepId), ["a", "b", "c"]);
  const stopped = await execute({ main: [step("a", gives), step("b", reads("a"))] }, {
    handler: failing("/a"),
    options: { parallel: true },
  });
  assert.equal(order(stopped), "a");
  assert.equal(stopped.outcome, "failed");
  const jumping = await execute({ main: [step("a", { onSuccess: [action("end")] }), step("b")] }, {
    options: { parallel: true },
  });
  assert.match(traceOf(jumping.ran, "", {}).run.sequentialFallbacks[0].message, /runs sequentially because step "a"/);
});

Deno.test("timeouts, recursion, large responses and redirects end with their codes", async () => {
  const one = { main: [step("a")] };
  const cases = [
    [{ main: [step("a", { timeout: 20 })] }, { handler: () => HANG }, "RUNTIME_EXECUTION_TIMEOUT"],
    [one, { handler: () => HANG, options: { executionTimeoutMs: 20 } }, "RUNTIME_EXECUTION_TIMEOUT"],
    [one, { handler: () => HANG, options: { transport: { timeoutMs: 20 } } }, "RUNTIME_HTTP_REQUEST"],
    [
      one,
      { handler: () => reply(200, "x".repeat(99)), options: { transport: { maxBodyBytes: 9 } } },
      "RUNTIME_RESPONSE_TOO_LARGE",
    ],
    [one, { handler: () => reply(302, "", { location: "/a" }) }, "RUNTIME_REDIRECT_LIMIT_EXCEEDED"],
    [{ main: [step("again", { workflowId: "main" })] }, {}, "RUNTIME_MAX_CALL_DEPTH_EXCEEDED"],
    [{ main: [step("a", { action: "send" })] }, {}, "RUNTIME_UNSUPPORTED_ASYNCAPI_TRANSPORT"],
    [{ main: [step("a"), step("nothing")] }, {}, "RUNTIME_OPERATION_ID_NOT_FOUND"],
    [{ main: [step("a", gives)] }, { options: { expressionDiagnostics: "error" } }, "RUNTIME_EXPRESSION_DIAGNOSTICS"],
  ];
  for (const [workflows, settings, code] of cases) assert.equal((await execute(workflows, settings)).code, code);
});

Deno.test("a step that times out can be retried, and one that expects a redirect sees it", async () => {
  const slow = { handler: (_, count) => count === 1 ? HANG : {} };
  assert.equal(
    (await execute({ main: [step("a", { timeout: 500, onFailure: [action("retry")] })] }, slow)).outcome,
    "passed",
  );
  const moved = { handler: () => reply(302, "", { location: "/b" }) };
  assert.equal(
    (await execute({ main: [step("a", { successCriteria: when("$statusCode == 302") })] }, moved)).outcome,
    "passed",
  );
});

Deno.test("inputs are checked against their whole schema, fatally only when strict", async () => {
  const top = {
    components: { inputs: { main: { required: ["n"], properties: { n: { type: "integer", minimum: 3 } } } } },
  };
  const run = (options) =>
    execute({ main: { inputs: { $ref: "#/components/inputs/main" }, steps: [step("a")] } }, {
      top,
      inputs: { n: 1, m: 1 },
      options,
    });
  const lenient = await run();
  const strict = await run({ strictInputs: true });
  assert.match([...lenient.ran.execution.warnings].join(), /\/n: .*minimum 3.*"m" is not declared/);
  assert.equal(lenient.outcome, "passed");
  assert.equal(strict.code, "RUNTIME_INPUT_VALIDATION");
  assert.deepEqual(strict.calls, []);
});

Deno.test("--oas-validate fails a response that breaks its schema", async () => {
  const content = { "application/json": { schema: { properties: { id: { type: "integer" } } } } };
  const paths = { "/a": { get: { operationId: "a", responses: { 200: { content } } } } };
  const { code, error } = await execute({ main: [step("a")] }, {
    paths,
    handler: failing(),
    options: { oasValidate: true },
  });
  assert.equal(code, "RUNTIME_CONTRACT_VIOLATION");
  assert.match(error, /response \/id: "\/a" is not of type integer/);
});

Deno.test("a pattern that cannot be read is reported, for an input and for a parameter", async () => {
  const schema = { pattern: "(a" };
  const paths = { "/a": { get: { operationId: "a", parameters: [{ name: "q", in: "query", schema }] } } };
  const steps = [step("a", { parameters: [{ name: "q", in: "query", value: "$inputs.q" }] })];
  const { ran, records, outcome } = await execute({ main: { inputs: { properties: { q: schema } }, steps } }, {
    paths,
    inputs: { q: "x" },
    options: { oasValidate: true },
  });
  assert.match([...ran.execution.warnings].join(), /"pattern" cannot be read/);
  assert.match(records[0].oasValidation.request.skipReason, /"pattern" cannot be read/);
  assert.equal(outcome, "failed");
});

Deno.test("a rate spaces requests, and loopback has none unless it is asked for", async () => {
  const main = [step("a"), step("b"), step("c")];
  assert.equal((await execute({ main })).waited, 0);
  assert.equal((await execute({ main }, { options: { rate: 4 } })).waited, 500);
});

Deno.test("a debugger is offered each step, criterion, action and output, with the call stack", async () => {
  const points = [];
  const pause = ({ kind, stack }) => {
    const frame = stack.at(-1);
    points.push(
      [
        stack.map(({ name }) => name).join(">"),
        kind,
        frame.evaluate("$statusCode"),
        frame.holds("$inputs.id == 'usual'"),
      ].join(" "),
    );
  };
  const main = [step("call", { workflowId: "child", successCriteria: undefined, onSuccess: [action("end")] })];
  await execute({ main, child }, { run: { debugger: { pause } } });
  assert.deepEqual(points, [
    "main step  false",
    "main>child step  true",
    "main>child check 200 true",
    "main>child output 200 true",
    "main>child output 200 true",
    "main action 200 false",
  ]);
});
