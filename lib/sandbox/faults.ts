/** The faults that `bugs` plants. No two share an operation, a protocol and a finding, so each is a finding of its own. */
import type { Input } from "./operation.ts";
import { isCalendarDate } from "./schema.ts";

/**
 * `crash` answers 500 (INTERNAL over gRPC), `hang-up` closes the connection, and `bare-error` refuses in an undocumented
 * shape; none of them changes anything. `accept` lets one bad field through, which then shows in the response.
 */
export type Effect = "crash" | "hang-up" | "bare-error" | { accept: string };

export interface Fault {
  id: string;
  description: string;
  operationId: string;
  /** Strikes over gRPC, instead of HTTP. */
  grpc?: true;
  effect: Effect;
  /** Sees the input before it is validated. */
  when(input: Input): boolean;
}

function matches(value: unknown, pattern: RegExp): boolean {
  return typeof value === "string" && pattern.test(value);
}

function atLeast(value: unknown, least: number): boolean {
  return typeof value === "number" && value >= least;
}

export const FAULTS: readonly Fault[] = [{
  id: "search-quote",
  description: "A single quote in the search text breaks the query.",
  operationId: "listProducts",
  effect: "crash",
  when: ({ search }) => matches(search, /'/),
}, {
  id: "page-size-zero",
  description: "A page size of 0 divides by zero.",
  operationId: "listOrders",
  effect: "crash",
  when: ({ limit }) => limit === 0,
}, {
  id: "name-astral",
  description: "A name with a character outside the Basic Multilingual Plane cannot be stored.",
  operationId: "createCart",
  effect: "crash",
  when: ({ customerName }) => matches(customerName, /[\u{10000}-\u{10ffff}]/u),
}, {
  id: "email-null",
  description: "A null email is stored and returned.",
  operationId: "createCart",
  effect: { accept: "customerEmail" },
  when: ({ customerEmail }) => customerEmail === null,
}, {
  id: "quantity-overflow",
  description: "A quantity beyond 64-bit integers overflows.",
  operationId: "addItem",
  effect: "crash",
  when: ({ quantity }) => atLeast(quantity, 2 ** 63),
}, {
  id: "quantity-fraction",
  description: "A fractional quantity is stored and returned.",
  operationId: "addItem",
  effect: { accept: "quantity" },
  when: ({ quantity }) => atLeast(quantity, 1) && !Number.isInteger(quantity),
}, {
  id: "coupon-control-character",
  description: "A control character in a coupon code kills the connection.",
  operationId: "applyCoupon",
  effect: "hang-up",
  when: ({ code }) => matches(code, /(?![\t\n\r])\p{Cc}/u),
}, {
  id: "coupon-format-string",
  description: "A coupon code is used as a format string.",
  operationId: "applyCoupon",
  effect: "crash",
  when: ({ code }) => matches(code, /%[sdnx]/),
}, {
  id: "note-length",
  description: "A note of 256 characters or more does not fit its column, though 500 are allowed.",
  operationId: "checkoutCart",
  effect: "crash",
  when: ({ note }) => matches(note, /^.{256}/su),
}, {
  id: "tier-case",
  description: "A shipping tier in the wrong case is stored and returned.",
  operationId: "checkoutCart",
  effect: { accept: "shippingTier" },
  when: ({ shippingTier }) =>
    matches(shippingTier, /^(standard|express|overnight)$/i) && matches(shippingTier, /[A-Z]/),
}, {
  id: "impossible-date",
  description: "A well-formed date that is not in the calendar kills the connection.",
  operationId: "checkoutCart",
  effect: "hang-up",
  when: ({ deliveryDate }) => matches(deliveryDate, /^\d{4}-\d\d-\d\d$/) && !isCalendarDate(deliveryDate as string),
}, {
  id: "blank-reason",
  description: "A reason made only of white space has no first word to index.",
  operationId: "cancelOrder",
  effect: "crash",
  when: ({ reason }) => matches(reason, /^\s+$/),
}, {
  id: "save-card",
  description: "saveCard: true, which the example's template never sends, was never finished.",
  operationId: "chargePayment",
  effect: "crash",
  when: ({ saveCard }) => saveCard === true,
}, {
  id: "method-missing",
  description: "A charge without a method is refused in a shape that the OpenAPI file does not describe.",
  operationId: "chargePayment",
  effect: "bare-error",
  when: ({ method }) => method === undefined,
}, {
  id: "reference-traversal",
  description: "Over gRPC, the reference is used as a file name, and ../ leads out of the folder.",
  operationId: "chargePayment",
  grpc: true,
  effect: "crash",
  when: ({ reference }) => matches(reference, /\.\.[/\\]/),
}, {
  id: "refund-threshold",
  description: "A refund of 65536 or more overflows a 16-bit counter.",
  operationId: "refundPayment",
  effect: "crash",
  when: ({ amount }) => atLeast(amount, 65_536),
}, {
  id: "heaviest-load",
  description: "The most parcels together with the greatest weight fall off the rate table. Either alone is fine.",
  operationId: "shipOrder",
  effect: "crash",
  when: ({ parcels, weightGrams }) => parcels === 10 && weightGrams === 30_000,
}, {
  id: "unknown-property",
  description: "An unknown property in a delivery is taken for a column name.",
  operationId: "deliverShipment",
  effect: "crash",
  when: (input) => Object.keys(input).some((key) => key !== "shipmentId" && key !== "signedBy"),
}, {
  id: "empty-return",
  description: "A return with an empty list reads its first element.",
  operationId: "returnOrder",
  effect: "crash",
  when: ({ skus }) => Array.isArray(skus) && skus.length === 0,
}];
