import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import grpc from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { openShop } from "./client.ts";

Deno.test("gRPC pays an order of either region, and streams its events until it is deleted", async () => {
  await using shop = await openShop({ grpcPort: 0 });
  shop.region = "eu";
  const input = await shop.reach("chargePayment");
  const payment = await shop.rpc("Charge", input);
  assert.deepEqual(payment, { ...input, paymentId: "pay_0001", status: "captured", currency: "EUR" });
  assert.equal((await shop.rpc("Charge", input)).code, grpc.status.FAILED_PRECONDITION);
  const kinds = [];
  for await (const { kind } of shop.rpc("WatchPayment", payment)) {
    kinds.push(kind);
    if (kind === "CAPTURED") await shop.rpc("Refund", { paymentId: "pay_0001", amount: 5 });
    if (kind === "REFUNDED") await shop.call("deleteOrder", input);
  }
  assert.deepEqual(kinds, ["AUTHORIZED", "CAPTURED", "REFUNDED"]);
  await assert.rejects(shop.rpc("WatchPayment", payment).toArray(), { code: grpc.status.NOT_FOUND });
});

Deno.test("gRPC refuses by status, and names bad fields in a BadRequest", async () => {
  await using shop = await openShop({ grpcPort: 0 });
  assert.equal((await shop.rpc("Charge", {}, "wrong")).code, grpc.status.UNAUTHENTICATED);
  assert.equal((await shop.rpc("Refund", { paymentId: "none" })).code, grpc.status.NOT_FOUND);
  assert.equal((await shop.rpc("Charge", Buffer.from([10, 200]))).code, grpc.status.INVALID_ARGUMENT);
  const refusal = await shop.rpc("Charge", { amount: -1, method: "card" });
  assert.equal(refusal.code, grpc.status.INVALID_ARGUMENT);
  const { root } = protobuf.parse(`syntax = "proto3";
    message Status { int32 code = 1; repeated Any details = 3; }
    message Any { string url = 1; bytes value = 2; }
    message BadRequest { repeated Field fields = 1; }
    message Field { string name = 1; }`);
  const [detail] = root.lookupType("Status").decode(refusal.metadata.get("grpc-status-details-bin")[0]).details;
  assert.equal(detail.url, "type.googleapis.com/google.rpc.BadRequest");
  assert.deepEqual(root.lookupType("BadRequest").decode(detail.value).fields.map((f) => f.name), [
    "order_id",
    "amount",
  ]);
});
