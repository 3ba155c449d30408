// aat dap, driven by the official test client.
import assert from "node:assert/strict";
import { readLaunch } from "../../lib/serve/dap/launch.ts";
import { Places } from "../../lib/serve/dap/places.ts";
import { DebugClient } from "npm:@vscode/debugadapter-testsupport@1.68.0";
import { frame, readMessages } from "../../lib/serve/framing.ts";
import { openShop } from "../sandbox/client.ts";
import { serveStreams } from "../suites/graph/stream_server.ts";
import { AAT, Folder, HANG, ROOT, serve, spawnAat } from "../support/mod.ts";
import { smallProject } from "./project.ts";
import { spawn } from "node:child_process";

async function attach() {
  const child = spawn(AAT[0], [...AAT.slice(1), "dap"], { env: { ...Deno.env.toObject(), NO_PROXY: "127.0.0.1" } });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const client = new DebugClient("", "", "aat");
  client.defaultTimeout = 60_000;
  client.connect(child.stdout, child.stdin);
  const next = (event) => new Promise((resolve) => client.once(event, ({ body }) => resolve(body)));
  const valuesOf = async (variablesReference) =>
    Object.fromEntries(
      (await client.variablesRequest({ variablesReference })).body.variables.map((one) => [one.name, one]),
    );
  const session = {
    client,
    exited,
    next,
    output: "",
    /** Does something that should stop the run, and says why and where it stopped. */
    async stopped(act) {
      const [{ reason }] = await Promise.all([next("stopped"), act()]);
      const { stackFrames } = (await client.stackTraceRequest({ threadId: 1 })).body;
      return [reason, ...stackFrames.map(({ name, source, line }) => `${name} ${source.name}:${line}`)].join(" | ");
    },
    go: (motion) => session.stopped(() => client.send(motion, { threadId: 1 })),
    start: () => session.stopped(() => client.configurationDoneRequest()),
    async breakAt(path, ...breakpoints) {
      const { body } = await client.setBreakpointsRequest({ source: { path }, breakpoints });
      return body.breakpoints.map(({ verified, line }) => verified && line);
    },
    watch: async (expression, frameId = 1) =>
      (await client.evaluateRequest({ expression, frameId, context: "hover" })).body.result,
    scopes: async () => (await client.scopesRequest({ frameId: 1 })).body.scopes,
    async variable(scope, ...path) {
      let found = (await session.scopes()).find(({ name }) => name === scope);
      for (const key of path) found = (await valuesOf(found.variablesReference))[key];
      return found.value;
    },
    finish: async () =>
      (await Promise.all([next("exited"), next("terminated"), client.continueRequest({ threadId: 1 })]))[0].exitCode,
    [Symbol.asyncDispose]: async () => void (child.stdin.end(), await exited),
  };
  client.on("output", ({ body }) => (session.output += body.output));
  await Promise.all([next("initialized"), client.initializeRequest()]);
  return session;
}

function lineOf(path, text, after = 0) {
  return Deno.readTextFileSync(path).split("\n").findIndex((line, index) => index >= after && line.includes(text)) + 1;
}

Deno.test("it steps into and out of an Arazzo sub-workflow in another file", async () => {
  await using shop = await openShop();
  await using debug = await attach();
  const spec = `${ROOT}/examples/arazzo/order.arazzo.yaml`;
  const cart = `${ROOT}/examples/arazzo/cart.arazzo.yaml`;
  const here = (text) => `order.arazzo.yaml:${lineOf(spec, text)}`;
  const there = (text) => `cart.arazzo.yaml:${lineOf(cart, text)}`;
  const servers = { "http://127.0.0.1:8765": shop.shopUrl, "http://127.0.0.1:8766": shop.paymentsUrl };
  await debug.client.launchRequest({ spec, inputs: { quantity: 2 }, servers, stopOnEntry: true, __sessionId: "x" });
  const outer = `buy ${here("stepId: sign-in")}`;
  assert.equal(await debug.start(), `entry | ${outer}`);
  assert.equal(await debug.go("stepIn"), `step | sign-in ${there("stepId: token")} | ${outer}`);
  assert.equal(await debug.go("next"), `step | sign-in ${there("$statusCode == 200")} | ${outer}`);
  assert.deepEqual((await debug.scopes()).map(({ name }) => name), [
    "Locals",
    "Request",
    "Response",
    "Inputs",
    "Steps",
  ]);
  assert.equal(await debug.variable("Locals", "checkpoint"), '"check"');
  assert.equal(await debug.variable("Request", "method"), '"POST"');
  assert.equal(await debug.variable("Response", "body", "token_type"), '"Bearer"');
  assert.equal(await debug.watch("$statusCode"), "200");
  assert.equal(await debug.watch("$inputs.quantity", 2), "2");
  assert.equal(await debug.watch("$.token_type"), '"Bearer"');
  await assert.rejects(debug.watch("$steps.nothing.outputs.x"));
  assert.equal(await debug.go("stepOut"), `step | buy ${here("stepId: browse")}`);
  assert.match(await debug.variable("Steps", "sign-in", "token"), /^"[\w.-]+"$/);

  const action = lineOf(spec, "name: carrier-busy");
  const output = lineOf(spec, "cartId: $response");
  const criterion = lineOf(spec, "condition: $response.body.status");
  const placed = await debug.breakAt(
    spec,
    { line: action + 1, hitCondition: "2" },
    { line: output - 1 },
    { line: criterion, condition: "$response.body.status == 'OK'" },
    { line: lineOf(spec, "stepId: pay"), condition: "$inputs.quantity == 9" },
    { line: lineOf(spec, "stepId: ship"), logMessage: "shipping {$steps.check-out.outputs.orderId}" },
    { line: 10_000 },
  );
  assert.deepEqual(placed.slice(0, 3), [action, output, criterion]);
  assert.equal(placed[5], false);
  for (const line of [criterion, output, action]) {
    assert.equal(await debug.go("continue"), `breakpoint | buy order.arazzo.yaml:${line}`);
  }
  assert.equal(await debug.finish(), 0);
  assert.match(debug.output, /shipping ord\w+\n.*PASSED.*"trackingNumber"/s);
});

Deno.test("next steps over a sub-workflow, and a breakpoint chooses the workflow", async () => {
  await using debug = await attach();
  const spec = `${ROOT}/examples/arazzo/cart.arazzo.yaml`;
  await using api = serve();
  const line = lineOf(spec, "stepId: sign-in");
  await debug.breakAt(spec, { line });
  await debug.client.launchRequest({ spec, dryRun: true, servers: { shop: api.url, tokens: api.url } });
  assert.equal(await debug.start(), `breakpoint | fill-cart cart.arazzo.yaml:${line}`);
  assert.match(await debug.go("next"), /^step \| fill-cart cart\.arazzo\.yaml:\d+$/);
  assert.equal(await debug.finish(), 0);
  assert.deepEqual(api.calls, []);
});

Deno.test("it steps through a plan, and stops on a failure before cleanup", async () => {
  await using api = serve(() => ({ id: "t1", size: 4 }));
  using project = smallProject(api.url);
  await using debug = await attach();
  const plan = project.at("plans/wait.yaml");
  await assert.rejects(debug.client.launchRequest({}), /needs either "plan" or "spec"/);
  await assert.rejects(debug.client.launchRequest({ plan, dryRun: true }), /is for Arazzo/);
  await debug.client.launchRequest({ plan });
  await debug.client.setExceptionBreakpointsRequest({ filters: ["failed"] });
  assert.deepEqual(await debug.breakAt(plan, { line: 5 }, { line: 9, condition: "size > 3" }), [4, 8]);
  assert.deepEqual(await debug.breakAt(project.at("graph.yaml"), { line: 1 }), [false]);
  assert.equal(await debug.start(), "breakpoint | wait: slow wait.yaml:4");
  assert.deepEqual(api.calls, ["POST /things"]);
  assert.equal(await debug.watch("make.id"), '"t1"');
  assert.equal(await debug.go("next"), "step | wait: slow wait.yaml:7");
  assert.equal(await debug.go("continue"), "breakpoint | wait: slow wait.yaml:8");
  assert.equal(await debug.variable("Inputs", "id"), '"t1"');
  assert.equal(await debug.watch("response.status"), "200");
  assert.equal(await debug.go("continue"), "exception | wait: slow wait.yaml:8");
  assert.equal(api.calls.length, 2);
  assert.equal(await debug.finish(), 1);
  assert.equal(api.calls[2], "DELETE /things/t1");
  assert.match(debug.output, /from lua\n.*FAILED.*Archive: /s);
});

Deno.test("a recipe stops in the workflow files that it is composed of", async () => {
  await using shop = await openShop();
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  await using debug = await attach();
  const addon = project.at("workflows/addons/coupon.yaml");
  const [line] = await debug.breakAt(addon, { line: lineOf(addon, "applyCoupon") });
  await debug.client.launchRequest({
    plan: project.at("plans/recipes/gift.yaml"),
    vars: { shopUrl: shop.shopUrl, paymentsUrl: shop.paymentsUrl },
  });
  assert.match(await debug.start(), new RegExp(`^breakpoint \\| recipes/gift: \\w+ coupon.yaml:${line}$`));
  assert.equal(await debug.watch("add.subtotal"), "6400");
  await debug.client.disconnectRequest({});
  assert.deepEqual(Object.values(await shop.admin("state")).flat(), []);
});

Deno.test("pause works during a slow request, and disconnecting cleans up", async () => {
  await using api = serve(({ path }) => (path.startsWith("/slow") ? HANG : { id: "t1" }));
  using project = smallProject(api.url);
  await using debug = await attach();
  await debug.client.launchRequest({ plan: project.at("plans/wait.yaml") });
  await debug.client.configurationDoneRequest();
  await api.received(2);
  await assert.rejects(debug.client.stackTraceRequest({ threadId: 1 }), /not stopped/);
  assert.equal(await debug.go("pause"), "pause | wait: slow wait.yaml:4");
  assert.equal(await debug.variable("Request", "url"), `"${api.url}/slow/t1"`);
  await debug.client.disconnectRequest({});
  assert.deepEqual(api.calls, ["POST /things", "GET /slow/t1", "DELETE /things/t1"]);
  assert.equal(await debug.exited, 0);
});

Deno.test("bad messages get error responses, and the adapter lives on", async () => {
  const child = spawnAat("dap", { stdin: "piped" });
  const request = (command, args) => frame({ seq: 1, type: "request", command, arguments: args }, "header");
  const sent = [
    "Content-Length: 3\r\n\r\n{{{",
    frame([], "header"),
    request("attach"),
    request("constructor"),
    request("variables", { variablesReference: "x" }),
    request("setBreakpoints", {}),
    request("next"),
    request("threads"),
  ];
  await new Blob(sent).stream().pipeTo(child.stdin);
  const answers = (await Array.fromAsync(readMessages(child.stdout.getReader()))).map(({ text }) => JSON.parse(text));
  assert.deepEqual(
    answers.filter(({ type }) => type === "response").map(({ success, message }) => success || message),
    [
      "the message is not JSON",
      "the message is not a request",
      'unsupported request "attach"',
      'unsupported request "constructor"',
      "variablesReference must be a whole number of 0 or more, not quoted text",
      'the request is missing the required key "source"',
      "the run is not stopped",
      true,
    ],
  );
  assert.equal(await new Response(child.stderr).text(), "");
  assert.equal((await child.status).code, 0);
});

Deno.test("a launch refuses a misspelt key, and one for the other kind of file", () => {
  assert.equal(readLaunch({ type: "aat", name: "x", request: "launch", __sessionId: "1", plan: "p" }).plan, "p");
  assert.throws(() => readLaunch({ spec: "w.yaml", dryrun: true }), /did you mean "dryRun"/);
  assert.throws(() => readLaunch({ spec: "w.yaml", env: "staging" }), /"env" is for plans/);
  assert.throws(() => readLaunch({ plan: "p", servers: { api: "http://localhost" } }), /"servers" is for Arazzo/);
});

Deno.test("a client may name files by URI", () => {
  const places = new Places({ pathFormat: "uri" });
  assert.equal(places.ourPath("file:///my%20plans/a.yaml"), "/my plans/a.yaml");
  const span = { source: { path: "/my plans/a#1.yaml", text: "a" }, start: 0, end: 1 };
  assert.equal(places.of(span).source.path, "file:///my%20plans/a%231.yaml");
});

Deno.test("it shows the messages that a receive step has read", async () => {
  using server = serveStreams();
  const steps = `  - id: feed\n    connect: ${server.url}/events\n  - via: feed\n    receive: { count: 2 }\n`;
  using folder = new Folder({ "feed.yaml": `steps:\n${steps}    check: message.data.hello\n` });
  await using debug = await attach();
  const plan = folder.at("feed.yaml");
  await debug.client.launchRequest({ plan });
  assert.deepEqual(await debug.breakAt(plan, { line: 6 }), [6]);
  assert.equal(await debug.start(), "breakpoint | feed: step2 feed.yaml:6");
  assert.equal(await debug.watch("message.data.hello"), "true");
  assert.equal(await debug.variable("Messages", "0", "text"), '"ping"');
  assert.equal(await debug.finish(), 0);
});
