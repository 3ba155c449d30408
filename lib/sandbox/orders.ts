/** An order's life after checkout: created, paid, shipped, delivered, returned; or cancelled before it ships. */
import { Random } from "../core/random.ts";
import { type Operation, operation, type ShopCall } from "./operation.ts";
import { Refusal } from "./refusal.ts";
import { inState, type Order, type Shipment } from "./store.ts";

function anyOrder({ store, input, region }: ShopCall): Order {
  return store.orders.get(input.orderId, region);
}

function anyShipment({ store, input, region }: ShopCall): Shipment {
  return store.shipments.get(input.shipmentId, region);
}

function serial(id: string): number {
  return Number(id.split("_")[1]);
}

function trackingNumber(seed: number, shipmentId: string): string {
  return `1Z${String(new Random(seed, shipmentId).below(1e9)).padStart(9, "0")}`;
}

export const ORDER_OPERATIONS: Record<string, Operation> = {
  listOrders: operation<{ limit?: number; customerEmail?: string; after?: string }>({
    run({ input: { limit = 20, customerEmail, after = "ord_0" }, region, store }) {
      const rest = store.orders.all(region).filter((order) =>
        serial(order.orderId) > serial(after) && (!customerEmail || order.customerEmail === customerEmail)
      );
      const orders = rest.slice(0, limit);
      const meta = rest.length > limit ? { after: orders[limit - 1].orderId } : {};
      return { status: 200, body: { orders, meta } };
    },
  }),
  getOrder: operation({ find: anyOrder, run: (_, order) => ({ status: 200, body: order }) }),
  deleteOrder: operation({
    find: anyOrder,
    run({ store }, order) {
      store.deleteOrder(order.orderId);
      return { status: 204 };
    },
  }),
  cancelOrder: operation<{ reason?: string }, Order>({
    find: (call) => inState(anyOrder(call), "created", "paid"),
    run: ({ input }, order) => ({
      status: 200,
      body: Object.assign(order, { status: "cancelled", cancelReason: input.reason }),
    }),
  }),
  shipOrder: operation<{ orderId: string; parcels: number; weightGrams: number }, Order>({
    delay: 600,
    find: (call) => inState(anyOrder(call), "paid"),
    run({ input, region, store, seed }, order) {
      order.status = "shipped";
      const shipment = store.shipments.add(region, (shipmentId) => ({
        orderId: order.orderId,
        reads: 0,
        shown: { shipmentId, status: "label_created", trackingNumber: trackingNumber(seed, shipmentId), ...input },
      }));
      return { status: 201, body: shipment.shown };
    },
  }),
  getShipment: operation({
    find: anyShipment,
    run({ latency }, shipment) {
      if (++shipment.reads <= 2) {
        const busy = new Refusal(503, "CARRIER_BUSY", "the carrier has not answered yet");
        throw Object.assign(busy, { headers: { "retry-after": String(Math.round(latency)) } });
      }
      if (shipment.reads > 3 && shipment.shown.status === "label_created") shipment.shown.status = "in_transit";
      return { status: 200, body: shipment.shown };
    },
  }),
  deliverShipment: operation<{ signedBy: string }, [Shipment, Order]>({
    find(call) {
      const shipment = anyShipment(call);
      return [shipment, inState(call.store.orders.get(shipment.orderId), "shipped")];
    },
    run({ input }, [shipment, order]) {
      order.status = "delivered";
      return { status: 200, body: Object.assign(shipment.shown, { status: "delivered", signedBy: input.signedBy }) };
    },
  }),
  returnOrder: operation<{ skus: string[] }, Order>({
    find: (call) => inState(anyOrder(call), "delivered"),
    run({ input }, order) {
      const stranger = input.skus.find((sku) => !order.lines.some((line) => line.sku === sku));
      if (stranger) throw new Refusal(422, "NOT_IN_ORDER", `${stranger} is not in this order`);
      return { status: 200, body: Object.assign(order, { status: "returned", returnedSkus: input.skus }) };
    },
  }),
};
