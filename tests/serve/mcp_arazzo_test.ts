// aat arazzo serve, through the official client.
import assert from "node:assert/strict";
import { openShop } from "../sandbox/client.ts";
import { Folder, ROOT } from "../support/mod.ts";
import { connect, TRANSPORTS } from "./client.ts";

function examples() {
  const copied = (path) => [path, Deno.readFileSync(`${ROOT}/examples/${path}`)];
  const paths = [
    "arazzo/cart.arazzo.yaml",
    "arazzo/order.arazzo.yaml",
    "arazzo/token.openapi.yaml",
    "shop/openapi.yaml",
  ];
  return new Folder(Object.fromEntries(paths.map(copied)));
}

for (const transport of TRANSPORTS) {
  Deno.test(`over ${transport}, every Arazzo tool answers`, async () => {
    await using shop = await openShop();
    using folder = examples();
    await using mcp = await connect(
      folder,
      `arazzo serve --dir arazzo --server http://127.0.0.1:8765=${shop.shopUrl}`,
      transport,
    );
    const unused = new Set(await mcp.names());
    const json = async (name, args) => (unused.delete(name), JSON.parse(await mcp.call(name, args)));

    assert.deepEqual((await json("list_workflows")).map(({ id }) => id), ["sign-in", "fill-cart", "buy"]);
    assert.equal((await json("describe_workflow", { workflow_id: "fill-cart" })).inputs.sku.type, "string");
    const ran = await json("run_workflow", { workflow_id: "fill-cart", inputs: { sku: "SKU-1006" } });
    assert.deepEqual(ran, { kind: "success", outputs: { subtotal: 3200 } });
    assert.equal((await json("run_workflow", { workflow_id: "sign-in" })).outputs.token, "[REDACTED]");
    const dry = await mcp.call("run_workflow", { workflow_id: "sign-in", dry_run: true });
    assert.ok(dry.includes('"dryRun"') && !dry.includes("aat-shop-secret"), dry);
    const failed = await mcp.refused("run_workflow", { workflow_id: "fill-cart", inputs: { sku: "SKU-0000" } });
    assert.equal(JSON.parse(failed).code, "RUNTIME_SUCCESS_CRITERIA_FAILED");
    assert.match(await mcp.refused("run_workflow", { workflow_id: "by" }), /did you mean "buy"/);

    const { endpoints, securitySchemes } = await json("describe_openapi", { file_path: "shop/openapi.yaml" });
    assert.ok(endpoints.some(({ operationId }) => operationId === "addItem") && securitySchemes.length === 2);
    folder.write({
      "shop/new.arazzo.yaml": (await json("generate_workflow", { file_path: "shop/openapi.yaml" })).yaml,
    });
    assert.equal((await json("validate_spec", { file_path: "shop/new.arazzo.yaml" })).valid, true);
    const schema = {
      type: "object",
      properties: { email: { type: "string", format: "email" }, age: { type: "integer", minimum: 18 } },
    };
    assert.deepEqual(await json("generate_example", { schema }), { email: "aat@aat.example", age: 18 });
    assert.deepEqual([...unused], []);

    folder.write({ "arazzo/order.arazzo.yaml": folder.read("arazzo/order.arazzo.yaml").replace("steps:", "stpes:") });
    assert.match((await json("list_workflows")).at(-1).error, /order\.arazzo\.yaml:\d+/);
    assert.equal((await json("validate_spec", { file_path: "arazzo/order.arazzo.yaml" })).valid, false);
  });
}

Deno.test("--allowed-dir holds against paths, links, sources and references", async () => {
  using folder = examples().write({
    "private.yaml": "type: string\nexample: private words\n",
    "arazzo/ref.yaml": { openapi: "3.0.3", paths: {}, components: { schemas: { A: { $ref: "../private.yaml" } } } },
  });
  Deno.symlinkSync(folder.at("shop"), folder.at("arazzo/link"));
  await using mcp = await connect(folder, "arazzo serve arazzo/cart.arazzo.yaml --allowed-dir arazzo");
  assert.match(await mcp.call("describe_openapi", { file_path: "arazzo/token.openapi.yaml" }), /getToken/);
  for (
    const file_path of [
      "shop/openapi.yaml",
      "arazzo/../shop/openapi.yaml",
      "arazzo/link/openapi.yaml",
      "shop/none.yaml",
    ]
  ) {
    for (const name of ["validate_spec", "generate_workflow", "describe_openapi"]) {
      assert.match(await mcp.refused(name, { file_path }), /is outside the allowed folders \(arazzo\)/);
    }
  }
  assert.match(await mcp.refused("describe_openapi", { file_path: "arazzo/ref.yaml" }), /outside the allowed/);
  assert.match(await mcp.refused("generate_example", { schema: { $ref: "private.yaml" } }), /outside the allowed/);
  assert.match(
    await mcp.call("validate_spec", { file_path: "arazzo/cart.arazzo.yaml" }),
    /"valid": false.*outside the allowed/s,
  );
  // The documents that the user chose to serve keep their own sources.
  assert.match(await mcp.call("run_workflow", { workflow_id: "fill-cart", dry_run: true }), /\/carts/);
});
