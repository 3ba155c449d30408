// Workflows, recipes, layers and mutations.
import assert from "node:assert/strict";
import { reply, serve } from "../../support/mod.ts";
import { assertOutcomes, ITEM_NODES, itemStore, Project } from "./project.ts";

const node = (name, inputs, outputs, rest) => ({ call: `POST /${name}`, inputs, outputs, ...rest });
const OPTIONAL = { optional: true };
const NODES = {
  list: node("list", {}, { rows: "row[]" }),
  order: node("order", { sku: OPTIONAL, tier: { default: "slow" }, note: OPTIONAL, coupon: OPTIONAL }, {
    orderId: "string",
  }, { satisfies: ["order"] }),
  card: node("card", { orderId: "string", tier: OPTIONAL }, {}, { requires: ["order"] }),
  gift: node("gift", { orderId: "string", sku: { default: { from: "list.rows", select: { field: "sku" } } } }),
  coupon: node("coupon", { target: "string", code: OPTIONAL }, { coupon: "string" }),
  points: node("points", { orderId: "string", coupon: OPTIONAL, amount: OPTIONAL }),
  check: node("check", { orderId: "string" }),
  audit: node("audit"),
};
const flow = (steps, rest) => ({ execution: { steps, ...rest } });
const FILES = {
  "workflows/base.yaml": flow([
    { node: "list" },
    {
      node: "order",
      selections: { row: { from: "list.rows", filter: "row.n > 0" } },
      values: { sku: { fromSelection: "row.sku" }, note: { locked: true }, coupon: "AUTOWIRE?" },
    },
    { slot: "pay", dependsOn: ["order"] },
    { id: "done", node: "check", dependsOn: ["pay", "unknown"], values: { orderId: "AUTOWIRE" } },
  ], { verification: [{ node: "check", purpose: "base" }, { node: "audit" }] }),
  "workflows/card.yaml": flow([{ node: "card", values: { orderId: "PLACEHOLDER" } }], {
    verification: [{ node: "check", purpose: "card" }],
  }),
  "workflows/gift.yaml": flow([{ node: "gift", values: { orderId: "AUTOWIRE" } }], { cleanup: [{ node: "audit" }] }),
  "workflows/coupon.yaml": flow([{ node: "coupon", values: { target: "AUTOWIRE", code: "AUTOWIRE" } }, {
    id: "again",
    node: "coupon",
    values: { target: "{{coupon.coupon}}" },
  }]),
  "workflows/points.yaml": flow([{
    node: "points",
    values: { orderId: "AUTOWIRE", coupon: "AUTOWIRE?", amount: "AUTOWIRE" },
  }]),
  "layers/fast.yaml": { name: "fast", inputs: { tier: "bare", "order.tier": "fast" } },
  "layers/other.yaml": { name: "pooled", inputs: { "order.tier": ["pooled"] } },
};
const WORKFLOWS = [
  {
    name: "Buy",
    template: "workflows/base.yaml",
    slots: [{ name: "pay", options: ["Card", "Gift"], default: "Card" }],
  },
  { name: "Card", kind: "slot", template: "workflows/card.yaml" },
  { name: "Gift", kind: "slot", template: "workflows/gift.yaml", inject: { tier: "gift", note: "ignored" } },
  {
    name: "Coupon",
    kind: "addon",
    template: "workflows/coupon.yaml",
    after: ["gift", "order"],
    wire: { target: "$after.orderId", code: "MANUAL" },
  },
  { name: "Points", kind: "addon", template: "workflows/points.yaml", after: "order", priority: 5 },
];
const recipe = (selection, overrides) => ({ kind: "recipe", selection: { workflow: "buy", ...selection }, overrides });
const answer = () => ({
  rows: [{ sku: "A", n: 0 }, { sku: "B", n: 1 }, { sku: "C", n: 2 }],
  orderId: "o1",
  coupon: "c1",
});

function shop(server, plans) {
  return new Project(server, {
    nodes: NODES,
    graph: { workflows: WORKFLOWS },
    manifest: { workflows: "workflows" },
    files: FILES,
    plans,
  });
}

Deno.test("a recipe composes slots, addons, wiring, overrides and layers", async () => {
  await using server = serve(answer);
  using project = shop(server, {
    plain: recipe(),
    gift: recipe({ choices: { pay: "gift" }, layers: ["fast"] }),
    addons: recipe({ addons: ["Points", "Coupon"] }, { values: { "inc1_points.amount": "9", "order.coupon": "own" } }),
    byInput: recipe({ choices: { pay: "gift" } }, {
      selections: { "order.sku": { strategy: "last" }, "gift.sku": { strategy: "index", index: 1 } },
    }),
    changed: recipe({ layers: ["pooled", "fast"] }, {
      selections: { "order.row": { strategy: "last" } },
      assertions: { order: [{ type: "fieldEquals", path: "orderId", value: "o2" }] },
    }),
  });
  const runs = await project.runAll();
  const ids = (name) => runs[name].steps.map(({ stepId }) => stepId).join(" ");
  const step = (name, id) => runs[name].steps.find(({ stepId }) => stepId === id);
  assert.equal(ids("plain"), "list order card done verify_audit verify_check");
  assert.deepEqual(step("plain", "order").inputs, {
    sku: "B",
    tier: "slow",
  });
  assert.equal(step("plain", "verify_check").description, "card");
  assert.equal(step("plain", "card").validation.results[0].type, "status");
  assert.deepEqual(runs.plain.metadata.plan.execution.steps[3].dependsOn, ["card", "order"]);
  assert.equal(ids("gift"), "list order gift done verify_check verify_audit");
  assert.deepEqual(step("gift", "order").inputs, { sku: "B", tier: "gift" });
  assert.equal(runs.gift.cleanup[0].node, "audit");
  assert.equal(ids("addons"), "list order inc0_coupon inc0_again inc1_points card done verify_audit verify_check");
  assert.deepEqual(["inc0_coupon", "inc0_again", "inc1_points"].map((id) => step("addons", id).inputs), [
    { target: "o1" },
    { target: "c1" },
    { orderId: "o1", coupon: "c1", amount: "9" },
  ]);
  assert.deepEqual(step("changed", "order").inputs, {
    sku: "C",
    tier: "fast",
  });
  assert.equal(step("changed", "order").resolutions[1].layer, "fast");
  assert.deepEqual(["order", "gift"].map((id) => step("byInput", id).inputs.sku), ["C", "B"]);
  assertOutcomes(runs, { changed: /expected "o2", got "o1"/ });
  const layered = await project.runPlan(0, "plain --layer fast --layer pooled");
  assert.equal(layered.archive.steps[1].inputs.tier, "pooled");
  assert.equal(layered.archive.steps[2].inputs.tier, "bare");
  assert.match((await project.expect(0, "plan list")).stdout, /gift +recipe +buy \(pay=gift; layers: fast\)/);
  assert.match(
    (await project.expect(0, "validate workflow")).stdout,
    /Points: +OK \(addon\)\n\nWorkflow validation: OK/,
  );
});

Deno.test("a composition error names the file and line that caused it", async () => {
  await using server = serve(answer);
  const head = "kind: recipe\nselection:\n  workflow: Buy\n";
  const cases = [
    [
      "kind: recipe\nselection:\n  workflow: Bye",
      "plans/0.yaml:3",
      /workflow "Bye" not found \(did you mean "Buy"\?\)/,
    ],
    [`${head}  choices:\n    pya: Card`, "plans/1.yaml:5", /unknown slot "pya"/],
    [`${head}  choices:\n    pay: Cash`, "plans/2.yaml:5", /"Cash" is not an option of the slot "pay"/],
    [`${head}  addons:\n    - Card`, "plans/3.yaml:5", /"Card" is a slot option, not an addon/],
    [`${head}  addons: [Points]`, "workflows/points.yaml:7", /nothing feeds the AUTOWIRE of input "amount"/],
    [`${head}  layers: [fsat]`, "plans/5.yaml:4", /layer "fsat" not found/],
    [`${head}overrides:\n  values:\n    ordr.sku: A`, "plans/6.yaml:6", /no step "ordr" \(did you mean "order"\?\)/],
    [`${head}overrides:\n  values:\n    order.note: "{{done.x}}"`, "plans/7.yaml:6", /check has no output "x"/],
  ];
  using project = shop(server, Object.fromEntries(cases.map(([text], index) => [index, text])));
  project.write({ "layers/odd.yaml": { name: "odd", inputs: { teir: "x" } } });
  const { stdout } = await project.expect(1, "validate");
  for (const [, place, message] of cases) assert.match(stdout, new RegExp(`${message.source}.*\\n *--> ${place}:`));
  assert.match(stdout, /"teir" matches no node input \(did you mean "tier"\?\)/);
  assert.match(stdout, /dependsOn cycle detected/);
});

Deno.test("mutations run as siblings, shared or each on its own copy of the earlier steps", async () => {
  const store = itemStore();
  await using server = serve((request) =>
    request.method !== "PUT" ? store(request) : request.json?.n > 0 ? {} : reply(request.json ? 422 : 400, {})
  );
  const mutations = [{ name: "zero", set: { n: 0 }, expectStatus: [422] }, {
    name: "null n",
    set: { n: null },
    expectStatus: ["4xx"],
  }, { name: "broken", rawBody: '{"n": {{', expectStatus: [400] }];
  const plan = (
    rest,
  ) => [{ node: "create" }, {
    node: "put",
    values: { id: "{{create.id}}" },
    assertions: [{ type: "status", expect: 200 }],
    mutations,
    ...rest,
  }];
  using project = new Project(server, {
    nodes: {
      ...ITEM_NODES,
      put: {
        call: "PUT /items/{{id}}",
        body: '{"n": {{n}}}',
        inputs: { id: "string", n: { type: "integer", default: 1 } },
      },
    },
    plans: {
      isolated: plan({ mutationScope: "isolated" }),
      shared: plan(),
      wrong: [...plan({ mutations: [{ name: "fine", set: { n: 2 }, expectStatus: [400] }, mutations[0]] }), {
        node: "read",
      }],
      raw: [{ node: "put", values: { id: "x" }, rawBody: "not json", expectFailure: { status: [400] } }],
    },
  });
  const runs = await project.runAll();
  const sent = (name) =>
    runs[name].steps.filter(({ node }) => node === "put").map(({ stepId, inputs }) => `${stepId} ${inputs.id}`);
  assertOutcomes(runs, {
    isolated: "passed",
    shared: "passed",
    raw: "passed",
    wrong: /step "put--fine" \(put\) expected failure with status 400, but got 200/,
  });
  assert.deepEqual(sent("isolated"), ["put i1", "put--zero i2", "put--null n i3", "put--broken i4"]);
  assert.deepEqual(sent("shared"), ["put i5", "put--zero i5", "put--null n i5", "put--broken i5"]);
  assert.equal(runs.isolated.steps[2].stepId, "create__zero");
  assert.deepEqual(runs.wrong.steps.map(({ passed }) => passed), [true, true, false, true]);
  assert.equal(store.items.size, 0);
  assert.deepEqual(runs.shared.steps.slice(3).map(({ request }) => request.body), [{ n: null }, '{"n": {{']);
  assert.equal((await project.runPlan(0, "wrong --no-mutations")).archive.steps.length, 3);
});
