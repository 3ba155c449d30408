import assert from "node:assert/strict";
import { checkValue, jsonSchema } from "../../../lib/contract/openapi/mod.ts";
import { parseXml } from "../../../lib/query/xpath/mod.ts";
import { SCHEMAS } from "../../../lib/suites/arazzo/record/schemas.ts";
import { AAT, Folder, HANG, reply, resultOf, serve, spawnAat } from "../../support/mod.ts";
import { api, document, project, step, when } from "./project.ts";

async function conforms(name, value) {
  assert.deepEqual(await checkValue(jsonSchema(SCHEMAS[name]), value), [], name);
  return value;
}

/** Runs a command with --json, and checks its exit code and that its schema describes what it printed. */
async function json(folder, line, code = 0, options = {}) {
  const result = await folder.aat(`arazzo ${line} --json`, options);
  assert.equal(result.code, code, result.output);
  return await conforms(line.split(" ")[0], result.json);
}

const PASSWORD = "correct-horse-9";
const TOKEN = "tk-51c9e07ab3";
const main = {
  summary: "Sign in and read",
  inputs: {
    type: "object",
    required: ["password"],
    properties: { password: { type: "string" }, id: { type: "string" } },
  },
  steps: [
    step("create", {
      requestBody: { payload: { password: "$inputs.password" } },
      outputs: { token: "$response.body#/token" },
    }),
    step("read", {
      parameters: [
        { name: "id", in: "path", value: "$inputs.id" },
        { name: "via", in: "query", value: "$steps.create.outputs.token" },
      ],
      outputs: { name: "$response.body#/name" },
    }),
  ],
  outputs: { token: "$steps.create.outputs.token", name: "$steps.read.outputs.name" },
};
const shop = ({ path, body }) =>
  path.includes("gone") ? reply(404, { error: "no such item" }) : { token: TOKEN, name: "Tent", echo: body };
const RUN = `run flow.arazzo.yaml main -i password=${PASSWORD}`;

Deno.test("run prints outputs, keeps credentials out of its files, and replays offline", async () => {
  await using server = serve(shop);
  using folder = project(server.url, { main });
  const result = await folder.aat(
    `arazzo ${RUN} -i id=1.50 -H X-Run:1 -v --trace t.json --export-run r.json --output runs`,
  );
  assert.equal(result.code, 0);
  assert.deepEqual(result.json, { name: "Tent", token: TOKEN });
  assert.deepEqual(server.calls, ["POST /items", `GET /items/1.50?via=${TOKEN}`]);
  assert.match(result.stderr, /PASSED \(2\/2 steps.*\nArchive: runs/);
  for (const text of [result.stderr, ...folder.list("", /json$/).map((name) => folder.read(name))]) {
    assert.ok(!text.includes(PASSWORD) && !text.includes(TOKEN), text);
  }
  await conforms("trace", JSON.parse(folder.read("t.json")));
  await conforms("export-run", JSON.parse(folder.read("r.json")));
  assert.equal((await json(folder, "replay t.json")).requestsChecked, 2);

  const drifted = structuredClone(main);
  drifted.steps[1].parameters[0].value = "other";
  folder.write({ "drifted.yaml": document({ main: drifted, short: [main.steps[0]] }) });
  const mismatch = await json(folder, "replay t.json --spec drifted.yaml", 1);
  assert.equal(mismatch.code, "RUNTIME_REPLAY_REQUEST_MISMATCH");
  assert.match(mismatch.error, /it had "GET .*1\.50.* and now has .*other/);
  assert.equal(
    (await json(folder, "replay t.json --spec drifted.yaml --workflow-id short", 1)).code,
    "REPLAY_REQUEST_COUNT_MISMATCH",
  );
  assert.equal(server.calls.length, 2);
});

Deno.test("a failure shows its line, exits 1 and still writes the trace", async () => {
  await using server = serve(shop);
  using folder = project(server.url, { main });
  const result = await folder.aat(`arazzo ${RUN} -i id=gone --trace t.json --trace-max-body-bytes 9`);
  assert.equal(result.code, 1);
  assert.equal(result.stdout, "");
  assert.match(result.stderr, /expected \$statusCode == 200, but \$statusCode is 404\n *--> flow.arazzo.yaml:\d+/);
  const { run, steps } = await conforms("trace", JSON.parse(folder.read("t.json")));
  assert.equal(run.status, "failure");
  assert.equal(steps[1].decision.path, "error");
  assert.equal(steps[1].response.body, '{"error":...');
  assert.equal((await json(folder, "replay t.json", 1)).code, "RUNTIME_REPLAY_RESPONSE_MISSING");
});

Deno.test("a dry run sends nothing, and .env supplies only what is not set", async () => {
  await using server = serve();
  using folder = project(server.url, { main }, { files: { ".env": 'ITEM="from-file"\nKEPT=file\nbroken\n' } });
  const result = await folder.aat(`arazzo ${RUN} -i id=$ITEM -H X:y --dry-run --json`, { env: { KEPT: "" } });
  const { requests } = await conforms("run", result.json);
  assert.deepEqual(requests.map(({ url }) => url.replace(server.url, "")), ["/items", "/items/from-file"]);
  assert.deepEqual(requests.map(({ body }) => body), [{ password: "[REDACTED]" }, undefined]);
  assert.match(result.stderr, /1 set, 1 kept from the environment, 1 ignored\nwarning: .env line 3/);
  assert.deepEqual(server.calls, []);
});

Deno.test("refusals have arazzo-cli's codes and exit codes", async () => {
  const loop = [step("a", { onSuccess: [{ name: "again", type: "goto", stepId: "a" }] })];
  const slow = [
    step("a", { successCriteria: [{ context: "$response.body#/text", type: "regex", condition: "^(a+)+$" }] }),
  ];
  await using server = serve(() => ({ text: `${"a".repeat(60)}!` }));
  using folder = project(server.url, { loop, slow }, {
    files: { "broken.yaml": "a: [", "bad.yaml": document({ main: [] }) },
  });
  const cases = [
    ["run flow.arazzo.yaml", 2, "CLI_USAGE"],
    ["run flow.arazzo.yaml loop --server ipa=http://127.0.0.1:1", 2, "CLI_USAGE"],
    ["run flow.arazzo.yaml loop --server http://127.0.0.1:2=http://127.0.0.1:1", 2, "CLI_USAGE", /no server's origin/],
    ["run flow.arazzo.yaml loop -i zone=${AAT_TEST_UNSET}", 1, "RUN_INPUT_FORMAT", /AAT_TEST_UNSET, which is not set/],
    ["run absent.yaml main", 1, "RUN_SPEC_READ_FILE"],
    ["list broken.yaml", 1, "LIST_SPEC_PARSE_YAML"],
    ["validate bad.yaml", 1, "VALIDATE_SPEC_VALIDATION"],
    ["run flow.arazzo.yaml loop -i novalue", 1, "RUN_INPUT_FORMAT"],
    ["run flow.arazzo.yaml absent", 1, "RUNTIME_WORKFLOW_NOT_FOUND"],
    ["run flow.arazzo.yaml loop", 1, "RUNTIME_ITERATION_LIMIT_EXCEEDED"],
    ["run flow.arazzo.yaml slow", 1, "RUNTIME_SUCCESS_CRITERIA_FAILED", /AAT_LIMIT_REGEX_MS/],
    ["replay api.yaml", 1, "REPLAY_TRACE_LOAD"],
    ["show absent", 1, "SHOW_WORKFLOW_NOT_FOUND"],
  ];
  const env = { AAT_LIMIT_WORKFLOW_STEPS: "5", AAT_LIMIT_REGEX_MS: "50" };
  for (const [line, exit, expected, message = /./] of cases) {
    const { code, error } = await json(folder, line, exit, { env });
    assert.equal(code, expected, line);
    assert.match(error, message);
  }
});

Deno.test("validate, list, steps, catalog and show describe a document", async () => {
  using folder = project("http://127.0.0.1:1", { main }, { top: { extra: 1 } });
  const { valid, workflows, warnings } = await json(folder, "validate flow.arazzo.yaml");
  assert.equal(valid, true);
  assert.equal(workflows, 1);
  assert.equal(warnings[0].kind, "unknownField");
  assert.equal((await json(folder, "validate flow.arazzo.yaml --strict", 1)).errors.length, 1);
  const listed = [{ id: "main", summary: main.summary, inputs: ["id", "password"], outputs: ["name", "token"] }];
  assert.deepEqual(await json(folder, "list flow.arazzo.yaml"), listed);
  assert.deepEqual((await json(folder, "catalog ."))[0].workflows, listed);
  assert.deepEqual((await json(folder, "steps flow.arazzo.yaml main"))[1], {
    stepId: "read",
    operationId: "read",
    position: 1,
  });
  assert.deepEqual((await json(folder, "show main")).inputs.password, { type: "string", required: true });
  assert.equal((await folder.aat("arazzo schema run")).json.title, "run");
});

Deno.test("test runs every workflow, and reports one that fails and a file that does not load", async () => {
  await using server = serve();
  const workflows = {
    good: [step("a")],
    bad: [step("b", { successCriteria: when("$method == '<&>'") })],
    last: [step("c")],
  };
  using folder = project(server.url, workflows, { files: { "z.arazzo.yaml": "arazzo: 1.0.0" } });
  const { summary } = await json(folder, "test . --jobs 2", 1);
  assert.deepEqual({ ...summary, durationMs: 0 }, {
    totalSuites: 2,
    totalTests: 3,
    passed: 2,
    failed: 1,
    errors: 0,
    suiteErrors: 1,
    durationMs: 0,
  });
  const tap = await folder.aat("arazzo test flow.arazzo.yaml --fail-fast");
  assert.match(
    tap.stdout,
    /^TAP version 13\n1\.\.2\nok 1 - flow.arazzo.yaml::good\nnot ok 2 - flow.arazzo.yaml::bad\n/,
  );
  const junit = await folder.aat("arazzo test . --format junit --filter ^(bad|good)$");
  const totals = parseXml(junit.stdout).children[0].attributes.map(({ name, value }) => `${name}=${value}`);
  assert.deepEqual(totals.slice(1, 4), ["tests=3", "failures=1", "errors=1"]);
});

Deno.test("a remote source is fetched only when allowed, or replaced by a copy with its $self", async () => {
  const paths = { "/a": { $ref: "items.json#/a" } };
  const files = { "/spec/api.json": api("/v1", paths), "/spec/items.json": { a: { get: { operationId: "a" } } } };
  await using server = serve(({ path }) => files[path]);
  const url = `${server.url}/spec/api.json`;
  using folder = new Folder({
    "flow.yaml": document({ main: [step("a")] }, { sourceDescriptions: [{ name: "api", url }] }),
    "copy.yaml": api("/v2", undefined, { $self: url }),
  });
  assert.equal((await json(folder, "run flow.yaml main", 1)).code, "RUNTIME_SOURCE_DESCRIPTION_LOAD");
  await json(folder, "run flow.yaml main --allow-remote");
  await json(folder, `run flow.yaml main --openapi copy.yaml --server api=${server.url}`);
  assert.deepEqual(server.calls, ["GET /spec/api.json", "GET /spec/items.json", "GET /v1/a", "GET /v2/a"]);
});

Deno.test("an interrupt ends the run with its trace written", { ignore: Deno.build.os === "windows" }, async () => {
  await using server = serve(() => HANG);
  using folder = project(server.url, { main: [step("a")] });
  const child = spawnAat("arazzo run flow.arazzo.yaml main --json --trace t.json", { cwd: folder.path });
  await server.received(1);
  child.kill("SIGINT");
  const result = await resultOf(child);
  assert.equal(result.code, 130);
  assert.equal(result.json.code, "RUNTIME_EXECUTION_CANCELLED");
  assert.equal(JSON.parse(folder.read("t.json")).steps.length, 1);
});

Deno.test("a credential given under any name stays out of the archive, the trace and the outputs", async () => {
  await using server = serve(({ headers }) => ({ echo: headers.get("authorization") }));
  const parameters = [{ name: "Authorization", in: "header", value: "Bearer {$inputs.k}" }];
  const steps = [step("a", { parameters, outputs: { echo: "$response.body#/echo" } })];
  using folder = project(server.url, { main: { steps, outputs: { echo: "$steps.a.outputs.echo" } } });
  const result = await folder.aat(`arazzo run flow.arazzo.yaml main -i k=${TOKEN} -v --trace t.json --output runs`);
  assert.equal(server.requests[0].headers.get("authorization"), `Bearer ${TOKEN}`);
  for (const text of [result.output, ...folder.list("", /json$/).map((name) => folder.read(name))]) {
    assert.ok(!text.includes(TOKEN), text);
  }
});

Deno.test("a proxy named in .env carries the run's requests", async () => {
  await using proxy = serve();
  await using server = serve();
  using folder = project(server.url, { main: [step("a")] }, { files: { ".env": `HTTP_PROXY=${proxy.url}\n` } });
  const [command, ...start] = AAT;
  const args = [...start, "arazzo", "run", "flow.arazzo.yaml", "main"];
  const env = Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !/_proxy$/i.test(name)));
  const { code } = await new Deno.Command(command, { args, cwd: folder.path, clearEnv: true, env }).output();
  assert.equal(code, 0);
  assert.equal(proxy.calls.length, 1);
  assert.deepEqual(server.calls, []);
});

Deno.test("test: a workflow that could not start is in the report, and a broken document in one shard's", async () => {
  await using server = serve();
  const workflows = { good: [step("a")], bad: { inputs: { $ref: "#/nowhere" }, steps: [step("a")] } };
  using folder = project(server.url, workflows, { files: { "torn.arazzo.yaml": "arazzo: [" } });
  const whole = await folder.aat("arazzo test flow.arazzo.yaml -i n=1");
  assert.equal(whole.code, 1);
  assert.match(whole.stdout, /^1\.\.2\nok 1 .*::good\nnot ok 2 .*::bad\n.*points at nothing/ms);
  const shards = await Promise.all([1, 2].map((n) => folder.aat(`arazzo test . --filter good --shard ${n}/2`)));
  assert.deepEqual(shards.map(({ code }) => code), [0, 1]);
  assert.doesNotMatch(shards[0].stdout, /not ok/);
  assert.match(shards[1].stdout, /not ok/);
});

Deno.test("JSON that is too deep to parse is text to a trace, a diff, a view and triage", async () => {
  const deep = "[".repeat(5000) + "]".repeat(5000);
  await using server = serve((_, count) =>
    reply(count === 1 ? 200 : 500, deep, { "content-type": "application/json" })
  );
  using folder = project(server.url, { main: [step("a")] });
  const run = "arazzo run flow.arazzo.yaml main --output runs --oas-validate --trace trace.json";
  const first = await folder.aat(run);
  const second = await folder.aat(run);
  assert.equal(first.code, 0, first.output);
  assert.equal(second.code, 1, first.output);
  assert.equal(second.output.includes("AAT_LIMIT"), false, first.output);
  const [a, b] = [...Deno.readDirSync(folder.at("runs"))].map(({ name }) => name);
  for (const line of [`run diff ${a} ${b}`, "run show latest --step a --response", "triage latest"]) {
    const { code, output } = await folder.aat(`${line} --output runs`);
    assert.equal(code, 0, `${line}: ${output.slice(0, 300)}`);
  }
});

Deno.test("test: no workflow's id can start a line or a directive of the TAP", async () => {
  await using server = serve();
  using folder = project(server.url, { "a # SKIP\u2028ok 2\nok 3": [step("a")] });
  const { stdout } = await folder.aat("arazzo test flow.arazzo.yaml");
  assert.equal(stdout, "TAP version 13\n1..1\nok 1 - flow.arazzo.yaml::a \\# SKIP ok 2 ok 3\n");
});
