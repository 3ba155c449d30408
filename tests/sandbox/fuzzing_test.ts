// Fuzzing the shop finds every planted fault, and nothing without them.
import assert from "node:assert/strict";
import { Folder, ROOT } from "../support/mod.ts";
import { openShop } from "./client.ts";

const SWEEPS = [
  "lifecycle --fuzz createCart,addItem,checkoutCart,chargePayment,shipOrder,deliverShipment,returnOrder --fuzz-pairs",
  "lifecycle --fuzz refundPayment --fuzz-input amount",
  "cart --fuzz listProducts,applyCoupon",
  "paging --fuzz listOrders",
  "pay-once --fuzz cancelOrder",
  "grpc-payment --fuzz chargeOverGrpc",
];

async function run(shop, project, command) {
  const vars = ["shopUrl", "paymentsUrl", "grpcUrl"].map((name) => `--var ${name}=${shop[name]}`).join(" ");
  const { json, code, output } = await project.aat(`run ${command} --json ${vars}`);
  assert.ok(code < 2, output);
  return json;
}

Deno.test("the shop's planted faults are all found, and each saved plan tells the two shops apart", async () => {
  await using broken = await openShop({ grpcPort: 0, bugs: true });
  await using sound = await openShop({ grpcPort: 0 });
  using project = new Folder().copy(`${ROOT}/examples/shop`);
  const sweep = (shop, flags) => Promise.all(SWEEPS.map((one) => run(shop, project, `plan ${one} ${flags}`)));
  const [found, clean] = await Promise.all([sweep(broken, "--fuzz-save saved"), sweep(sound, "")]);
  const faults = await broken.admin("faults");
  const failing = found.flatMap(({ findings = [] }) => findings.filter(({ fails }) => fails));
  assert.deepEqual(faults.filter(({ strikes }) => strikes === 0), []);
  assert.equal(faults.length >= 12, true);
  assert.deepEqual(failing.length, faults.length);
  assert.deepEqual(clean.map(({ outcome }) => outcome), SWEEPS.map(() => "passed"));
  for (const smallest of ["amount=65536", "parcels=10, weightGrams=30000", "body.saveCard=true"]) {
    assert.ok(
      failing.some(({ sent }) => sent === smallest),
      `${smallest} in ${failing.map(({ sent }) => sent).join("; ")}`,
    );
  }
  const [red, green] = await Promise.all(
    [broken, sound].map((shop) => run(shop, project, `batch ${project.at("saved")} --parallel 20`)),
  );
  assert.deepEqual(red.summary.failed_plans, faults.length);
  assert.deepEqual(green.summary.passed_plans, faults.length);
  for (const { error } of red.runs) assert.match(error, /^fuzzing found 1 /);
  for (const shop of [broken, sound]) assert.deepEqual(Object.values(await shop.admin("state")).flat(), []);
});
