/** The 27 functions of XPath 1.0. Lengths and positions count code points. */
import { descendants, stringValue, type XmlNode } from "../xml/node.ts";
import { lineage } from "./steps.ts";
import { asNumber, asString, type Context, type XPathValue } from "./values.ts";

export interface XPathFunction {
  /**
   * One letter for each argument: a `s`tring, `n`umber, `b`oolean, no`d`e-set or `a`nything. After the last, `?` makes
   * it optional, `.` makes it default to the context node, and `+` lets it repeat.
   */
  takes: string;
  call(context: Context, ...args: never[]): XPathValue;
}

const define = (takes: string, call: XPathFunction["call"]): XPathFunction => ({ takes, call });
const words = (text: string) => text.split(/[ \t\r\n]+/).filter((word) => word !== "");
const attribute = (node: XmlNode, name: string) => node.attributes.find((each) => each.name === name)?.value;

/** Only `xml:id` counts, since attribute types in a DTD are not read. */
function id({ document, spend }: Context, value: XPathValue): XmlNode[] {
  const wanted = new Set((Array.isArray(value) ? value.map(stringValue) : [asString(value)]).flatMap(words));
  const all = descendants(document);
  spend(all.length);
  return all.filter((node) => wanted.delete(attribute(node, "xml:id") ?? ""));
}

function substring(_: Context, text: string, start: number, length?: number): string {
  const first = Math.round(start);
  const end = length === undefined ? Infinity : first + Math.round(length);
  return [...text].filter((_, index) => index + 1 >= first && index + 1 < end).join("");
}

function translate(_: Context, text: string, from: string, to: string): string {
  const replacements = [...to];
  const table = new Map([...from].map((character, i) => [character, replacements[i] ?? ""] as const).reverse());
  return [...text].map((character) => table.get(character) ?? character).join("");
}

function lang({ node }: Context, wanted: string): boolean {
  const language = lineage(node).map((each) => attribute(each, "xml:lang")).find((found) => found !== undefined);
  return language !== undefined && `${language}-`.toLowerCase().startsWith(`${wanted}-`.toLowerCase());
}

export const FUNCTIONS: Record<string, XPathFunction> = {
  "last": define("", ({ size }) => size),
  "position": define("", ({ position }) => position),
  "count": define("d", (_, nodes: XmlNode[]) => nodes.length),
  "id": define("a", id),
  "local-name": define("d.", (_, nodes: XmlNode[]) => nodes[0]?.local ?? ""),
  "namespace-uri": define("d.", (_, nodes: XmlNode[]) => nodes[0]?.uri ?? ""),
  "name": define("d.", (_, nodes: XmlNode[]) => nodes[0]?.name ?? ""),
  "string": define("s.", (_, text: string) => text),
  "concat": define("ss+", (_, ...parts: string[]) => parts.join("")),
  "starts-with": define("ss", (_, text: string, start: string) => text.startsWith(start)),
  "contains": define("ss", (_, text: string, part: string) => text.includes(part)),
  "substring-before": define("ss", (_, text: string, part: string) => text.slice(0, Math.max(0, text.indexOf(part)))),
  "substring-after": define(
    "ss",
    (_, text: string, part: string) => text.includes(part) ? text.slice(text.indexOf(part) + part.length) : "",
  ),
  "substring": define("snn?", substring),
  "string-length": define("s.", (_, text: string) => [...text].length),
  "normalize-space": define("s.", (_, text: string) => words(text).join(" ")),
  "translate": define("sss", translate),
  "boolean": define("b", (_, value: boolean) => value),
  "not": define("b", (_, value: boolean) => !value),
  "true": define("", () => true),
  "false": define("", () => false),
  "lang": define("s", lang),
  "number": define("n.", (_, value: number) => value),
  "sum": define("d", (_, nodes: XmlNode[]) => nodes.reduce((sum, node) => sum + asNumber([node]), 0)),
  "floor": define("n", (_, value: number) => Math.floor(value)),
  "ceiling": define("n", (_, value: number) => Math.ceil(value)),
  "round": define("n", (_, value: number) => Math.round(value)),
};
