import assert from "node:assert/strict";
import { startSandbox } from "../../lib/sandbox/mod.ts";
import { SHOP_PROJECT } from "../../lib/sandbox/project.ts";
import { openShop } from "./client.ts";

const NOTHING = { carts: [], orders: [], payments: [], refunds: [], shipments: [] };

Deno.test("an order goes through its whole life, and deleting it and its cart leaves nothing", async () => {
  await using shop = await openShop();
  await shop.call("refundPayment", await shop.reach("refundPayment"));
  assert.deepEqual(await shop.admin("state"), {
    carts: ["cart_0001"],
    orders: ["ord_0001"],
    payments: ["pay_0001"],
    refunds: ["ref_0001"],
    shipments: ["shp_0001"],
  });
  const order = await shop.call("getOrder", { orderId: "ord_0001" });
  assert.equal(order.status, "returned");
  assert.equal(order.discount, 1480);
  assert.equal(order.tax, 1099);
  assert.equal(order.totalDisplay, "$159.19");
  assert.equal(await shop.call("cancelOrder", { orderId: "ord_0001" }), "409 INVALID_TRANSITION");
  assert.equal((await shop.call("getCart", { cartId: "cart_0001" })).status, "checked_out");
  await shop.call("deleteOrder", { orderId: "ord_0001" });
  await shop.call("deleteCart", { cartId: "cart_0001" });
  assert.deepEqual(await shop.admin("state"), NOTHING);
});

Deno.test("regions have their own prices, rules and resources", async () => {
  await using shop = await openShop();
  const american = await shop.reach("applyCoupon");
  assert.equal(await shop.call("applyCoupon", { ...american, code: "EU-ONLY" }), "422 COUPON_NOT_AVAILABLE");
  shop.region = "eu";
  assert.equal(await shop.call("applyCoupon", american), "404 CART_NOT_FOUND");
  const input = await shop.reach("checkoutCart");
  assert.equal(await shop.call("checkoutCart", { ...input, shippingTier: "overnight" }), "422 TIER_NOT_AVAILABLE");
  await shop.call("applyCoupon", { cartId: input.cartId, code: "FREESHIP" });
  const order = await shop.call("checkoutCart", input);
  assert.equal(order.shipping, 0);
  assert.equal(order.tax, 2467);
  assert.equal(order.totalDisplay, "€148.00");
  shop.region = "constructor";
  assert.equal(await shop.call("listProducts"), "404 REGION_NOT_FOUND");
});

Deno.test("credentials are checked unless auth is off", async () => {
  await using shop = await openShop();
  const client = "client_id=aat-shop&client_secret=aat-shop-secret&grant_type=password&username=demo";
  assert.equal((await shop.login(`${client}&password=demo`)).token_type, "Bearer");
  assert.equal((await shop.login(`${client}&password=no`)).error, "invalid_grant");
  assert.equal((await shop.login("grant_type=client_credentials")).error, "invalid_client");
  const wrong = { headers: { "authorization": "Bearer no", "x-api-key": "no" } };
  assert.equal(await shop.call("listProducts", {}, wrong), "401 UNAUTHORIZED");
  assert.equal(await shop.call("refundPayment", {}, wrong), "401 UNAUTHORIZED");
  await using open = await openShop({ auth: false });
  assert.equal((await open.call("listProducts", { category: "apparel" }, wrong)).products.length, 2);
});

Deno.test("each token has one stale read, and each shipment two 503s", async () => {
  await using shop = await openShop();
  const stock = async () => (await shop.call("checkInventory", { sku: "SKU-1004" })).status;
  assert.equal(await stock(), "ERROR");
  assert.equal(await stock(), "OK");
  shop.token = (await shop.login()).access_token;
  assert.equal(await stock(), "ERROR");
  const { shipmentId } = await shop.reach("deliverShipment");
  assert.equal((await shop.send("getShipment", { shipmentId })).headers.get("retry-after"), "0");
  const track = () => shop.call("getShipment", { shipmentId });
  assert.equal(await track(), "503 CARRIER_BUSY");
  assert.equal((await track()).status, "label_created");
  assert.equal((await track()).status, "in_transit");
});

Deno.test("payments refuse what cannot pay, replay by key, and refund through a form", async () => {
  await using shop = await openShop();
  const input = await shop.reach("chargePayment");
  const charge = (change, options) => shop.call("chargePayment", { ...input, ...change }, options);
  assert.equal(await charge({ method: "card", cardNumber: "4000000000000002" }), "402 CARD_DECLINED");
  assert.equal(await charge({ method: "giftcard", giftCardCode: "GC-10-DEMO" }), "402 INSUFFICIENT_FUNDS");
  assert.equal(await charge({ amount: 1 }), "422 AMOUNT_MISMATCH");
  const keyed = { headers: { "idempotency-key": "k" } };
  assert.deepEqual(await charge({}, keyed), await charge({}, keyed));
  assert.equal(await charge({}), "409 INVALID_TRANSITION");
  const refund = (raw) =>
    shop.call("refundPayment", {}, { raw, headers: { "content-type": "application/x-www-form-urlencoded" } });
  assert.equal((await refund("paymentId=pay_0001&amount=19")).remaining, 15900);
  assert.equal(await refund("paymentId=pay_0001&amount=15901"), "422 REFUND_TOO_LARGE");
  assert.equal((await refund("paymentId=pay_0001")).amount, 15900);
  assert.equal(await refund("paymentId=pay_0001"), "409 ALREADY_REFUNDED");
});

Deno.test("orders come a page at a time, and a reset starts again from nothing", async () => {
  await using shop = await openShop();
  for (let i = 0; i < 3; i++) await shop.reach("chargePayment");
  const first = await shop.call("listOrders", { limit: 2 });
  const second = await shop.call("listOrders", { limit: 2, after: first.meta.after });
  assert.equal(first.orders.length, 2);
  assert.equal(second.orders[0].orderId, "ord_0003");
  assert.deepEqual(second.meta, {});
  assert.deepEqual((await shop.call("listOrders", { customerEmail: "b@example.com" })).orders, []);
  await fetch(`${shop.shopUrl}/admin/reset`, { method: "POST" });
  assert.deepEqual(await shop.admin("state"), NOTHING);
  assert.equal((await shop.reach("addItem")).cartId, "cart_0001");
  assert.equal(await (await fetch(`${shop.paymentsUrl}/openapi.yaml`)).text(), SHOP_PROJECT["openapi.yaml"]);
});

Deno.test("a port in use is named, whichever service wants it", async () => {
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  for (const option of ["shopPort", "paymentsPort", "grpcPort"]) {
    await assert.rejects(startSandbox({ shopPort: 0, paymentsPort: 0, grpcPort: 0, [option]: taken.addr.port }), {
      name: "Problem",
      message: new RegExp(`cannot listen on 127.0.0.1:${taken.addr.port}: the port is in use`),
    });
  }
});

Deno.test("the embedded project is the examples/shop folder", () => {
  const read = (folder, prefix) =>
    [...Deno.readDirSync(folder)].filter(({ name }) => name !== "_output").flatMap(({ name, isDirectory }) =>
      isDirectory
        ? read(new URL(`${name}/`, folder), `${prefix}${name}/`)
        : [[prefix + name, Deno.readTextFileSync(new URL(name, folder))]]
    );
  assert.deepEqual(SHOP_PROJECT, Object.fromEntries(read(new URL("../../examples/shop/", import.meta.url), "")));
});
