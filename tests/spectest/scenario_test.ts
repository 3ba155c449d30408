import assert from "node:assert/strict";
import { toYaml } from "../../lib/core/yaml/write.ts";
import { Run } from "../../lib/run/run.ts";
import { readSuite, skipReasonOf } from "../../lib/suites/spectest/format.ts";
import { runScenario } from "../../lib/suites/spectest/scenario.ts";
import { checkAliases, targetsFrom } from "../../lib/suites/spectest/targets.ts";
import { waitUntilReady } from "../../lib/transport/ready.ts";
import { reply, serve } from "../support/mod.ts";

const suiteOf = (parts) =>
  readSuite({ path: "/s.yaml", text: toYaml({ version: 1, input: "openapi", servers: ["s"], apis: [], ...parts }) });

async function run(targets, steps, { use, ...parts } = {}) {
  const suite = suiteOf({ ...parts, scenarios: [{ id: "a", name: "A", setup: use, steps }] });
  const records = [];
  const listeners = [(event) => event.type === "step-end" && records.push(event.step)];
  const newRun = () => new Run({ listeners, redactFields: true });
  return { ...(await runScenario(suite, suite.scenarios[0], targetsFrom([targets].flat()), newRun)).result, records };
}
const get = (path, more) => ({ call: path, expect: 200, ...more });

Deno.test("setups run once each: what they use first, and otherwise by name", async () => {
  await using server = serve();
  const setup = {
    z: { use: ["m", "v"], steps: [get("/z/{{id}}")] },
    b: { use: ["m"], steps: [get("/b")] },
    m: { steps: [get("/m")] },
    v: { vars: { id: "{{later}}-{{random}}", later: "{{base}}" } },
  };
  await run(server.url, [get("delete {s}/own/{{id}}")], {
    setup,
    use: ["z", "b"],
    seed: { g: { vars: { base: "x" } } },
  });
  assert.match(server.calls.join(), /^GET \/m,GET \/b,GET \/z\/(x-[0-9a-f]{8}),DELETE \/own\/\1$/);
});

Deno.test("a value stays text in its position, keeps its type when alone, and is never expanded again", async () => {
  await using server = serve(() =>
    reply(200, '{"n":9007199254740993,"t":"a/b&c={{n}}\\""}', { location: "/to/1?x=2" })
  );
  const { outcome } = await run(server.url, [
    get("/", { save: { n: "body.n", t: "body.t", to: "header.LOCATION" } }),
    get("POST /p/{{t}}?q={{t}}", { body: { n: " {{n}} ", list: ["<{{t}}>", "{{ theirs }}"] } }),
    get("GET {s}{{to}}"),
  ]);
  assert.equal(outcome, "passed");
  const [, post, last] = server.requests;
  const escaped = "a%2Fb%26c%3D%7B%7Bn%7D%7D%22";
  assert.equal(post.path, `/p/${escaped}?q=${escaped}`);
  assert.equal(last.path, "/to/1?x=2");
  assert.equal(post.body, '{"n":9007199254740993,"list":["<a/b&c={{n}}\\">","{{ theirs }}"]}');
  assert.equal(post.headers.get("content-type"), "application/json");
});

Deno.test("what cannot be sent or saved fails its step, which ends the scenario", async () => {
  await using server = serve(({ path }) => path === "/text" ? reply(200, "plain") : { list: [1] });
  const seed = { g: { vars: { up: "..", two: "a\nb", none: null } } };
  const cases = [
    [get("/a/{{up}}/b"), /the path segment ".." cannot be sent/, 0],
    [get("/", { headers: { X: "{{two}}" } }), /line break/, 0],
    [get("POST /", { body: { a: "{{tow}}" } }), /\{\{tow\}\} is not set \(did you mean "two"/, 0],
    [get("POST /", { body: { a: "{{ two }}" } }), /would be sent as written/, 0],
    [get("POST /", { body: { "{{two}}": 1 } }), /would be sent as written/, 0],
    [get("/{{user.id}}"), /would be sent as written/, 0],
    [get("/?a={{none}}"), /is null/, 0],
    [get("/", { save: { x: "header.X-Id" } }), /the response has no X-Id header/, 1],
    [get("{other}/"), /pass --target other=URL/, 0],
    [get("/", { save: { x: "body.lst" } }), /body has no key "lst" \(did you mean "list"/, 1],
    [get("/", { save: { x: "body.list.1" } }), /list of 1 item, with no "1"/, 1],
    [get("/", { save: { x: "body.constructor" } }), /no key/, 1],
    [get("/text", { save: { x: "body.a" } }), /not JSON/, 1],
    [get("/", { save: { x: "status" } }), /a source is body/, 1],
    [get("/", { expect: 201, save: { x: "body.no" } }), /^step-1: expected status 201, got 200$/, 1],
  ];
  for (const [step, message, sent] of cases) {
    assert.match((await run(`s=${server.url}`, [step, get("/never")], { seed })).error, message);
    assert.equal(server.requests.splice(0).length, sent);
  }
});

Deno.test("wrong suites, setups, seeds and targets are refused by name", async () => {
  const one = { id: "a", name: "A", steps: [get("/")] };
  assert.throws(() => suiteOf({ scenarios: [one, one, { ...one, id: "B b" }] }), /duplicate[^]*kebab-case/);
  assert.throws(() => suiteOf({ scenarios: [one], base: {} }), /"base" in suite is not supported/);
  assert.throws(() => suiteOf({ scenarios: [one], version: 2 }), /version/);
  const failing = (parts) => run("127.0.0.1:1", [get("/")], parts);
  await assert.rejects(failing({ use: ["logn"], setup: { login: {} } }), /did you mean "login"/);
  await assert.rejects(failing({ use: ["a"], setup: { a: { use: ["b"] }, b: { use: ["a"] } } }), /a -> b -> a/);
  await assert.rejects(failing({ seed: { a: { vars: { x: 1 } }, b: { vars: { x: 2 } } } }), /both "a" and "b"/);
  for (const given of [[], ["a=x", "a=y"], ["ftp://x"], ["a="]]) assert.throws(() => targetsFrom(given), /target/);
});

Deno.test("a misspelt alias does not send requests to the default target", () => {
  const calling = (call) => suiteOf({ servers: ["shop"], scenarios: [{ id: "a", name: "A", steps: [get(call)] }] });
  const targets = targetsFrom(["shop=a.test", "b.test"]);
  checkAliases(calling("{shop}/"), targets);
  assert.throws(() => checkAliases(calling("{shpo}/"), targets), /no server "shpo"/);
  assert.throws(() => checkAliases(calling("{shop}/"), targetsFrom(["shpo=a.test", "b.test"])), /no server "shpo"/);
});

Deno.test("skip: false runs the scenario, and a header is given once", () => {
  const scenarioWith = (more) =>
    suiteOf({ scenarios: [{ id: "a", name: "A", steps: [get("/")], ...more }] }).scenarios[0];
  for (const skip of [false, "no", "", 0]) assert.equal(skipReasonOf(scenarioWith({ skip })), undefined);
  assert.equal(skipReasonOf(scenarioWith({ skip: "not built" })), "not built");
  assert.throws(() => scenarioWith({ steps: [get("/", { headers: { "X-A": "1", "x-a": "2" } })] }), /given twice/);
});

Deno.test("a target is ready once it answers below 500", async () => {
  await using server = serve((_, count) => reply(count < 3 ? 503 : 404));
  const { signal } = new AbortController();
  assert.equal(await waitUntilReady(server.url, { timeoutMs: 0, signal }), "it answers 503");
  assert.equal(await waitUntilReady(server.url, { timeoutMs: 20_000, signal }), undefined);
  assert.equal(server.requests.length, 3);
});
