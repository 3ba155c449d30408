/** The classes, requests and faulty answers that the sets of injected failures are built from. */
import { reply } from "../../support/mod.ts";

export const BUG = "Backend Implementation Bug";
export const DRIFT = "Specification Drift";
export const FLAKE = "Environment / Test Flake";
export const refuse = (status, code, message) => () => reply(status, { error: { code, message } });
export const page = (status, text) => () =>
  reply(status, `<html><body><h1>${text}</h1></body></html>`, { "content-type": "text/html" });
export const edit = (change) => async (forward) => {
  const real = await forward();
  const body = await real.json();
  return reply(real.status, change(body) ?? body);
};
export const restatus = (status) => async (forward) => reply(status, await (await forward()).json());
export const sending = (change) => (forward, { json }) => (change(json), forward(JSON.stringify(json)));
export const text = (change) => async (forward) => {
  const real = await forward();
  return reply(real.status, change(await real.text()), { "content-type": "application/json" });
};
export const CARTS = /POST .*carts$/;
export const ITEMS = /POST .*items$/;
export const CHECKOUT = /POST .*checkout$/;
export const PAY = /POST .*charges$/;
export const ORDER = /GET .*orders\//;
export const CART = /GET .*carts\//;
export const PRODUCTS = /GET .*products/;
export const STOCK = /GET .*inventory/;
