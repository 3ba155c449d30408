import assert from "node:assert/strict";
import grpc from "@grpc/grpc-js";
import { FAULTS } from "../../lib/sandbox/faults.ts";
import { openShop, OPERATIONS } from "./client.ts";

/** For each fault: input that sets it off, the finding, and input just short of it. */
const TRIGGERS = {
  "search-quote": [{ search: "' OR 1=1" }, "server-error", { search: '"' }],
  "page-size-zero": [{ limit: 0 }, "server-error", { limit: -1 }],
  "name-astral": [{ customerName: "😀" }, "server-error", { customerName: "é名" }],
  "email-null": [{ customerEmail: null }, "schema-violation", { customerEmail: undefined }],
  "quantity-overflow": [{ quantity: 2 ** 64 }, "server-error", { quantity: 2 ** 31 }],
  "quantity-fraction": [{ quantity: 1.5 }, "schema-violation", { quantity: "1.5" }],
  "coupon-control-character": [{ code: "a\0" }, "no-response", { code: " \t" }],
  "coupon-format-string": [{ code: "%s%n" }, "server-error", { code: "10%" }],
  "note-length": [{ note: "a".repeat(256) }, "server-error", { note: "a".repeat(255) }],
  "tier-case": [{ shippingTier: "STANDARD" }, "schema-violation", { shippingTier: "PIGEON" }],
  "impossible-date": [{ deliveryDate: "2026-13-45" }, "no-response", { deliveryDate: "soon" }],
  "blank-reason": [{ reason: "  " }, "server-error", { reason: " a" }],
  "save-card": [{ saveCard: true }, "server-error", { saveCard: false }],
  "method-missing": [{ method: undefined }, "schema-violation", { method: null }],
  "reference-traversal": [{ reference: "../../x" }, "server-error", { reference: "a..b" }],
  "refund-threshold": [{ amount: 65536 }, "server-error", { amount: 65535 }],
  "heaviest-load": [{ parcels: 10, weightGrams: 30000 }, "server-error", { parcels: 10, weightGrams: 29999 }],
  "unknown-property": [{ extra: "x" }, "server-error", { signedBy: "" }],
  "empty-return": [{ skus: [] }, "server-error", { skus: ["x"] }],
};

async function findingOf(shop, fault, change) {
  const input = { ...await shop.reach(fault.operationId), ...change };
  if (!fault.grpc) return (await shop.send(fault.operationId, input)).finding;
  return (await shop.rpc("Charge", input)).code === grpc.status.INTERNAL ? "server-error" : undefined;
}

Deno.test("each fault strikes on its trigger, not short of it, and only when planted", async () => {
  await using buggy = await openShop({ bugs: true, grpcPort: 0 });
  await using sound = await openShop({ grpcPort: 0 });
  for (const fault of FAULTS) {
    const [trigger, finding, near] = TRIGGERS[fault.id];
    assert.equal(await findingOf(buggy, fault, trigger), finding, fault.id);
    assert.equal(await findingOf(buggy, fault, near), undefined, fault.id);
    assert.equal(await findingOf(sound, fault, trigger), undefined, fault.id);
  }
  const struck = (await buggy.admin("faults")).map(({ id, strikes }) => [id, strikes > 0]);
  assert.deepEqual(struck, Object.keys(TRIGGERS).map((id) => [id, true]));
});

Deno.test("a deep fault is out of reach until the flow has built its state", async () => {
  await using shop = await openShop({ bugs: true });
  const { orderId } = await shop.reach("shipOrder");
  assert.equal(await shop.call("returnOrder", { orderId, skus: [] }), "409 INVALID_TRANSITION");
});

Deno.test("docs/sandbox.md lists each fault", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/sandbox.md", import.meta.url));
  assert.deepEqual(FAULTS.filter(({ id }) => !page.includes(`\`${id}\``)), []);
});

const ODD_VALUES = [undefined, null, true, -1, 1.5, 2 ** 64, "", "__proto__", "\ud800", "a".repeat(70_000), [[]], {}];

Deno.test("without bugs, no odd value or body gets an answer outside the OpenAPI file", async () => {
  await using shop = await openShop();
  for (const [id, { requestBody }] of Object.entries(OPERATIONS).filter(([, { requestBody }]) => requestBody)) {
    let input = await shop.reach(id);
    for (const raw of ["{", "null", "[]", '{"__proto__": {}}', `"${"a".repeat(1 << 20)}"`]) {
      assert.equal(await shop.call(id, input, { raw }), "400 INVALID_REQUEST", `${id} ${raw.slice(0, 20)}`);
    }
    if (requestBody.required) assert.equal(await shop.call(id, input, { raw: "" }), "400 INVALID_REQUEST");
    for (const name of Object.keys(input).filter((name) => !OPERATIONS[id].path.includes(name))) {
      for (const value of ODD_VALUES) {
        if (typeof await shop.call(id, { ...input, [name]: value }) !== "string") input = await shop.reach(id);
      }
    }
  }
  for (const text of ["%", "%00", "a%2Fb", "constructor", "", "1e2"]) {
    assert.match(await shop.call("getOrder", { orderId: text }), /^40[04] /);
    assert.match(await shop.call("checkInventory", { sku: text }), /^400 /);
    for (const name of ["limit", "after", "customerEmail"]) {
      assert.match(await shop.call("listOrders", { [name]: text }), /^400 /);
    }
  }
});
