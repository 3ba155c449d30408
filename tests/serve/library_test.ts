// lib/mod.ts, as a program uses it. Importing the example runs its tests too.
import assert from "node:assert/strict";
import "../../examples/library/checkout_test.ts";
import * as aat from "../../lib/mod.ts";
import { HANG, ROOT, serve } from "../support/mod.ts";
import { SECRET, smallProject } from "./project.ts";

Deno.test("the public names stay as they are", () => {
  const names =
    "ExactNumber Problem gjson jsonPath loadPlan loadWorkflow parseJson validateDocument validateProject xpath";
  assert.equal(Object.keys(aat).sort().join(" "), names);
});

Deno.test("a failure is a result, events are redacted, and nothing is written unless asked", async () => {
  await using api = serve(({ headers }) => ({ id: "t1", size: 4, echo: headers.get("authorization") }));
  using project = smallProject(api.url);
  const before = project.list();
  const plan = aat.loadPlan("wait", { manifest: project.path });
  const running = plan.run();
  const { outcome, passed, outputs, archive } = await running;
  assert.equal(outcome, "failed");
  assert.equal(passed, false);
  assert.deepEqual(outputs.slow, { size: 4 });
  assert.equal(archive, undefined);
  const events = await Array.fromAsync(running.events);
  assert.equal(events[0].type, "run-start");
  assert.equal(events.at(-1).type, "run-end");
  assert.ok(!JSON.stringify(events).includes(SECRET));
  assert.deepEqual(project.list(), before);
  const kept = await plan.run({ archives: project.at("runs") });
  assert.equal((await project.aat(["run", "show", kept.archive, "--json"])).json.outcome, "failed");
});

Deno.test("aborting a run cleans up, also when its events were left early", async () => {
  await using api = serve(({ path }) => (path.startsWith("/slow") ? HANG : { id: "t1" }));
  using project = smallProject(api.url);
  const controller = new AbortController();
  const running = aat.loadPlan(project.at("plans/wait.yaml")).run({ signal: controller.signal });
  for await (const { type } of running.events) if (type === "step-end") break;
  await api.received(2);
  controller.abort();
  assert.equal((await running).outcome, "aborted");
  assert.equal(api.calls.at(-1), "DELETE /things/t1");
});

Deno.test("what does not load or validate is told with its place", async () => {
  using project = smallProject("http://127.0.0.1:1", { "plans/bad.yaml": "execution:\n  steps: [{ node: mak }]\n" });
  const isPlaced = (thrown) =>
    thrown instanceof aat.Problem && /bad\.yaml:2:\d+: .*did you mean "make"/.test(thrown.message);
  assert.throws(() => aat.loadPlan(project.at("plans/bad.yaml")), isPlaced);
  const [found] = (await aat.validateProject(project.path)).filter(({ severity }) => severity === "error");
  assert.equal(found.code, "unknown-node");
  assert.equal(found.source.line, 2);
  assert.equal((await aat.validateProject(project.at("nowhere")))[0].code, "no-manifest");
  const document = `${ROOT}/examples/arazzo/cart.arazzo.yaml`;
  await assert.rejects(aat.loadWorkflow(document, "fill-car"), /did you mean "fill-cart"/);
  assert.deepEqual(await aat.validateDocument(document), []);
  assert.ok((await aat.validateDocument(project.at("graph.yaml"))).some(({ code }) => code === "missing-key"));
});

Deno.test("the three query functions", () => {
  const text = '{"items": [{"id": 9007199254740993, "n": 2}, {"id": 1, "n": 0}]}';
  assert.equal(String(aat.gjson(text, "items.#(n>1).id")), "9007199254740993");
  assert.deepEqual(aat.jsonPath(aat.parseJson(text), "$.items[*].n"), [2, 0]);
  assert.deepEqual(['{"a": 1}', "[7]"].map(aat.parseJson), [{ a: 1 }, [7]]);
  assert.deepEqual(aat.xpath("<a><b>1</b><b>2</b></a>", "//b"), ["1", "2"]);
  assert.equal(aat.xpath("<a><b/></a>", "count(//b)"), 1);
});
