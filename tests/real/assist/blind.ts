/**
 * Model-labelled failures, written without sight of the triage rules, their verdicts or the other sets.
 * The set measures the rules only while neither is fitted to the other.
 */
import { reply } from "../../support/mod.ts";
import {
  BUG,
  CART,
  CARTS,
  CHECKOUT,
  DRIFT,
  edit,
  FLAKE,
  ITEMS,
  ORDER,
  page,
  PAY,
  PRODUCTS,
  refuse,
  restatus,
  sending,
  STOCK,
  text,
} from "./faults.ts";

const TOKEN = /POST .*oauth\/token$/;
const COUPON = /POST .*coupon$/;
const LIST = /GET .*orders\?/;
const SHIP = /POST .*ship$/;
const TRACK = /GET .*shipments\//;
const DELIVER = /POST .*deliver$/;
const CANCEL = /POST .*cancel$/;
const RETURN = /POST .*returns$/;
const REFUND = /POST .*refunds$/;
const answer = (status, body, headers = {}) => () => reply(status, body, headers);
const without = (header) => (forward, { headers }) => (headers.delete(header), forward());

/** In the form of `INJECTIONS`. */
// deno-fmt-ignore
export const BLIND_INJECTIONS = [
  [BUG, "checkout throws on an order with no note", "paging", CHECKOUT,
    answer(500, { statusCode: 500, error: "Internal Server Error", message: "Cannot read properties of undefined (reading 'trim')" })],
  [BUG, "a second line breaks a unique index", "cart", ITEMS, async (forward) => {
    const cart = await (await forward()).json();
    const message = 'duplicate key value violates unique constraint "cart_lines_cart_id_key"';
    return cart.lines.length > 1 ? reply(500, { error: { code: "INTERNAL", message } }) : reply(200, cart);
  }],
  [BUG, "a refund throws behind the framework's default error body", "lifecycle", REFUND,
    answer(500, { timestamp: "2026-03-04T10:15:30.123+00:00", status: 500, error: "Internal Server Error", path: "/us/v1/payments/refunds" })],
  [BUG, "the coupon handler throws behind the default error page", "cart", COUPON, page(500, "Server Error (500)")],
  [BUG, "the subtotal ignores quantities", "cart", CART,
    edit((cart) => void (cart.subtotal = cart.products.reduce((sum, { price }) => sum + price, 0)))],
  [BUG, "a coupon is accepted and takes nothing off", "cart", COUPON, edit((cart) => void (cart.discount = 0))],
  [BUG, "a payment never marks its order paid", "checkout", ORDER, edit((order) => void (order.status = "created"))],
  [BUG, "the stored total loses the shipping", "checkout", ORDER, edit((order) => void (order.total -= order.shipping))],
  [BUG, "the idempotency key is ignored", "pay-once", PAY, without("idempotency-key")],
  [BUG, "the first page has no cursor", "paging", LIST, edit((list) => void (list.meta = {}))],
  [BUG, "a partial refund is subtracted twice", "lifecycle", REFUND, edit((refund) => void (refund.remaining -= refund.amount))],
  [BUG, "tax is not rounded to cents", "checkout", CHECKOUT, edit((order) => {
    const tax = order.subtotal * 0.0825;
    return { ...order, tax, total: order.subtotal + order.shipping + tax };
  })],
  [BUG, "shipping looks the order up by the wrong key", "lifecycle", SHIP, refuse(404, "NOT_FOUND", "Order not found")],
  [BUG, "a warning is printed ahead of the JSON", "cart", PRODUCTS,
    text((body) => `<br />\n<b>Warning</b>: Undefined array key "category" in <b>/var/www/src/Catalog.php</b> on line <b>48</b><br />\n${body}`)],
  [BUG, "a delivered order fails the return's state check", "lifecycle", RETURN,
    refuse(409, "INVALID_TRANSITION", "Cannot move an order from delivered to returned")],

  [DRIFT, "cartId is renamed id", "pay-once", CARTS, edit(({ cartId, ...cart }) => ({ id: cartId, ...cart }))],
  [DRIFT, "the total becomes an amount with a currency", "checkout", CHECKOUT,
    edit((order) => ({ ...order, total: { amount: order.total, currency: order.currency } }))],
  [DRIFT, "the order list moves to data and pagination", "paging", LIST,
    edit(({ orders, meta }) => ({ data: orders, pagination: { nextCursor: meta.after ?? null, hasMore: Boolean(meta.after) } }))],
  [DRIFT, "cancelled is respelled canceled", "pay-once", CANCEL, edit((order) => void (order.status = "canceled"))],
  [DRIFT, "adding an item answers 201", "lifecycle", ITEMS, restatus(201)],
  [DRIFT, "checkout now needs a shipping address", "cart", CHECKOUT,
    answer(422, { detail: [{ type: "missing", loc: ["body", "shippingAddress"], msg: "Field required" }] })],
  [DRIFT, "charges take a token in place of a card number", "checkout", PAY,
    refuse(400, "INVALID_REQUEST", "Raw card numbers are no longer accepted. Send a paymentMethodId instead.")],
  [DRIFT, "the coupon route has moved", "cart", COUPON, (_, { path }) =>
    reply(404, { message: `Cannot POST ${path}`, error: "Not Found", statusCode: 404 })],
  [DRIFT, "the v1 inventory endpoint is retired", "checkout", STOCK,
    answer(410, { title: "Gone", status: 410, detail: "This endpoint was retired on 2026-01-31. Use /v2/stock-levels." }, { "content-type": "application/problem+json" })],
  [DRIFT, "delivery is now a PUT", "lifecycle", DELIVER, answer(405, { detail: 'Method "POST" not allowed.' }, { allow: "PUT, OPTIONS" })],
  [DRIFT, "refunds take only JSON", "lifecycle", REFUND,
    refuse(415, "UNSUPPORTED_MEDIA_TYPE", "Content-Type must be application/json")],
  [DRIFT, "the express tier is renamed", "checkout", CHECKOUT,
    refuse(400, "VALIDATION_FAILED", "shippingTier must be one of: standard, priority, overnight")],
  [DRIFT, "products drop priceDisplay", "cart", PRODUCTS, edit(({ products }) => products.forEach((product) => delete product.priceDisplay))],
  [DRIFT, "a new carrier has tracking numbers of another form", "lifecycle", SHIP,
    edit((shipment) => ({ ...shipment, carrier: "dhl", trackingNumber: "JD014600003828590123" }))],
  [DRIFT, "the description requires a field that is not released yet", "pay-once",
    "required: [paymentId, orderId, status, amount, currency, method]", "required: [paymentId, orderId, status, amount, currency, method, capturedAt]"],

  [FLAKE, "the gateway has no backend during a deploy", "paging", CARTS, page(502, "502 Bad Gateway")],
  [FLAKE, "the mesh finds no healthy pod", "cart", PRODUCTS, answer(503, "no healthy upstream", { "content-type": "text/plain" })],
  [FLAKE, "the API gateway gives up on checkout", "lifecycle", CHECKOUT, answer(504, { message: "Endpoint request timed out" })],
  [FLAKE, "parallel jobs use up the rate limit", "paging", LIST,
    answer(429, { message: "API rate limit exceeded" }, { "retry-after": "1", "ratelimit-remaining": "0" })],
  [FLAKE, "the payments service is down", "pay-once", PAY, "dead"],
  [FLAKE, "the label printer never answers", "lifecycle", SHIP, "hang"],
  [FLAKE, "the client secret was rotated", "cart", TOKEN,
    answer(401, { error: "invalid_client", error_description: "Client authentication failed" })],
  [FLAKE, "the payments key has expired", "checkout", PAY, refuse(401, "UNAUTHORIZED", "Expired API key provided")],
  [FLAKE, "the firewall does not know the new CI runner", "checkout", STOCK, page(403, "403 Forbidden")],
  [FLAKE, "the shared database is out of connections", "pay-once", CHECKOUT,
    refuse(500, "INTERNAL", "FATAL: remaining connection slots are reserved for non-replication superuser connections")],
  [FLAKE, "earlier runs bought all the stock", "lifecycle", ITEMS, refuse(409, "OUT_OF_STOCK", "SKU-1003 is out of stock")],
  [FLAKE, "the seeded coupon has run out", "cart", COUPON, refuse(422, "COUPON_EXPIRED", "Coupon SAVE10 expired on 2026-06-30")],
  [FLAKE, "a product is missing since the database was restored", "lifecycle", ITEMS, sending((item) => void (item.sku = "SKU-1093"))],
  [FLAKE, "another team left a product in the catalogue", "cart", PRODUCTS, edit(({ products }) =>
    void products.push({ sku: "SKU-9001", name: "QA test product", category: "gear", price: 2500, priceDisplay: "$25.00", inStock: true }))],
  [FLAKE, "the carrier's queue is slower than the polling", "lifecycle", TRACK,
    edit((shipment) => void (shipment.status &&= "label_created"))],
];
