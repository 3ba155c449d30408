/** XPath 1.0, except that a name without a prefix matches in any namespace. */
import { budget } from "../budget.ts";
import { Cursor } from "../cursor.ts";
import type { XmlNode } from "../xml/node.ts";
import { expression } from "./parse.ts";
import type { XPathValue } from "./values.ts";

export { stringValue, type XmlNode } from "../xml/node.ts";
export { parseXml } from "../xml/read.ts";
export { asBoolean, asNumber, asString, type XPathValue } from "./values.ts";

/** Parses an expression once. The function that it gives takes a document from `parseXml`. */
export function compileXPath(text: string): (document: XmlNode) => XPathValue {
  const cursor = new Cursor(text, "XPath", "bad-xpath");
  const evaluate = expression(cursor);
  if (!cursor.done) throw cursor.expected("an operator or the end");
  return (document) => evaluate({ node: document, position: 1, size: 1, document, spend: budget(`the XPath ${text}`) });
}
