// An AAT plan and an Arazzo workflow as Deno tests. From the repository's root: deno test -A examples/library
import assert from "node:assert/strict";
import { loadPlan, loadWorkflow } from "../../lib/mod.ts";
// The practice shop stands in for your API. It is not part of the library's interface.
import { startSandbox } from "../../lib/sandbox/mod.ts";

const examples = `${import.meta.dirname}/..`;
const openShop = () => startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: false, latency: 0 });

Deno.test("checkout", async (test) => {
  await using shop = await openShop();
  const vars = { shopUrl: shop.shopUrl, paymentsUrl: shop.paymentsUrl };
  const running = loadPlan(`${examples}/shop/plans/checkout.yaml`, { vars }).run({
    signal: AbortSignal.timeout(60_000),
  });

  // Each step of the plan becomes a step of the test.
  for await (const event of running.events) {
    if (event.type !== "step-end") continue;
    const { stepId, passed, error, failure } = event.step;
    await test.step(stepId, () => assert.ok(passed, error ?? failure));
  }

  const { passed, error, outputs } = await running;
  assert.ok(passed, error);
  assert.partialDeepStrictEqual(outputs, { confirm: { status: "paid" } });
});

Deno.test("fill a cart", async () => {
  await using shop = await openShop();
  const workflow = await loadWorkflow(`${examples}/arazzo/cart.arazzo.yaml`, "fill-cart", {
    inputs: { sku: "SKU-1006" },
    servers: { "http://127.0.0.1:8765": shop.shopUrl },
  });
  const { outputs, error } = await workflow.run();
  assert.deepEqual(outputs, { subtotal: 3200 }, error);
});
