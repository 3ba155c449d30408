// aat mcp serve on the shop, through the official client.
import assert from "node:assert/strict";
import { openShop } from "../sandbox/client.ts";
import { deadUrl, Folder, HANG, ROOT, serve } from "../support/mod.ts";
import { connect, TRANSPORTS } from "./client.ts";
import { SECRET, smallProject } from "./project.ts";

const shopProject = () => new Folder().copy(`${ROOT}/examples/shop`);

const DRAFT = `execution:
  steps:
    - { id: cart, node: createCart }
    - id: add
      node: addItem
      values: { sku: SKU-1006, quantity: 4 }
      assertions:
        - { type: fieldEquals, path: subtotal, value: 1 }
`;

/** Every tool, in an order that works, with what its answer must hold. */
const CALLS = {
  list_nodes: [{}, /\| createCart \| POST \/carts \|/],
  describe_node: [{ node: "createCart" }, /Cleaned up by:\*\* deleteCart/],
  trace_workflow: [{ goal: "checkoutCart" }, /createCart.*addItem.*\| checkoutCart/s],
  inspect_template: [{ adapter: "addItem" }, /\{\{cartId\}\}/],
  list_adapters: [{}, /\| addItem \|/],
  get_data_flow: [{ node_from: "createCart", node_to: "addItem" }, /cartId → cartId/],
  get_response_shape: [{ node: "createCart" }, /addItem\.cartId/],
  find_workflows: [{ query: "coupon" }, /applyCoupon.*\| Coupon \| addon/s],
  list_workflows: [{}, /payment: .*Gift Card/],
  get_workflow_detail: [{ workflow: "purchase", addons: "Coupon", summary: false }, /## applyCoupon/],
  instantiate_workflow: [{ workflow: "Purchase", choices: "payment=Gift Card" }, /execution:\n {2}steps:/],
  list_concepts: [{}, /\| Applies to \|/],
  list_types: [{}, /\| sku \|/],
  list_value_pools: [{}, /SKU-1001/],
  explain_concept: [{ name: "sku" }, /addItem\.sku/],
  explain_field: [{ node: "addItem", field: "quantity" }, /min: 1/],
  get_node_documentation: [{ node: "addItem" }, /\*\*Inputs:\*\*.*\*\*Responses\*\*/s],
  get_workflow_documentation: [{ goal: "addItem" }, /# createCart.*# addItem/s],
  generate_doc_stub: [{ node: "addItem" }, /## Pitfalls/],
  list_undocumented_nodes: [{}, /- addItem/],
  list_oas_operations: [{ method: "post", keyword: "cart" }, /\| POST \/carts \| createCart/],
  get_oas_operation: [{ node: "addItem" }, /quantity: integer.*minimum 1/],
  get_oas_schema: [{ schema: "Cart" }, /lines: array of/],
  search_oas_schemas: [{ pattern: "^cart$" }, /# 1 schema/],
  list_oas_subtypes: [{ schema: "Cart" }, /0 subtypes/],
  validate_oas_request: [{ node: "addItem", payload: '{"sku":"SKU-1001","quantity":0}' }, /not valid.*\/quantity/s],
  build_oas_example: [{ node: "addItem", scenario: "minimal" }, /"sku": "SKU-/],
  validate_project: [{}, /Graph structure: OK/],
  validate_plan: [{ yaml: DRAFT }, /valid\. It runs 2 steps: cart, add/],
  render_request: [
    { yaml: DRAFT, step: "add" },
    /POST http:\S+\/us\/v1\/carts\/<cart\.cartId>\/items\n.*"quantity": 4/s,
  ],
  save_plan: [{ name: "drafts/socks", yaml: DRAFT }, /Saved plans\/drafts\/socks\.yaml/],
  list_saved_plans: [{}, /\| drafts\/socks \| plan \| 2 \|/],
  load_plan: [{ name: "drafts/socks" }, /value: 1 \}/],
  generate_fuzz_cases: [
    { plan: "drafts/socks", step: "add", mode: "negative", inputs: "quantity" },
    /quantity\.below-min.*pinned:/s,
  ],
  execute_plan: [{ name: "drafts/socks" }, /^Outcome: failed\. Run: run-.*deleteCart/s],
  list_archives: [{}, /# 1 run\n/],
  list_recent_failures: [{ limit: 1 }, /drafts\/socks \| failed/],
  inspect_archive: [{ run_id: "latest" }, /add +addItem +200 +FAIL/],
  analyze_failure: [{ run_id: "latest" }, /6400.*plans\/drafts\/socks\.yaml:8:.*"quantity": 4/s],
  triage_run: [{ run_id: "latest" }, /"stepId": "add".*expected 1, got 6400.*"by": "rules"/s],
  generate_plan: [
    { prompt: "buy with a coupon", save_as: "drafted" },
    /Saved plans\/drafted\.yaml.*addons: \[Coupon\]/s,
  ],
  get_sample_response: [{ node: "createCart", shape: true }, /cartId +string/],
  get_coverage: [{}, /Covered:.*createCart.*Never ran:.*checkoutCart/s],
  diff_archives: [{ run_id_1: "latest", run_id_2: "latest" }, /No change/],
};

for (const transport of TRANSPORTS) {
  Deno.test(`over ${transport}, every tool answers, and a draft is saved, run, explained and repaired`, async () => {
    await using shop = await openShop();
    using project = shopProject();
    const vars = `--var shopUrl=${shop.shopUrl} --var paymentsUrl=${shop.paymentsUrl}`;
    const answers = ['{"workflow": "Purchase", "addons": ["Coupon"]}', "{}"];
    await using model = serve(() => ({ choices: [{ message: { content: answers.shift() } }] }));
    const env = { AAT_LLM_ENDPOINT: model.url, AAT_LLM_MODEL: "stub" };
    await using mcp = await connect(project, `mcp serve --persona all ${vars}`, transport, env);
    assert.equal(mcp.client.getServerVersion().name, "aat:shop");
    assert.deepEqual(await mcp.names(), Object.keys(CALLS).sort());
    const mistake = await mcp.refused("save_plan", { name: "drafts/socks", yaml: DRAFT.replace("addItem", "addItm") });
    assert.match(mistake, /did you mean "addItem".*<yaml>:5:13/s);
    assert.deepEqual(project.list("plans/drafts"), []);
    for (const [name, [args, expected]] of Object.entries(CALLS)) {
      const text = await mcp.call(name, args);
      assert.match(text, expected, name);
      assert.doesNotMatch(text, /aat-shop-secret|pay-demo-key|\bundefined\b|\[object/, name);
    }

    const unpicked = await mcp.call("render_request", { plan: "cart", step: "addDearest" });
    assert.match(unpicked, /"sku": "<from:browse\.products>"/);
    const [failed] = /run-[\w-]+/.exec(await mcp.call("list_archives"));
    const rendered = await mcp.call("render_request", { plan: "drafts/socks", step: "add", run_id: failed });
    const [sent] = /POST \S+/.exec(await mcp.call("inspect_archive", { run_id: failed, step: "add" }));
    assert.ok(rendered.includes(`${sent}\n`), rendered);
    await mcp.call("save_plan", { name: "drafts/socks", yaml: DRAFT.replace("value: 1 ", "value: 6400 ") });
    const progress = [];
    const onprogress = ({ message }) => progress.push(message);
    assert.match(await mcp.call("execute_plan", { name: "drafts/socks" }, { onprogress }), /^Outcome: passed/);
    assert.equal(progress[0], "cart (createCart)");
    assert.match(await mcp.call("diff_archives", { run_id_1: failed, run_id_2: "latest" }), /\| failed \| passed \|/);
    assert.deepEqual(Object.values(await shop.admin("state")).flat(), []);
  });

  Deno.test(`over ${transport}, cancelling a call stops its run and cleans up`, async () => {
    await using api = serve(({ path }) => (path.startsWith("/slow") ? HANG : { id: "t1" }));
    using project = smallProject(api.url);
    await using mcp = await connect(project, "mcp serve --persona test", transport);
    const controller = new AbortController();
    const running = mcp.call("execute_plan", { name: "wait" }, { signal: controller.signal });
    await api.received(2);
    assert.match(await mcp.call("list_nodes"), /3 nodes/);
    controller.abort();
    await assert.rejects(running);
    await api.received(3);
    assert.deepEqual(api.calls, ["POST /things", "GET /slow/t1", "DELETE /things/t1"]);
  });
}

const VALUES = { node: "addItem", goal: "addItem", description: "a cart", adapter: "addItem", run_id: "latest" };

Deno.test("each persona has its own tools, resources and prompts, and all of them answer", async () => {
  using project = shopProject();
  await project.aat("run plan cart --var shopUrl=" + deadUrl());
  const counts = {
    api: { tools: 24, resources: 7, prompts: 3 },
    test: { tools: Object.keys(CALLS).length - 13, resources: 8, prompts: 3 },
    all: { tools: Object.keys(CALLS).length, resources: 9, prompts: 6 },
  };
  await Promise.all(
    Object.entries(counts).map(async ([persona, expected]) => {
      await using mcp = await connect(project, `mcp serve --persona ${persona}`);
      const { client } = mcp;
      const uris = [
        ...(await client.listResources()).resources.map(({ uri }) => uri),
        ...(await client.listResourceTemplates()).resourceTemplates
          .map(({ uriTemplate }) =>
            uriTemplate.replace(/flow\/\{name\}/, "flow/Gift%20Card").replace(/\{\w+\}/, "addItem")
          ),
      ];
      const { prompts } = await client.listPrompts();
      assert.equal((await mcp.names()).length, expected.tools);
      assert.equal(uris.length, expected.resources);
      assert.equal(prompts.length, expected.prompts);
      for (const uri of uris) assert.match((await client.readResource({ uri })).contents[0].text, /^[#{]/, uri);
      for (const { name, arguments: wanted } of prompts) {
        const args = Object.fromEntries(
          wanted.filter(({ required }) => required).map(({ name }) => [name, VALUES[name]]),
        );
        const [{ content }] = (await client.getPrompt({ name, arguments: args })).messages;
        assert.match(content.text, name === "debug_failing_test" ? /listProducts/ : /addItem/, name);
      }
      const ref = { type: "ref/resource", uri: "aat://template/{adapter}" };
      assert.deepEqual(
        (await client.complete({ ref, argument: { name: "adapter", value: "addI" } })).completion.values,
        ["addItem"],
      );
      if (persona === "api") assert.match(await mcp.call("describe_operation", { node: "addItem" }), /^# addItem/);
    }),
  );
});

Deno.test("tools see edits, hide credentials, bound their results and stay in their folders", async () => {
  await using api = serve(({ headers }) => ({
    id: "t1",
    size: 4,
    echo: headers.get("authorization"),
    password: "hunter2",
  }));
  using outside = new Folder({ "plan.yaml": "execution: { steps: [{ node: make }] }", "note.md": "private words" });
  using project = smallProject(api.url, { "notes/slow.md": "x".repeat(70_000) });
  Deno.symlinkSync(outside.path, project.at("plans/link"));
  Deno.symlinkSync(outside.at("missing.yaml"), project.at("plans/dangling.yaml"));
  Deno.symlinkSync(outside.at("note.md"), project.at("notes/make.md"));
  await using mcp = await connect(project, "mcp serve");

  assert.match(await mcp.call("execute_plan", { name: "wait" }), /print: from lua/);
  assert.deepEqual(mcp.errors, []);
  const told = await mcp.call("analyze_failure", { run_id: "latest" }) +
    await mcp.call("get_sample_response", { node: "slow" }) +
    await mcp.call("render_request", { step: "slow", inputs: { id: "a b" } });
  assert.match(told, /"password": "\[REDACTED\]".*\/slow\/a%20b\nAuthorization: \[REDACTED\]/s);
  assert.ok(!told.includes(SECRET) && !told.includes("hunter2"), told);
  assert.equal(api.requests.length, 3);

  project.write({
    "plans/own.yaml": "headers: { X-API-Key: a-key-in-a-plan }\nexecution: { steps: [{ node: make }] }",
  });
  const [, hidden] = /```yaml\n(.*)```/s.exec(await mcp.call("load_plan", { name: "own" }));
  assert.doesNotMatch(hidden, /a-key-in-a-plan/);
  assert.match(await mcp.refused("save_plan", { name: "own", yaml: hidden }), /already exists, so nothing was saved/);
  const forced = { name: "own", yaml: hidden, overwrite: true };
  assert.match(await mcp.refused("save_plan", forced), /where a credential was hidden/);
  assert.match(await mcp.call("get_node_documentation", { node: "slow" }), /AAT_LIMIT_RESULT_CHARACTERS/);

  const yaml = outside.read("plan.yaml");
  for (const name of ["../env", outside.at("plan"), "link/plan", "link/new", "dangling"]) {
    assert.match(await mcp.refused("load_plan", { name }), /outside the allowed|not a plan name/, name);
    assert.match(await mcp.refused("save_plan", { name, yaml }), /outside the allowed|not a plan name/, name);
  }
  assert.deepEqual(outside.list(), ["note.md", "plan.yaml"]);
  assert.match(await mcp.refused("get_node_documentation", { node: "make" }), /outside the allowed/);
  await project.aat(["run", "plan", "wait", "--output", outside.at("runs")]);
  const run = outside.at(outside.list("runs", /archive/)[0]);
  Deno.symlinkSync(`${run}/..`.replace("/archive.json/..", ""), project.at("_output/runs/linked"));
  for (const run_id of [run, "../../env.yaml", "linked"]) {
    assert.match(await mcp.refused("inspect_archive", { run_id }), /not a run id|outside the allowed/, run_id);
  }

  assert.ok(!(await mcp.names()).includes("get_oas_schema"));
  const pet = {
    oneOf: ["Cat", "Dog"].map((name) => ({ $ref: `#/components/schemas/${name}` })),
    discriminator: { propertyName: "kind" },
  };
  project.write({
    "api.yaml": {
      openapi: "3.0.3",
      paths: {},
      components: { schemas: { Pet: pet, Cat: { type: "object" }, Dog: { type: "object" } } },
    },
    "aat-project.yaml": `${project.read("aat-project.yaml")}oas: api.yaml\n`,
  });
  assert.ok((await mcp.names()).includes("get_oas_schema"));
  assert.match(await mcp.call("list_oas_subtypes", { schema: "Pet" }), /\| kind \|.*\| Cat \| Cat \|/s);
  project.write({ "graph.yaml": "version: 1.0.0\nnode: {}\n" });
  assert.match(await mcp.refused("list_nodes"), /did you mean "nodes"/);
  assert.match(await mcp.call("list_archives"), /\| wait \| failed/);
});
