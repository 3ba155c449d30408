// examples/shop, through the real command.
import assert from "node:assert/strict";
import { SHOP_PROJECT } from "../../lib/sandbox/project.ts";
import { Folder, ROOT } from "../support/mod.ts";
import { openShop } from "./client.ts";

const PLAN_COUNT = Object.keys(SHOP_PROJECT).filter((path) => path.startsWith("plans/")).length;

/** Runs a command that must succeed and leave nothing in the shop, and gives its JSON. */
async function run(command, options = {}) {
  await using shop = await openShop({ grpcPort: 0, ...options });
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  const vars = ["shopUrl", "paymentsUrl", "grpcUrl"].map((name) => `--var ${name}=${shop[name]}`).join(" ");
  const result = await project.aat(`${command} --json ${vars}`);
  assert.equal(result.code, 0, result.output);
  assert.deepEqual(Object.values(await shop.admin("state")).flat(), []);
  assert.deepEqual((await shop.admin("faults")).filter(({ strikes }) => strikes > 0), []);
  return result.json;
}

Deno.test("the shop example validates without a warning", async () => {
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  const { code, output } = await project.aat("validate --strict");
  assert.equal(code, 0, output);
});

Deno.test("the demo plan retries once and cleans up through its chain", async () => {
  const { steps, cleanup } = await run("run plan checkout");
  assert.equal(steps[0].retries, 1);
  assert.deepEqual(cleanup.map(({ node }) => node), ["recheckOrder", "cancelOrder", "deleteOrder", "deleteCart"]);
});

Deno.test("every shop plan passes in both regions, and none sets off a planted fault", async () => {
  const batches = [run("run batch --parallel 4"), run("run batch --parallel 4 --env eu", { bugs: true })];
  for (const { summary } of await Promise.all(batches)) assert.equal(summary.passed_plans, PLAN_COUNT);
});

Deno.test("the shop's layers make a matrix with duplicates", async () => {
  const { summary } = await run("run batch recipes/purchase --layer-group standard,express --layer-group gear,apparel");
  assert.equal(summary.passed_plans, 6);
  assert.equal(summary.skipped_plans, 3);
});

Deno.test("the shop's overlay turns a checkout into an expected refusal", async () => {
  const { steps } = await run("run plan cart --overlay overlays/eu-overnight.yaml");
  assert.equal(steps.at(-1).status, 422);
  assert.equal(steps.at(-1).passed, true);
});
