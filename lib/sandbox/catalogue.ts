/** What the shop sells, and what it costs in each region. */
import type { JsonObject } from "../core/json.ts";
import { Refusal } from "./refusal.ts";

export const REGIONS = {
  us: { currency: "USD", symbol: "$", taxRate: 0.0825, taxIncluded: false },
  eu: { currency: "EUR", symbol: "€", taxRate: 0.2, taxIncluded: true },
} as const;
export type Region = keyof typeof REGIONS;

export const PRODUCTS = [
  { sku: "SKU-1001", name: "Canvas Rucksack", category: "gear", price: 7400, stock: 40 },
  { sku: "SKU-1002", name: "Steel Flask", category: "gear", price: 2250, stock: 120 },
  { sku: "SKU-1003", name: "Rain Shell", category: "apparel", price: 11900, stock: 25 },
  { sku: "SKU-1004", name: "Head Torch", category: "gear", price: 3495, stock: 60 },
  { sku: "SKU-1005", name: "Down Quilt", category: "gear", price: 21000, stock: 0 },
  { sku: "SKU-1006", name: "Merino Socks", category: "apparel", price: 1600, stock: 300 },
] as const;
export type Product = typeof PRODUCTS[number];

const SHIPPING: Record<string, number> = { standard: 500, express: 1500, overnight: 3000 };

export const COUPONS: Record<string, { percent: number; freeShipping?: boolean; region?: Region }> = {
  "SAVE10": { percent: 10 },
  "FREESHIP": { percent: 0, freeShipping: true },
  "EU-ONLY": { percent: 15, region: "eu" },
};

export type Line = { sku: string; quantity: number };

export function productOf(sku: unknown): Product {
  const product = PRODUCTS.find((candidate) => candidate.sku === sku);
  if (!product) throw new Refusal(404, "PRODUCT_NOT_FOUND", "no product has this SKU");
  return product;
}

function display(amount: number, region: Region): string {
  return `${REGIONS[region].symbol}${(amount / 100).toFixed(2)}`;
}

export function showProduct({ stock, ...product }: Product, region: Region): JsonObject {
  return { ...product, priceDisplay: display(product.price, region), inStock: stock > 0 };
}

export function priceLines(lines: Line[], coupon?: string): { subtotal: number; discount: number } {
  const subtotal = lines.reduce((sum, line) => sum + productOf(line.sku).price * line.quantity, 0);
  return { subtotal, discount: coupon ? Math.round(subtotal * COUPONS[coupon].percent / 100) : 0 };
}

export type Bill = Record<"subtotal" | "discount" | "shipping" | "tax" | "total", number> & {
  currency: string;
  totalDisplay: string;
};

/** Tax is on the goods after the discount, not on shipping. */
export function priceOrder(lines: Line[], coupon: string | undefined, tier: string, region: Region): Bill {
  const { currency, taxRate, taxIncluded } = REGIONS[region];
  const { subtotal, discount } = priceLines(lines, coupon);
  const goods = subtotal - discount;
  const shipping = coupon && COUPONS[coupon].freeShipping ? 0 : SHIPPING[tier.toLowerCase()];
  const tax = Math.round(goods * taxRate / (taxIncluded ? 1 + taxRate : 1));
  const total = goods + shipping + (taxIncluded ? 0 : tax);
  return { currency, subtotal, discount, shipping, tax, total, totalDisplay: display(total, region) };
}
