import assert from "node:assert/strict";
import { draftRecipe } from "../../lib/assist/draft/mod.ts";
import { Model } from "../../lib/assist/model/client.ts";
import { startSandbox } from "../../lib/sandbox/mod.ts";
import { Workspace } from "../../lib/suites/graph/workspace.ts";
import { Folder, resultOf, ROOT, spawnAat } from "../support/mod.ts";
import { KEY, standIn } from "./stand_in.ts";

const SHOP = `${ROOT}/examples/shop`;
const PICK = {
  workflow: "purchase",
  description: "A gift",
  choices: { payment: "gift card" },
  addons: "coupon",
  layers: [],
};

function draft(server, project = SHOP) {
  const workspace = new Workspace({ manifest: `${project}/aat-project.yaml`, autoOverlay: false });
  const model = new Model({ endpoint: server.url, model: "m", provider: "anthropic" });
  return draftRecipe(workspace, "buy three, as aat-shop-secret", { model });
}

Deno.test("slips are mended, errors go back to the model, and no credential goes with them", async () => {
  await using server = standIn({ workflow: "Purchse" }, PICK, { values: { quantiti: 3 } }, {
    values: { quantity: "3" },
  });
  const { yaml, plan } = await draft(server);
  assert.match(yaml, /workflow: Purchase[^]*payment: Gift Card[^]*Coupon[^]*\.quantity: 3\n/);
  assert.ok(plan.steps.some(({ node }) => node.name === "applyCoupon"));
  assert.match(server.requests[1].json.messages[2].content, /"Purchse" is not on offer \(did you mean "Purchase"/);
  assert.match(server.requests[3].json.messages[2].content, /"quantiti" is not one of those listed/);
  assert.doesNotMatch(server.requests.map(({ body }) => body) + yaml, /aat-shop-secret|pay-demo-key/);
});

Deno.test("an input that draws on one group of a pool is shown only that group's values", async () => {
  using shop = new Folder().copy(SHOP);
  shop.write({ "graph.yaml": shop.read("graph.yaml").replaceAll("poolRef: skus", "poolRef: skus.apparel") });
  await using server = standIn(PICK, {});
  await draft(server, shop.path);
  const asked = server.requests[1].json.messages[0].content;
  assert.equal(/SKU-1006/.test(asked), true, asked);
  assert.equal(/SKU-1001/.test(asked), false, asked);
});

Deno.test("a draft that stays wrong, reads the environment, or finds no workflow is refused", async () => {
  const cases = [
    [["words"], /after 2 corrections:\nthe answer is not a JSON object/, 3],
    [[PICK, { values: { note: "{{env.HOME}}" } }], /may not read environment variables/, 4],
    [[{ workflow: null, description: "no flights here" }], /no workflow for this request: no flights here/, 1],
  ];
  for (const [answers, message, count] of cases) {
    await using server = standIn(...answers);
    await assert.rejects(draft(server), message);
    assert.equal(server.requests.length, count);
  }
});

Deno.test("aat prompt saves, traces and asks; it runs what the user adjusted, and nothing unanswered", async () => {
  await using shop = await startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0 });
  await using model = standIn(PICK, { values: { quantity: 3 } }, PICK, {});
  using folder = new Folder().copy(SHOP);
  const words = `prompt buy --var shopUrl=${shop.shopUrl} --var paymentsUrl=${shop.paymentsUrl}`;
  const child = spawnAat(`${words} --save mine --trace`, { cwd: folder.path, env: model.env, stdin: "piped" });
  const input = child.stdin.getWriter();
  const type = (text) => input.write(new TextEncoder().encode(text));
  await type("a\n");
  let shown = "";
  let edited = false;
  for await (const text of child.stdout.values({ preventCancel: true })) {
    const path = /Edit (.*), then press Enter/.exec(shown += new TextDecoder().decode(text))?.[1];
    if (!path || edited) continue;
    edited = true;
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace("quantity: 3", "quantity: 1"));
    await type("\n\n");
    await input.close();
  }
  const { code, stderr } = await resultOf(child);
  assert.equal(code, 0, shown + stderr);
  assert.match(shown, /Execute this plan\? \[Y\/n\/a\(djust\)\][^]*PASSED \(/);
  assert.match(folder.read("plans/mine.yaml"), /quantity: 1/);
  assert.match(folder.read(/Archive: (.*)/.exec(shown)[1]), /"quantity": ?1/);
  const trace = folder.read(/Trace: (traces.trace-.*)/.exec(stderr)[1]);
  const calls = JSON.parse(trace).calls.map(({ purpose, inputTokens }) => [purpose, inputTokens]);
  assert.deepEqual(calls, [["select workflow", 11], ["fill inputs", 11]]);
  assert.ok(!trace.includes(KEY));

  const silent = await folder.aat(`${words} --save full --save-full`, { env: model.env });
  assert.match(silent.stdout, /Aborted: nothing was run/);
  assert.equal(folder.list("_output/runs", /archive/).length, 1);
  const workspace = new Workspace({ manifest: folder.at("aat-project.yaml"), autoOverlay: false });
  assert.ok(folder.read("plans/full.yaml").includes("execution:") && workspace.loadPlan("full").steps.length > 3);
  const unconfigured = await folder.aat(words);
  assert.equal(unconfigured.code, 2);
  assert.equal(/no model is configured/.test(unconfigured.stderr), true);
});
