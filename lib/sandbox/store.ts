/** Everything that clients have created, in memory. */
import type { JsonObject } from "../core/json.ts";
import type { Bill, Line, Region } from "./catalogue.ts";
import { Refusal } from "./refusal.ts";

export type Cart = {
  cartId: string;
  status: "open" | "checked_out";
  customerEmail: string;
  customerName?: string;
  coupon?: string;
  lines: Line[];
};

export type OrderStatus = "created" | "paid" | "shipped" | "delivered" | "returned" | "cancelled";
export type Order = Bill & {
  orderId: string;
  status: OrderStatus;
  customerEmail: string;
  lines: Line[];
  shippingTier: string;
  deliveryDate?: string;
  note?: string;
  cancelReason?: string;
  returnedSkus?: string[];
};

export type Shipment = { orderId: string; reads: number; shown: JsonObject };
export type PaymentEvent = { kind: "AUTHORIZED" | "CAPTURED" | "REFUNDED"; amount: number; time: number };
export type Payment = { orderId: string; key?: string; remaining: number; events: PaymentEvent[]; shown: JsonObject };

/** The resources of one kind. Each belongs to a region, and other regions cannot see it. */
class Table<T> {
  readonly rows = new Map<string, { region: Region; value: T }>();
  count = 0;

  constructor(readonly name: string, private readonly prefix: string) {}

  add(region: Region, make: (id: string) => T): T {
    const id = `${this.prefix}_${String(++this.count).padStart(4, "0")}`;
    const value = make(id);
    this.rows.set(id, { region, value });
    return value;
  }

  /** Throws a 404 unless it exists. Without a region, any will do. */
  get(id: unknown, region?: Region): T {
    const row = this.rows.get(id as string);
    if (row && (!region || row.region === region)) return row.value;
    throw new Refusal(404, `${this.name.toUpperCase()}_NOT_FOUND`, `no ${this.name} has this ID`);
  }

  all(region?: Region): T[] {
    return [...this.rows.values()].filter((row) => !region || row.region === region).map((row) => row.value);
  }
}

export class Store {
  readonly carts = new Table<Cart>("cart", "cart");
  readonly orders = new Table<Order>("order", "ord");
  readonly payments = new Table<Payment>("payment", "pay");
  readonly refunds = new Table<{ orderId: string }>("refund", "ref");
  readonly shipments = new Table<Shipment>("shipment", "shp");
  /** Each is called after anything may have changed. */
  readonly watchers = new Set<() => void>();

  private get tables(): Table<unknown>[] {
    return [this.carts, this.orders, this.payments, this.refunds, this.shipments];
  }

  deleteOrder(orderId: string): void {
    for (const { rows } of [this.orders, this.payments, this.refunds, this.shipments]) {
      for (const [id, row] of rows) if (row.value.orderId === orderId) rows.delete(id);
    }
  }

  /** The IDs of the live resources, by kind. */
  state(): Record<string, string[]> {
    return Object.fromEntries(this.tables.map((table) => [`${table.name}s`, [...table.rows.keys()]]));
  }

  reset(): void {
    for (const table of this.tables) {
      table.rows.clear();
      table.count = 0;
    }
    this.changed();
  }

  changed(): void {
    for (const watcher of this.watchers) watcher();
  }
}

/** Throws a 409 unless the order is in one of the given states. */
export function inState(order: Order, ...allowed: OrderStatus[]): Order {
  if (allowed.includes(order.status)) return order;
  throw new Refusal(409, "INVALID_TRANSITION", `the order is ${order.status}; it must be ${allowed.join(" or ")}`);
}
