/** Browsing the catalogue and filling a cart, up to checkout. */
import { own } from "../core/json.ts";
import { COUPONS, type Line, priceLines, priceOrder, productOf, PRODUCTS, REGIONS, showProduct } from "./catalogue.ts";
import { type Operation, operation, type Reply, type ShopCall } from "./operation.ts";
import { Refusal } from "./refusal.ts";
import type { Cart, Order } from "./store.ts";

const MOST_PER_LINE = 99;

function anyCart({ store, input, region }: ShopCall): Cart {
  return store.carts.get(input.cartId, region);
}

function openCart(call: ShopCall): Cart {
  const cart = anyCart(call);
  if (cart.status !== "open") throw new Refusal(409, "CART_CLOSED", "the cart is checked out");
  return cart;
}

function filledCart(call: ShopCall): Cart {
  const cart = openCart(call);
  if (cart.lines.length === 0) throw new Refusal(409, "CART_EMPTY", "the cart has no items");
  return cart;
}

function showCart({ region }: ShopCall<unknown>, cart: Cart, status = 200): Reply {
  const products = cart.lines.map((line) => showProduct(productOf(line.sku), region));
  const { currency } = REGIONS[region];
  return { status, body: { ...cart, currency, products, ...priceLines(cart.lines, cart.coupon) } };
}

export const CART_OPERATIONS: Record<string, Operation> = {
  listProducts: operation<{ category?: string; search?: string }>({
    run({ input: { category, search = "" }, region }) {
      const products = PRODUCTS.filter((p) => (!category || p.category === category) && p.name.includes(search))
        .map((product) => showProduct(product, region));
      return { status: 200, body: { currency: REGIONS[region].currency, products } };
    },
  }),
  checkInventory: operation<{ sku: string }>({
    run({ input, session }) {
      const { sku, stock } = productOf(input.sku);
      if (sku !== "SKU-1004" || session.hadStaleRead) {
        return { status: 200, body: { sku, status: "OK", available: stock } };
      }
      session.hadStaleRead = true;
      const errorMessage = "the stock count is out of date; read it again";
      return { status: 200, body: { sku, status: "ERROR", errorCode: "STALE_READ", errorMessage } };
    },
  }),
  createCart: operation<Pick<Cart, "customerEmail" | "customerName">>({
    run(call) {
      const cart = call.store.carts.add(
        call.region,
        (cartId) => ({ cartId, status: "open", ...call.input, lines: [] }),
      );
      return showCart(call, cart, 201);
    },
  }),
  getCart: operation({ find: anyCart, run: showCart }),
  deleteCart: operation({
    find: anyCart,
    run({ store }, cart) {
      store.carts.rows.delete(cart.cartId);
      return { status: 204 };
    },
  }),
  addItem: operation<Line, Cart>({
    find: openCart,
    run(call, cart) {
      const { sku, quantity } = call.input;
      if (productOf(sku).stock === 0) throw new Refusal(409, "OUT_OF_STOCK", `${sku} is out of stock`);
      const line = cart.lines.find((candidate) => candidate.sku === sku);
      if (!line) cart.lines.push({ sku, quantity });
      else if (line.quantity + quantity <= MOST_PER_LINE) line.quantity += quantity;
      else throw new Refusal(422, "QUANTITY_LIMIT", `a cart holds at most ${MOST_PER_LINE} of one product`);
      return showCart(call, cart);
    },
  }),
  applyCoupon: operation<{ code: string }, Cart>({
    find: filledCart,
    run(call, cart) {
      const coupon = own(COUPONS, call.input.code);
      if (!coupon) throw new Refusal(422, "COUPON_UNKNOWN", "no coupon has this code");
      if (coupon.region && coupon.region !== call.region) {
        throw new Refusal(422, "COUPON_NOT_AVAILABLE", `this coupon is only for the ${coupon.region} region`);
      }
      cart.coupon = call.input.code;
      return showCart(call, cart);
    },
  }),
  checkoutCart: operation<Pick<Order, "shippingTier" | "deliveryDate" | "note">, Cart>({
    find: filledCart,
    run({ input: { shippingTier, deliveryDate, note }, region, store }, cart) {
      if (region === "eu" && shippingTier === "overnight") {
        throw new Refusal(422, "TIER_NOT_AVAILABLE", "overnight shipping is not offered in the eu region");
      }
      const { customerEmail, lines, coupon } = cart;
      const details = { customerEmail, lines, shippingTier, deliveryDate, note };
      const bill = priceOrder(lines, coupon, shippingTier, region);
      cart.status = "checked_out";
      const order = store.orders.add(region, (orderId) => ({ orderId, status: "created", ...details, ...bill }));
      return { status: 201, body: order };
    },
  }),
};
