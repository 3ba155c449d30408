/** Failures whose class is known from how they are made. Each changes one exchange, or the project's spec. */
import { reply } from "../../support/mod.ts";

const [BUG, DRIFT, FLAKE] = ["Backend Implementation Bug", "Specification Drift", "Environment / Test Flake"];
const refuse = (status, code, message) => () => reply(status, { error: { code, message } });
const page = (status, text) => () =>
  reply(status, `<html><body><h1>${text}</h1></body></html>`, { "content-type": "text/html" });
const edit = (change) => async (forward) => {
  const real = await forward();
  const body = await real.json();
  return reply(real.status, change(body) ?? body);
};
const restatus = (status) => async (forward) => reply(status, await (await forward()).json());
const sending = (change) => (forward, { json }) => (change(json), forward(JSON.stringify(json)));
const text = (change) => async (forward) => {
  const real = await forward();
  return reply(real.status, change(await real.text()), { "content-type": "application/json" });
};
const [CARTS, ITEMS, CHECKOUT, PAY] = [/POST .*carts$/, /POST .*items$/, /POST .*checkout$/, /POST .*charges$/];
const [ORDER, CART, PRODUCTS, STOCK] = [/GET .*orders\//, /GET .*carts\//, /GET .*products/, /GET .*inventory/];

/** A class, a name, a plan, and either the request to catch with its answer, or a text of the spec with its new form. */
// deno-fmt-ignore
export const INJECTIONS = [
  [BUG, "null pointer", "checkout", CHECKOUT, refuse(500, "INTERNAL", "Cannot read properties of undefined (reading 'rate')")],
  [BUG, "stack trace page", "cart", CART, page(500, "ZeroDivisionError in discount.py, line 41")],
  [BUG, "JSON cut short", "checkout", ORDER, text((body) => body.slice(0, -25))],
  [BUG, "NaN in JSON", "checkout", CHECKOUT, text((body) => body.replace(/"tax":\d+/, '"tax":NaN'))],
  [BUG, "total off by one", "checkout", ORDER, edit((order) => void order.total++)],
  [BUG, "payment not recorded", "checkout", ORDER, edit((order) => void (order.status = "created"))],
  [BUG, "negative subtotal", "cart", CART, edit((cart) => void (cart.subtotal *= -1))],
  [BUG, "coupon ignored", "cart", /coupon$/, edit((cart) => void (cart.discount = 0))],
  [BUG, "line lost", "cart", CART, edit((cart) => void cart.lines.pop())],
  [BUG, "id is null", "checkout", CHECKOUT, edit((order) => void (order.orderId = null))],
  [BUG, "order vanishes", "checkout", ORDER, refuse(404, "NOT_FOUND", "no such order")],
  [BUG, "zero quantity accepted", "negative/bad-items", ITEMS, sending((item) => item && (item.quantity ||= 1))],
  [BUG, "wrong total, found at payment", "checkout", CHECKOUT, edit((order) => void (order.total += 100))],
  [BUG, "valid cart refused", "checkout", CHECKOUT, refuse(409, "EMPTY_CART", "the cart has no items")],
  [BUG, "unrounded money", "checkout", CHECKOUT, edit((order) => void (order.tax += 0.3333))],
  [BUG, "search finds nothing", "search", PRODUCTS, edit((found) => void (found.products = []))],

  [DRIFT, "field renamed", "checkout", CARTS, edit(({ cartId, ...rest }) => ({ id: cartId, ...rest }))],
  [DRIFT, "envelope added", "cart", PRODUCTS, edit((body) => ({ data: body }))],
  [DRIFT, "money as text", "checkout", CHECKOUT, edit((order) => void (order.total = (order.total / 100).toFixed(2)))],
  [DRIFT, "field retired", "checkout", ORDER, edit((order) => void delete order.totalDisplay)],
  [DRIFT, "state renamed", "checkout", ORDER, edit((order) => void (order.status = "payment_received"))],
  [DRIFT, "200 for 201", "checkout", CHECKOUT, restatus(200)],
  [DRIFT, "new required field", "checkout", CHECKOUT, refuse(422, "INVALID", "billingAddressId is required")],
  [DRIFT, "request field dropped", "checkout", CHECKOUT, sending((body) => body.comment = body.note)],
  [DRIFT, "route moved", "cart", /coupon$/, page(404, "Cannot POST this address")],
  [DRIFT, "method changed", "checkout", ITEMS, refuse(405, "METHOD_NOT_ALLOWED", "use PUT")],
  [DRIFT, "422 for 409", "negative/ship-unpaid", /ship$/, restatus(422)],
  [DRIFT, "error code renamed", "negative/ship-unpaid", /ship$/, edit(({ error }) => void (error.code = "ORDER_NOT_PAID"))],
  [DRIFT, "lower quantity cap", "cart", ITEMS, refuse(400, "INVALID", "quantity: 3 is above the maximum of 2")],
  [DRIFT, "spec: request needs more", "checkout", "required: [shippingTier]", "required: [shippingTier, phone]"],
  [DRIFT, "spec: response has more", "checkout", "required: [paymentId, orderId,", "required: [fee, paymentId, orderId,"],
  [DRIFT, "spec: new id format", "checkout", "cartId: { type: string }", "cartId: { type: string, format: uuid }"],

  [FLAKE, "gateway down", "checkout", CHECKOUT, page(502, "Bad Gateway")],
  [FLAKE, "deploy in progress", "cart", PRODUCTS, refuse(503, "UNAVAILABLE", "no healthy upstream")],
  [FLAKE, "gateway timeout", "checkout", PAY, page(504, "Gateway Time-out")],
  [FLAKE, "rate limit", "checkout", ITEMS, refuse(429, "SLOW_DOWN", "too many requests")],
  [FLAKE, "deadlock", "checkout", CHECKOUT, refuse(500, "INTERNAL", "pq: deadlock detected")],
  [FLAKE, "database restarting", "checkout", CARTS, refuse(500, "INTERNAL", "FATAL: the database system is starting up")],
  [FLAKE, "no answer", "checkout", ORDER, "hang"],
  [FLAKE, "connection dropped", "cart", CART, () => new Response(new ReadableStream({ pull: (c) => c.error("dropped") }))],
  [FLAKE, "payments down", "checkout", PAY, "dead"],
  [FLAKE, "key rotated", "checkout", PAY, refuse(401, "UNAUTHORIZED", "unknown API key")],
  [FLAKE, "token service down", "cart", /oauth/, page(503, "Service Unavailable")],
  [FLAKE, "captive portal", "cart", PRODUCTS, page(200, "Sign in to the guest network")],
  [FLAKE, "stock used up by other tests", "checkout", ITEMS, sending((item) => item.sku = "SKU-1005")],
  [FLAKE, "fixture deleted", "checkout", STOCK, refuse(404, "NOT_FOUND", "no product SKU-1004")],
  [FLAKE, "replica lags", "checkout", STOCK, edit(({ sku }) => ({ sku, status: "ERROR", errorCode: "STALE_READ", errorMessage: "the replica is behind" }))],
  [FLAKE, "firewall", "cart", CARTS, page(403, "Request blocked")],
];

/** Written after the rules had been changed to suit {@link INJECTIONS}. No rule has been changed to suit these. */
// deno-fmt-ignore
export const LATER_INJECTIONS = [
  [BUG, "constraint violation", "lifecycle", /ship$/, refuse(500, "INTERNAL", 'null value in column "carrier_id" violates not-null constraint')],
  [BUG, "panic with no body", "cart", ITEMS, () => reply(500)],
  [BUG, "debug print before the JSON", "checkout", ORDER, text((body) => `Notice: undefined index tax\n${body}`)],
  [BUG, "body written twice", "cart", CART, text((body) => body + body)],
  [BUG, "refund not deducted", "lifecycle", /refunds$/, edit((refund) => void (refund.remaining += refund.amount))],
  [BUG, "wrong currency", "cart", PRODUCTS, edit((body) => void (body.currency = "EUR"))],
  [BUG, "unpaid order ships", "negative/ship-unpaid", /ship$/, () => reply(201, { shipmentId: "shp_1" })],
  [BUG, "another product's stock", "checkout", STOCK, () => ({ sku: "SKU-1004", status: "OK", available: 0 })],
  [BUG, "redirect loop", "checkout", ORDER, (_, { path }) => reply(302, undefined, { location: path })],
  [BUG, "paid order cannot ship", "lifecycle", /ship$/, refuse(409, "INVALID_TRANSITION", "a created order cannot ship")],

  [DRIFT, "snake case", "checkout", PAY, text((body) => body.replace(/([a-z])Id"/g, '$1_id"'))],
  [DRIFT, "price becomes an object", "cart", PRODUCTS, edit(({ products }) => products.forEach((one) => one.price = { cents: one.price }))],
  [DRIFT, "bare list", "cart", PRODUCTS, edit(({ products }) => products)],
  [DRIFT, "version retired", "cart", CARTS, refuse(410, "GONE", "v1 was switched off")],
  [DRIFT, "now asynchronous", "checkout", PAY, () => reply(202, { jobId: "job_1" })],
  [DRIFT, "upper-case states", "checkout", CHECKOUT, edit((order) => void (order.status = order.status.toUpperCase()))],
  [DRIFT, "tier withdrawn", "checkout", CHECKOUT, refuse(400, "INVALID", "shippingTier: choose ground or air")],
  [DRIFT, "header needed", "checkout", CARTS, refuse(400, "INVALID", "missing header X-Api-Version")],
  [DRIFT, "XML answers", "checkout", ORDER, () => reply(200, "<order><status>paid</status></order>", { "content-type": "application/xml" })],
  [DRIFT, "spec: shorter notes", "checkout", "note: { type: string, maxLength: 500 }", "note: { type: string, maxLength: 5 }"],

  [FLAKE, "origin unreachable", "cart", CART, page(522, "Connection timed out")],
  [FLAKE, "pool exhausted", "checkout", CARTS, refuse(500, "INTERNAL", "sorry, too many clients already")],
  [FLAKE, "cache host lost", "cart", ITEMS, refuse(500, "INTERNAL", "getaddrinfo EAI_AGAIN cache")],
  [FLAKE, "disk full", "checkout", CHECKOUT, refuse(500, "INTERNAL", "write failed: No space left on device")],
  [FLAKE, "token expires midway", "checkout", ORDER, refuse(401, "UNAUTHORIZED", "the token has expired")],
  [FLAKE, "left-over record", "checkout", CARTS, refuse(409, "CONFLICT", "a cart for this customer already exists")],
  [FLAKE, "test coupon ran out", "cart", /coupon$/, refuse(422, "COUPON_EXPIRED", "SAVE10 expired yesterday")],
  [FLAKE, "ingress not yet routed", "cart", PRODUCTS, () => reply(404, "default backend - 404")],
  [FLAKE, "carrier stays down", "lifecycle", /GET .*shipments/, refuse(503, "UNAVAILABLE", "the carrier is not answering")],
  [FLAKE, "slow upload", "checkout", ITEMS, page(408, "Request Timeout")],
];
