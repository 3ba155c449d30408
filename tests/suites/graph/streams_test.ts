// connect, send and receive.
import assert from "node:assert/strict";
import { dirname } from "../../../lib/core/path.ts";
import { LAB_PROTO, serveLab } from "../../contract/grpc_server.ts";
import { deadUrl, resultOf, spawnAat } from "../../support/mod.ts";
import { assertOutcomes, Project } from "./project.ts";
import { Plans } from "./standalone.ts";
import { serveStreams } from "./stream_server.ts";

const open = (connect, rest) => ({ id: "s", connect, ...rest });
const receive = (how, check, rest) => ({ via: "s", receive: how, check, ...rest });
const send = (message, rest) => ({ via: "s", send: message, ...rest });
const bearer = (value) => ({ type: "bearer", credentials: { token: { source: "literal", value } } });
const UPGRADE = { method: "GET", headers: { Upgrade: "websocket" } };

/** Every run of the last batch must end offline as it ended live, and send what it sent then. */
async function assertReplays(project, runs) {
  const batch = dirname(dirname(Object.values(runs)[0].archive_path));
  const { json, output } = await project.aat(["run", "replay", batch, "--json"]);
  assert.equal(json.runs.length, Object.keys(runs).length, output);
  for (const { plan, outcome, error } of json.runs) {
    assert.equal(outcome, runs[plan].outcome, `${plan}: ${error}`);
    assert.equal(error, runs[plan].error, plan);
  }
}

Deno.test("events, lines and WebSockets are steps, which replay with the server stopped", async () => {
  using server = serveStreams();
  const chat = `${server.wsUrl}/chat`;
  const json = { "application/json": { schema: { type: "object" } } };
  const described = (status) => ({ get: { responses: { [status]: { description: "it", content: json } } } });
  using project = new Project(server, {
    nodes: { feed: { call: "GET /events", outputs: { unused: "string" } } },
    graph: { oas: "api.json" },
    env: { auth: bearer("token-of-alice"), identities: { bob: bearer("token-of-bobby") }, settings: { cookies: true } },
    files: {
      "api.json": JSON.stringify({
        openapi: "3.0.3",
        info: { title: "t", version: "1" },
        paths: { "/lines": described(200), "/flood/odd": described(201), "/mistyped": described(200) },
      }),
      "inner.yaml": { steps: [open(`${chat}?inner`), receive(true)] },
    },
    plans: {
      events: [
        open("GET /events", { check: "headers['content-type'] == 'text/event-stream'", cleanup: "DELETE /feed" }),
        { request: "POST /orders" },
        receive({ until: "message.data.kind == 'order'" }, [
          "message.type == 'order' && message.id == '7'",
          "size(messages) == 3 && !has(messages[0].data)",
        ], { id: "message", save: { total: "message.data.total" } }),
        { request: "GET /totals/{{message.total}}" },
      ],
      node: [open(true, { node: "feed" }), receive(true, "message.text == 'ping'")],
      lines: [
        open("/lines"),
        receive({}, "message.data.n == 9007199254740993"),
        receive({ end: true }, "messages.map(m, m.data.n) == [2, 3]"),
      ],
      socket: [
        { request: "GET /visit" },
        open(`${chat}?socket`, { check: "status == 101", cleanup: "DELETE /room" }),
        receive(true, "message.data == {'user': 'alice', 'visit': 'visitor'}"),
        send({ n: "{{item}}", password: "open-sesame-{{item}}" }, { each: [1, 2] }),
        receive({ until: "message.data.password == 'open-sesame-2'" }, "message.data.n == 2"),
        send("{{random 32}}".repeat(2100)),
        send("bytes"),
        receive({ count: 2 }, ["size(messages[0].text) == 67200", "message.base64 == '/wA='"]),
      ],
      identity: [
        open({ ...UPGRADE, path: "/moved" }, { as: "bob" }),
        { via: "s", close: true },
        receive({ end: true }, ["message.data.user == 'bobby'", "closed.code == 1000"]),
      ],
      used: [{ use: "../inner.yaml" }, { request: "GET /after" }],
      retried: [open("/busy", { retry: { max: 1 } }), receive(true)],
      refusalNamed: [open(`${server.wsUrl}/private`, { check: ["status == 401", "body.error == 'who are you'"] })],
      kickNamed: [open(chat), send("kick"), receive({ end: true }, "closed.code == 4001 && closed.reason == 'kicked'")],
      skipped: [{ request: "GET /visit" }, open("/events", { when: "false" }), receive(true)],
      queued: [open("/flood"), { wait: "100ms" }, receive({ count: 400 }), receive({ count: 400 })],
      refused: [open("/private")],
      noStream: [open("/private", { check: "status == 401" }), receive(true)],
      page: [open("/page", { check: "status == 200" })],
      noBody: [open("/events", { check: "!text.contains('error')" })],
      undocumented: [open("/flood/odd", { check: "status == 204" })],
      mistyped: [open("/mistyped")],
      dead: [open(deadUrl().replace("http", "ws"))],
      kicked: [open(chat), send("kick"), receive({ end: true }, "closed.code != 1000")],
      sentLate: [open(chat), send("kick"), receive({ end: true }, "closed.code == 4001"), send("hello")],
      late: [open("/events"), receive({ until: "message.data.kind == 'never'", timeout: "200ms" })],
      early: [open("/lines"), receive({ count: 4 })],
      unmet: [open("/lines"), receive({ until: "message.data.n == 3", count: 2 })],
      broken: [open("/broken"), receive({ end: true })],
      endless: [open("/flood"), receive({ end: true })],
    },
  });
  const env = { AAT_LIMIT_STREAM_MESSAGES: "500" };
  const runs = await project.runAll("--report har=all.har --report junit=all.xml", { env });
  const passing = "events node lines socket identity used retried refusalNamed kickNamed skipped queued".split(" ");
  assertOutcomes(runs, {
    ...Object.fromEntries(passing.map((name) => [name, "passed"])),
    refused: /returned status 401/,
    noStream: /step "s" was refused, so it has no stream/,
    page: /opened no stream: the answer has status 200 and is text\/html/,
    noBody: /the response is an open stream/,
    undocumented: /status 204 is not documented/,
    mistyped: /the content type text\/event-stream is not one that the spec declares/,
    dead: /connection refused/,
    kicked: /the stream ended with 4001 \(kicked\)/,
    sentLate: /nothing can be sent, since the stream ended with 4001/,
    late: /timed out after 200ms waiting for message.data.kind == 'never'; got 2 messages/,
    early: /waiting for 4 messages when the stream ended; got 3 messages/,
    unmet: /got 2 messages, and none met/,
    broken: /cut its response short; got 1 message/,
    endless: /AAT_LIMIT_STREAM_MESSAGES/,
  });
  const isBefore = (first, second) => server.log.slice(0, server.log.indexOf(second)).includes(first);
  assert.ok(server.log.includes("GET /totals/12"));
  assert.ok(server.log.includes("DELETE /feed"));
  assert.ok(isBefore("closed /chat?socket 1000", "DELETE /room"), server.log.join("\n"));
  assert.ok(isBefore("closed /chat?inner 1000", "GET /after"), server.log.join("\n"));
  assert.equal(runs.lines.steps[0].oasValidation.operationId, "GET /lines");
  assert.deepEqual(runs.late.steps[1].messages.map(({ text }) => text), ["ping", '{"hello": true}']);
  for (const written of [project.read(runs.socket.archive_path), project.read("all.har")]) {
    assert.match(written, /\\"password\\":\\"\[REDACTED\]\\"/);
    assert.doesNotMatch(written, /open-sesame-\d|token-of-alice/);
  }
  assert.match(project.read("all.xml"), /received: ping/);

  server[Symbol.dispose]();
  const shown = await project.expect(0, `run show ${runs.events.archive_path} --step message --messages --path 2.data`);
  assert.deepEqual(shown.json, { kind: "order", total: 12 });
  delete runs.endless.error;
  project.write({ "plans/endless.yaml": { steps: [open("/flood"), receive({ count: 500 })] } });
  await assertReplays(project, { ...runs, endless: { outcome: "passed" } });
  project.write({ "plans/kickNamed.yaml": project.read("plans/kickNamed.yaml").replace(/kick\b/, "stay") });
  const changed = await project.expect(1, `run replay ${runs.kickNamed.archive_path}`);
  assert.match(changed.output, /- ?kick\s+\+ ?stay/);
});

Deno.test("gRPC streams go either way, and only the server's status counts as one", async () => {
  using lab = await serveLab();
  const call = (method, message, rest) => open({ rpc: `lab.v1.Lab/${method}`, message: JSON.stringify(message) }, rest);
  const proto = LAB_PROTO.replace("Refuse(Sample) returns (", "$&stream ");
  using project = new Project(lab.target, {
    nodes: { unused: { call: "GET /" } },
    graph: { proto: "lab.proto" },
    files: { "lab.proto": proto },
    plans: {
      server: [call("Count", { count: 3, paid: true }), receive({ count: 3 }, "message.data.count == 3")],
      paused: [call("Count", { count: 60 }), { wait: "50ms" }, ...Array(6).fill(receive({ count: 10 }))],
      client: [
        call("Upload"),
        send({ count: 2 }),
        send({ count: 3 }, { close: true }),
        receive({ end: true }, ["message.data.count == 5", "closed.code == 'OK'"]),
      ],
      once: [{ request: { rpc: "lab.v1.Lab/Upload", message: '{"count": 4}' }, check: "body.count == 4" }],
      refusalNamed: [call("Refuse", {}, { check: ["status == 400", "body.message == 'no good'"] })],
      abortNamed: [call("Count", { count: 1, state: "DONE" }), receive({ end: true }, "closed.code == 'ABORTED'")],
      aborted: [call("Count", { count: 1, state: "DONE" }), receive({ end: true })],
      unary: [call("Echo", {})],
      misspelt: [call("Upload"), send({ cuont: 1 })],
      oneWay: [call("Count", { count: 1, paid: true }), send({})],
    },
  });
  const runs = await project.runAll("", { env: { AAT_LIMIT_STREAM_MESSAGES: "10" } });
  assertOutcomes(runs, {
    server: "passed",
    paused: "passed",
    client: "passed",
    once: "passed",
    refusalNamed: "passed",
    abortNamed: "passed",
    aborted: /the stream ended with ABORTED \(cut short\)/,
    unary: /Echo has no stream/,
    misspelt: /cuont/,
    oneWay: /takes one message, which connect sends/,
  });
  await assertReplays(project, runs);
  project.write({ "plans/dead.yaml": { steps: [call("Count", {}, { check: "status == 503" })] } });
  const dead = await project.expect(2, `run plan dead --base-url ${deadUrl().replace("http", "grpc")}`);
  assert.match(dead.output, /connection refused/);
});

Deno.test("a mistake in a stream's steps is found before anything is sent", async () => {
  using server = serveStreams();
  const mistakes = [
    [{ via: "ss", receive: true }, /via: no connect step "ss" \(did you mean "s"/],
    [{ via: "plain", receive: true }, /step "plain" opens no stream/],
    [send("hello"), /is the body of a response, which takes no messages/],
    [{ request: "GET /a", check: "message.data == 1" }, /"message" has no value here/],
    [receive(true, "body.id == 1"), /"body" is a response's, and this step has none/],
    [receive({ until: "message.kind == 1" }), /a field of its JSON is message.data.kind/],
    [receive(true, "closed.code == 1"), /it needs receive: \{ end: true \}/],
    [{ request: `GET ${server.wsUrl}/chat` }, /a WebSocket is opened with connect/],
  ];
  const misshapen = [
    [{ via: "s" }, /via needs send, close: true or receive/],
    [{ request: "GET /a", send: "x" }, /send needs via/],
    [send("x", { receive: true }), /send or receive, not both/],
    [receive({ end: true, count: 2 }), /end does not go with until or count/],
    [{ connect: "/events", repeat: { until: "true" } }, /repeat does not go with connect/],
  ];
  const plan = (cases) => [open("/events"), { id: "plain", request: "GET /a" }, ...cases.map(([step]) => step)];
  using plans = new Plans(server, { mistakes: plan(mistakes), misshapen: plan(misshapen) });
  for (const [name, cases] of Object.entries({ mistakes, misshapen })) {
    const { output } = await plans.expect(2, `run plan plans/${name}.yaml`);
    for (const [, pattern] of cases) assert.match(output, pattern);
    assert.equal(output.match(/^ *error:/gm).length, cases.length, output);
  }
  assert.deepEqual(server.log, []);
});

Deno.test(
  { name: "Ctrl-C ends a wait, closes the stream and cleans up", ignore: Deno.build.os === "windows" },
  async () => {
    using server = serveStreams();
    using plans = new Plans(server, {
      waits: [
        open(`${server.wsUrl}/chat`, { cleanup: "DELETE /room" }),
        { request: "GET /ready" },
        receive({ end: true, timeout: "1h" }),
      ],
    });
    const child = spawnAat("run plan plans/waits.yaml", { cwd: plans.path, env: plans.env });
    while (!server.log.includes("GET /ready")) await new Promise((resolve) => setTimeout(resolve, 20));
    child.kill("SIGINT");
    const { code, output } = await resultOf(child);
    assert.equal(code, 130, output);
    assert.deepEqual(server.log.slice(-2), ["closed /chat 1000", "DELETE /room"]);
  },
);
