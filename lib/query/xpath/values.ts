/** XPath's four types, and the conversions and comparisons between them. */
import { plainDigits } from "../../core/decimal.ts";
import type { Spend } from "../budget.ts";
import { stringValue, type XmlNode } from "../xml/node.ts";

/** A node-set is in document order and holds no node twice. */
export type XPathValue = XmlNode[] | string | number | boolean;

export interface Context {
  node: XmlNode;
  position: number;
  size: number;
  document: XmlNode;
  spend: Spend;
}

export type Evaluate<T = XPathValue> = (context: Context) => T;

export function asString(value: XPathValue): string {
  if (Array.isArray(value)) return value.length > 0 ? stringValue(value[0]) : "";
  return typeof value === "number" && Number.isFinite(value) ? plainDigits(value) : String(value);
}

export function asNumber(value: XPathValue): number {
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  const text = asString(value);
  return /^[ \t\r\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\r\n]*$/.test(text) ? Number(text) : NaN;
}

export function asBoolean(value: XPathValue): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Reading an element's text costs in proportion to its length. */
export function textOf(node: XmlNode, spend: Spend): string {
  const { end } = node.kind === "document" ? node.children[node.children.length - 1] : node;
  spend(1 + (Math.max(0, end - node.start) >> 4));
  return stringValue(node);
}

type Scalar = string | number | boolean;

function equal(a: Scalar, b: Scalar): boolean {
  if (typeof a === "boolean" || typeof b === "boolean") return asBoolean(a) === asBoolean(b);
  return typeof a === "number" || typeof b === "number" ? asNumber(a) === asNumber(b) : a === b;
}

type Operator = (left: XPathValue, right: XPathValue, spend: Spend) => XPathValue;

/** A node-set meets a comparison if any one of its nodes does. */
const comparing = (test: (a: Scalar, b: Scalar) => boolean): Operator => (left, right, spend) => {
  const scalars = (side: XPathValue, other: XPathValue): Scalar[] =>
    !Array.isArray(side) ? [side] : typeof other === "boolean" ? [side.length > 0] : side.map((n) => textOf(n, spend));
  const rights = scalars(right, left);
  return scalars(left, right).some((a) => {
    spend(rights.length);
    return rights.some((b) => test(a, b));
  });
};

const arithmetic = (apply: (a: number, b: number) => number): Operator => (a, b) => apply(asNumber(a), asNumber(b));

export const OPERATORS: Record<string, Operator> = {
  "=": comparing(equal),
  "!=": comparing((a, b) => !equal(a, b)),
  "<": comparing((a, b) => asNumber(a) < asNumber(b)),
  "<=": comparing((a, b) => asNumber(a) <= asNumber(b)),
  ">": comparing((a, b) => asNumber(a) > asNumber(b)),
  ">=": comparing((a, b) => asNumber(a) >= asNumber(b)),
  "+": arithmetic((a, b) => a + b),
  "-": arithmetic((a, b) => a - b),
  "*": arithmetic((a, b) => a * b),
  div: arithmetic((a, b) => a / b),
  mod: arithmetic((a, b) => a % b),
  or: (_, right) => asBoolean(right),
  and: (_, right) => asBoolean(right),
};
