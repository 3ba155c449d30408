// Kills a run on the sandbox at 30 seeded moments. A relay in front of the shop decides when, and counts what is in flight.
import assert from "node:assert/strict";
import { Random } from "../../lib/core/random.ts";
import { recoverRuns } from "../../lib/suites/graph/recovery/runs.ts";
import { openShop } from "../sandbox/client.ts";
import { Folder, resultOf, ROOT, serve, spawnAat } from "../support/mod.ts";

/** Nine requests: four that build a paid order, a read, and a cleanup of four. */
const PLAN = `
  execution:
    steps:
      - { id: cart, node: createCart }
      - { id: add, node: addItem, values: { sku: SKU-1001, quantity: 1 } }
      - { id: checkout, node: checkoutCart, dependsOn: [add] }
      - { id: pay, node: chargePayment }
      - { id: confirm, node: getOrder, dependsOn: [pay] }`;
const REQUESTS = 9;
const KINDS = { createCart: "carts", checkoutCart: "orders" };

/** Every request dies unheard, dies unanswered, and dies just after its answer; three more go at a random delay. */
function moments(random) {
  const fixed = ["before", "after", "answered"].flatMap((when) =>
    Array.from({ length: REQUESTS }, (_, index) => ({ at: index + 1, when, delay: random.below(3) }))
  );
  const loose = Array.from(
    { length: 3 },
    () => ({ at: 1 + random.below(6), when: "answered", delay: 3 + random.below(12) }),
  );
  return [...fixed, ...loose];
}

Deno.test("after a kill at any moment, recover leaves only what it lists", async () => {
  using project = new Folder().copy(`${ROOT}/examples/shop`).write({ "plans/buy.yaml": PLAN });
  const all = moments(new Random(Deno.env.get("AAT_FUZZ_SEED") ?? 7));
  assert.equal(all.length, 30);
  for (const moment of all) {
    await using shop = await openShop();
    let count = 0;
    const kill = () => child.kill("SIGKILL");
    const relay = (origin) =>
      serve(async ({ method, path, headers, body }) => {
        const when = !path.includes("oauth") && ++count === moment.at && moment.when;
        if (when === "before") {
          kill();
          await ended;
          return {};
        }
        const answer = await fetch(origin + path, { method, headers, body: body || undefined });
        const text = await answer.text();
        if (when === "after") {
          kill();
          await ended;
        }
        if (when === "answered") setTimeout(() => Promise.try(kill).catch(() => {}), moment.delay);
        return new Response(text || null, answer);
      });
    await using shopRelay = relay(shop.shopUrl);
    await using payRelay = relay(shop.paymentsUrl);
    const flags = `--oas-validate off --var shopUrl=${shopRelay.url} --var paymentsUrl=${payRelay.url}`;
    const child = spawnAat(`run plan buy ${flags}`, { cwd: project.path });
    const ended = resultOf(child);
    const { output } = await ended;
    assert.ok(count >= moment.at, output);

    const items = [];
    const options = { signal: new AbortController().signal, listeners: [] };
    for await (const recovery of recoverRuns(project.at("_output/runs"), [], options)) items.push(...recovery.items);
    await Array.fromAsync(recoverRuns(project.at("_output/runs"), [], { ...options, forget: true }));
    const listed = items.filter(({ state }) => state !== "cleaned" && state !== "already-gone");
    const left = Object.entries(await shop.admin("state")).flatMap(([kind, ids]) => ids.map(() => kind));
    const story = JSON.stringify({ moment, items, left });
    assert.ok(listed.length <= 1 && listed.every(({ state }) => state !== "failed"), story);
    assert.ok(left.length === 0 || (left.length === 1 && left[0] === KINDS[listed[0]?.node]), story);
  }
});
