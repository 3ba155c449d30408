/** Charges and refunds, for both HTTP and gRPC. */
import { own } from "../core/json.ts";
import { type Operation, operation } from "./operation.ts";
import { Refusal } from "./refusal.ts";
import { inState, type Order, type Payment } from "./store.ts";

const DECLINED_CARD = "4000000000000002";
/** Balances never go down, so that plans can run any number of times. */
const GIFT_CARDS: Record<string, number> = { "GC-10-DEMO": 1000, "GC-100-DEMO": 10_000, "GC-500-DEMO": 50_000 };

type Charge = {
  orderId: string;
  amount: number;
  method: "card" | "giftcard" | "paypal";
  cardNumber?: string;
  giftCardCode?: string;
  "Idempotency-Key"?: string;
};

function authorize({ method, amount, cardNumber, giftCardCode = "" }: Charge, order: Order): void {
  if (amount !== order.total) throw new Refusal(422, "AMOUNT_MISMATCH", `the order's total is ${order.total}`);
  if (method === "card") {
    if (!cardNumber) throw new Refusal(422, "CARD_REQUIRED", "paying by card needs cardNumber");
    if (cardNumber === DECLINED_CARD) throw new Refusal(402, "CARD_DECLINED", "the card was declined");
  } else if (method === "giftcard") {
    const balance = own(GIFT_CARDS, giftCardCode);
    if (balance === undefined) throw new Refusal(422, "GIFT_CARD_UNKNOWN", "no gift card has this giftCardCode");
    if (balance < amount) throw new Refusal(402, "INSUFFICIENT_FUNDS", `the gift card holds ${balance}`);
  }
}

export const PAYMENT_OPERATIONS: Record<string, Operation> = {
  chargePayment: operation<Charge, { order: Order; earlier?: Payment }>({
    delay: 350,
    find({ input, region, store }) {
      const order = store.orders.get(input.orderId, region);
      const key = input["Idempotency-Key"];
      const earlier = store.payments.all().find((paid) => key && paid.key === key && paid.orderId === order.orderId);
      return earlier ? { order, earlier } : { order: inState(order, "created") };
    },
    run({ input, region, store }, { order, earlier }) {
      if (earlier) return { status: 201, body: earlier.shown, headers: { "idempotent-replayed": "true" } };
      authorize(input, order);
      order.status = "paid";
      const { cardNumber: _card, giftCardCode: _code, "Idempotency-Key": key, ...shown } = input;
      const { amount, orderId } = input;
      const payment = store.payments.add(region, (paymentId) => ({
        orderId,
        key,
        remaining: amount,
        events: (["AUTHORIZED", "CAPTURED"] as const).map((kind) => ({ kind, amount, time: Date.now() })),
        shown: { paymentId, status: "captured", currency: order.currency, ...shown },
      }));
      return { status: 201, body: payment.shown };
    },
  }),
  refundPayment: operation<{ paymentId: string; amount?: number }, Payment>({
    find({ input, region, store }) {
      const payment = store.payments.get(input.paymentId, region);
      if (payment.remaining === 0) throw new Refusal(409, "ALREADY_REFUNDED", "the payment is refunded in full");
      return payment;
    },
    run({ input, region, store }, payment) {
      const { paymentId, amount = payment.remaining } = input;
      if (amount > payment.remaining) {
        throw new Refusal(422, "REFUND_TOO_LARGE", `only ${payment.remaining} is left to refund`);
      }
      payment.remaining -= amount;
      payment.events.push({ kind: "REFUNDED", amount, time: Date.now() });
      const body = { refundId: "", paymentId, amount, remaining: payment.remaining };
      store.refunds.add(region, (refundId) => {
        body.refundId = refundId;
        return { orderId: payment.orderId };
      });
      return { status: 201, body };
    },
  }),
};
