// Arazzo as people write it: spellings that are not standard, Redocly's extensions, and files of inputs.
import assert from "node:assert/strict";
import { parseDotenv } from "../../../lib/suites/arazzo/dotenv.ts";
import { GivenInputs } from "../../../lib/suites/arazzo/given.ts";
import { Folder, serve } from "../../support/mod.ts";
import { api, execute, problemsOf, project, step, when } from "./project.ts";

const ROBOT = { status: "ok", id: "A-1", parts: [{ kind: "arm" }, { kind: "leg" }] };
const BROKEN = { status: "OFF", id: "b", parts: [{ kind: "wheel" }] };

async function assertOnlyWarns(workflows, message) {
  const problems = await problemsOf(workflows);
  assert.deepEqual([...new Set(problems.map(({ severity }) => severity))], ["warning"], JSON.stringify(workflows));
  assert.match(problems[0].message, message);
}

Deno.test("an operation that is named loosely is called, with a warning that has the standard spelling", async () => {
  const targets = [
    { operationId: "api.a" },
    { operationId: "{$sourceDescriptions.api.a}" },
    { operationPath: "api#/paths/~1a/get" },
    { operationPath: "$sourceDescriptions.api#/paths/~1a/GET" },
    { operationPath: "./api.yaml#/paths/a/get" },
    { operationPath: "#/paths/~1a/get" },
    { operationPath: "{$sourceDescriptions.api.url}#/paths/~1a" },
  ];
  for (const target of targets) {
    const workflows = { main: [{ stepId: "s", ...target }] };
    await assertOnlyWarns(
      workflows,
      /write (?:\$sourceDescriptions.api.a|'\{\$sourceDescriptions.api.url\}#\/paths\/~1a\/get')$/,
    );
    assert.deepEqual((await execute(workflows)).calls, ["GET /a"]);
  }
  const strict = await execute({ main: [{ stepId: "s", ...targets[0] }] }, { options: { strict: true } });
  assert.deepEqual(strict.calls, []);
  const paths = { "/a": { get: {}, delete: {} } };
  const [several] = await problemsOf({ main: [{ stepId: "s", ...targets.at(-1) }] }, { paths });
  assert.match(several.message, /one of the path's methods: get, delete/);
});

Deno.test("a bare operationId needs its source only when several sources have it", async () => {
  const top = { sourceDescriptions: [{ name: "api", url: "api.yaml" }, { name: "other", url: "other.yaml" }] };
  const files = { "other.yaml": api("http://127.0.0.1:1", { "/b": { get: { operationId: "b" } } }) };
  const problems = await problemsOf({ main: [step("a"), step("b")] }, { top, files });
  assert.deepEqual(problems.map(({ severity }) => severity), ["warning", "error"]);
});

Deno.test("a loose criterion warns, holds when it should, and fails when it should", async () => {
  const path = (condition, type = "jsonpath") => ({ context: "$response.body", type, condition });
  const criteria = [
    ...when('$response.body#/status == "ok"', "$response.body#/status === 'ok' and true"),
    ...when("{$response.body#/status} == '{$inputs.wanted}'"),
    path("$.status == 'ok'"),
    path("$.status == $inputs.wanted && $.parts.length > 1"),
    path("$.parts[?(@.kind == 'leg')].length == 1"),
    { context: "$response.body", condition: "$.parts[1]" },
    { context: "$response.body.id", type: "regex", condition: "/^a-\\d$/i" },
  ];
  for (const criterion of criteria) {
    const workflows = { main: [step("a", { successCriteria: [criterion] })] };
    const run = (body) => execute(workflows, { handler: () => body, inputs: { wanted: "ok" } });
    await assertOnlyWarns(workflows, /is not standard Arazzo; write/);
    assert.equal((await run(ROBOT)).outcome, "passed", criterion.condition);
    assert.equal((await run(BROKEN)).outcome, "failed", criterion.condition);
  }
});

Deno.test("Gössner's JSONPath runs, and a filter over an object's own names tests that object", async () => {
  const draft = { type: "jsonpath", version: "draft-goessner-dispatch-jsonpath-00" };
  const criteria = [
    { context: "$response.body", type: draft, condition: "$.parts[?(@.kind == 'arm')]" },
    { context: "$response.body", ...draft, condition: "$[?(@.parts.length > 1)]" },
    { context: "$response.body", type: "jsonpath", condition: "$[?@.status != 'OFF']" },
  ];
  for (const criterion of criteria) {
    const run = (body) => execute({ main: [step("a", { successCriteria: [criterion] })] }, { handler: () => body });
    assert.equal((await run(ROBOT)).outcome, "passed", criterion.condition);
    assert.equal((await run(BROKEN)).outcome, "failed", criterion.condition);
  }
});

Deno.test("loose expressions give what they evidently mean", async () => {
  const cases = [
    ["$response.body.parts[1].kind", "leg"],
    ["$response.body['status']", "ok"],
    ["$response.headers.content-type", "application/json"],
    ["$.parts[0].kind", "arm"],
    ["$steps.b.id", "A-1"],
    ["$steps.b.outputs", { id: "A-1" }],
    ["$workflows.main.steps.b.outputs.id", "A-1"],
    ["robot $steps.b.outputs.id, ${inputs.n}", "robot A-1, 2"],
    [2, 2],
  ];
  for (const [written, expected] of cases) {
    const steps = [step("b", { outputs: { id: "$response.body#/id" } }), step("a", { outputs: { v: written } })];
    const workflows = { main: { steps, outputs: { v: "$steps.a.outputs.v" } } };
    await assertOnlyWarns(workflows, /is not standard Arazzo; write/);
    const { outputs } = await execute(workflows, { handler: () => ROBOT, inputs: { n: 2 } });
    assert.deepEqual(outputs.v, expected);
  }
});

Deno.test("x-serverUrl picks the server under --server, and x-security sends each kind of credential", async () => {
  await using chosen = serve();
  const components = { securitySchemes: { key: { type: "apiKey", in: "query", name: "k" } } };
  const basic = { scheme: { type: "http", scheme: "basic" }, values: { username: "ann", password: "$inputs.word" } };
  const main = {
    "x-security": [{ scheme: { type: "http", scheme: "bearer" }, values: { token: "of-the-workflow" } }],
    "steps": [
      step("a", { "x-security": [{ schemeName: "$sourceDescriptions.api.key", values: { apiKey: "k-0123456789" } }] }),
      step("b", { "x-security": [basic] }),
      step("c", {
        parameters: [
          { name: "Authorization", in: "header", value: "own" },
          { "name": "to", "in": "query", "value": "a/b", "x-allowReserved": true },
        ],
      }),
    ],
  };
  const layout = {
    top: { sourceDescriptions: [{ "name": "api", "url": "keyed.yaml", "x-serverUrl": `${chosen.url}/mock/` }] },
    files: { "keyed.yaml": api("http://127.0.0.1:1", undefined, { components }) },
    inputs: { word: "hunter-22" },
  };
  const { records } = await execute({ main }, layout);
  assert.deepEqual(chosen.calls, ["GET /mock/a?k=k-0123456789", "GET /mock/b", "GET /mock/c?to=a/b"]);
  assert.deepEqual(
    chosen.requests.map(({ headers }) => headers.get("authorization")),
    ["Bearer of-the-workflow", `Basic ${btoa("ann:hunter-22")}`, "own"],
  );
  assert.doesNotMatch(JSON.stringify(records), /k-0123456789|of-the-workflow|hunter-22/);
  await execute({ main }, { ...layout, sources: { servers: { api: `${chosen.url}/flag` } } });
  assert.equal(chosen.calls.at(-2), "GET /flag/b");
  assert.match((await execute({ main }, { ...layout, inputs: {} })).error, /^step b: .*"Authorization" has no value/);
});

Deno.test("a scheme of x-security that is unknown, unsupported or lacks a value is refused by name", async () => {
  const cases = [
    [{ schemeName: "none", values: {} }, /no security scheme "none"/],
    [{ scheme: { type: "http", scheme: "digest" }, values: {} }, /x-security is not supported/],
    [{ scheme: { type: "oauth2" }, values: { clientId: "a" } }, /needs values.accessToken/],
  ];
  for (const [security, message] of cases) {
    const [found] = await problemsOf({ main: [step("a", { "x-security": [security] })] });
    assert.match(found.message, message);
  }
});

Deno.test("--input-file gives a mapping of inputs, or one input's content, under -i", async () => {
  await using server = serve();
  const requestBody = { payload: { n: "$inputs.n", zone: "$inputs.zone", note: "$inputs.note", id: "$inputs.id" } };
  const files = { "in.yaml": "n: 5.10\nzone: north\n", "note.txt": "two\nlines" };
  using folder = project(server.url, { main: [step("create", { requestBody })] }, { files });
  const flags = "--input-file in.yaml --input-file note=note.txt -i zone=south -i id=4821e07";
  const { code, output } = await folder.aat(`arazzo run flow.arazzo.yaml main ${flags}`);
  assert.equal(code, 0, output);
  assert.equal(server.requests[0].body, '{"n":5.10,"zone":"south","note":"two\\nlines","id":"4821e07"}');
});

Deno.test("a file that holds no mapping is refused as a file of inputs", () => {
  using folder = new Folder({ "list.json": "[1]" });
  assert.throws(() => new GivenInputs({ files: [folder.at("list.json")], text: [], json: [] }), /holds no mapping/);
});

Deno.test(".env has comments, quotes, escapes and values of several lines, with any line ending", () => {
  const lines = [
    "# a comment",
    "export PLAIN = north # the default",
    "HASH=#a#b",
    'DOUBLE="one',
    'two \\"2\\" # kept\\n" # dropped',
    "SINGLE='a\\n'",
    "EMPTY= # nothing",
    'OPEN="never closed',
    "broken",
  ];
  for (const ending of ["\n", "\r\n"]) {
    const { values, ignored } = parseDotenv({ path: ".env", text: lines.join(ending) });
    assert.deepEqual(Object.fromEntries(values), {
      PLAIN: "north",
      HASH: "#a#b",
      DOUBLE: 'one\ntwo "2" # kept\n',
      SINGLE: "a\\n",
      EMPTY: "",
    });
    assert.deepEqual(ignored.map(({ line }) => line), [8, 9]);
  }
});
