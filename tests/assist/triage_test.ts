import assert from "node:assert/strict";
import { Ajv2020 } from "ajv/dist/2020.js";
import { OUTPUTS } from "../../lib/serve/schemas/outputs.ts";
import { Triager } from "../../lib/assist/triage/mod.ts";
import { openRun } from "../../lib/run/archive/read.ts";
import { Run } from "../../lib/run/run.ts";
import { Workspace } from "../../lib/suites/graph/workspace.ts";
import { Folder, reply, serve } from "../support/mod.ts";
import { KEY, standIn } from "./stand_in.ts";

const TOKEN = "api-token-3141592653";
const VERDICT = { classification: "specification drift", root_cause: "It moved.", suggested_fix: "Follow it." };

function project(url, llm) {
  const auth = { type: "bearer", credentials: { token: { source: "literal", value: TOKEN } } };
  const body = '{"user": "ann", "password": "pw1"}';
  return new Folder({
    "aat-project.yaml": { graph: "graph.yaml", templates: "t", environment: "env.yaml", plans: "plans" },
    "env.yaml": { environment: "local", apiBaseUrl: url, auth, llm },
    "graph.yaml": { version: "1.0.0", nodes: { make: { adapter: "make", outputs: [{ name: "id", type: "string" }] } } },
    "t/make.yaml": {
      adapter: "make",
      request: { method: "POST", path: "/things", body },
      response: { extract: { id: "id" } },
    },
    "plans/one.yaml": { execution: { steps: [{ node: "make" }] } },
  });
}

Deno.test("the rules compare with the last passing run, and the verdict reaches every output", async () => {
  await using api = serve((_, count) => count === 1 ? { id: "a" } : { thingId: "a" });
  using folder = project(api.url);
  assert.doesNotMatch((await folder.aat("run plan one --triage")).output, /Triage/);
  const env = { SPECTEST_API_KEY: "theirs" };
  const { code, stdout, stderr } = await folder.aat("run plan one --triage --report junit=junit.xml", { env });
  assert.equal(code, 2, stdout + stderr);
  assert.match(stdout, /Classification: +Specification Drift \(by rules\)\n.*id is gone, thingId is new/);
  assert.match(folder.read("junit.xml"), /triage \(rules\): Specification Drift/);
  const path = /Archive: (.*)/.exec(stdout)[1];
  assert.equal(JSON.parse(folder.read(path)).steps[0].triage.by, "rules");

  const [alone] = await new Triager().judge(openRun(folder.at(path)));
  assert.equal(alone.triage.classification, "undetermined");
  assert.ok(alone.triage.evidence.includes("no earlier passing run to compare with"));

  const stored = folder.read(path);
  const again = await folder.aat("triage latest --json");
  assert.equal(again.code, 0);
  assert.equal(again.json.failures[0].classification, "Specification Drift");
  assert.ok(new Ajv2020({ strict: false }).validate(OUTPUTS.triage, again.json));
  assert.equal(folder.read(path), stored);
});

Deno.test("an edited expectation is not blamed on the API", async () => {
  await using api = serve(() => ({ id: "a" }));
  using folder = project(api.url);
  const run = async (expect, value) => {
    const assertions = [{ type: "status", expect }, { type: "fieldEquals", path: "id", value }];
    const workspace = new Workspace({ manifest: folder.at("aat-project.yaml"), autoOverlay: false });
    const text = JSON.stringify({ execution: { steps: [{ node: "make", assertions }] } });
    const archives = folder.at("runs");
    const { report } = await workspace.run(
      workspace.planFrom("one", { path: "p", text }),
      () => new Run({ archives }),
    );
    return (await new Triager({ archives }).judge(openRun(report.directory))).map(({ triage }) => triage.rootCause)
      .join();
  };
  assert.equal(await run(200, "a"), "");
  for (const edit of [[201, "a"], [200, "b"]]) assert.match(await run(...edit), /the test's expectation has changed/);
});

Deno.test("a model gets redacted, bounded evidence, and the rules stand in for its nonsense", async () => {
  await using api = serve(() => reply(500, { echo: TOKEN, session_token: "s-2718281828", filler: "x".repeat(90_000) }));
  await using model = standIn(VERDICT, { ...VERDICT, classification: "gremlins" }, () => reply(400, {}));
  using folder = project(api.url, { endpoint: model.url, model: "m", apiKey: { source: "literal", value: KEY } });
  const first = await folder.aat("run plan one --triage");
  assert.equal(first.code, 1);
  assert.match(first.stdout, /Specification Drift \(the model's answer\)\n.*It moved/);
  const [{ body, headers }] = model.requests;
  assert.equal(headers.get("authorization"), `Bearer ${KEY}`);
  for (const secret of [TOKEN, KEY, "pw1", "s-2718281828"]) assert.ok(!body.includes(secret), secret);
  assert.ok(body.includes("ann") && body.length < 10_000);
  for (const reason of [/is not a verdict/, /answered 400/]) {
    const { code, stdout, stderr } = await folder.aat("triage latest");
    assert.equal(code, 0);
    assert.match(stdout, /Backend Implementation Bug \(by rules\)/);
    assert.match(stderr, reason);
  }
});

Deno.test("--triage works where no archive is kept, and leaves JSON output whole", async () => {
  await using api = serve(() => reply(503, {}));
  const steps = [{
    stepId: "s",
    operationPath: "{$sourceDescriptions.api.url}#/paths/~1x/get",
    successCriteria: [{ condition: "$statusCode == 200" }],
  }];
  using folder = new Folder({
    "api.yaml": { openapi: "3.0.3", servers: [{ url: api.url }], paths: { "/x": { get: {} } } },
    "a.arazzo.yaml": {
      arazzo: "1.0.0",
      info: { title: "t", version: "1" },
      sourceDescriptions: [{ name: "api", url: "api.yaml", type: "openapi" }],
      workflows: [{ workflowId: "w", steps }],
    },
  });
  const result = await folder.aat("arazzo run a.arazzo.yaml w --json --triage");
  assert.equal(result.code, 1);
  assert.equal(result.json.kind, "error");
  assert.match(result.stderr, /Environment \/ Test Flake/, result.output);
});
