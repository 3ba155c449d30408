/** Puts text into XML so that it stays text. */
import { problem } from "../../core/diagnostic.ts";
import { printable } from "../../core/text.ts";
import type { XmlNode } from "./node.ts";

const ESCAPES: Record<string, string> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;", "'": "&apos;" };

/** Escapes text for element content or an attribute value. Control characters, which XML cannot carry, are refused. */
export function escapeXml(text: string): string {
  // deno-lint-ignore no-control-regex
  if (/[\x00-\x08\x0b\x0c\x0e-\x1f]/.test(text)) throw problem("bad-xml", "XML cannot carry a control character");
  return text.replace(/[<>&"'\t\r\n]/g, (character) => ESCAPES[character] ?? `&#${character.charCodeAt(0)};`);
}

/** Any text for a report: what XML cannot carry is spelled out or replaced instead of refused. */
function reportText(text: string): string {
  return escapeXml(printable(text).toWellFormed().replace(/[\ufffe\uffff]/g, "\ufffd"));
}

/** The lines of an element of a report. `inside` is its text, or the lines of its children. */
export function xmlElement(
  name: string,
  attributes: Record<string, string | number | undefined>,
  inside: string | string[] = [],
): string[] {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const open = `<${name}${pairs.map(([key, value]) => ` ${key}="${reportText(String(value))}"`).join("")}`;
  if (inside.length === 0) return [`${open}/>`];
  if (typeof inside === "string") return [`${open}>${reportText(inside).replaceAll("&#10;", "\n")}</${name}>`];
  return [`${open}>`, ...inside.map((line) => `  ${line}`), `</${name}>`];
}

/** The document `source` with `markup` as the content of an element, attribute or text node. All else is untouched. */
export function withContent(source: string, node: XmlNode, markup: string): string {
  if (node.kind !== "element" && node.kind !== "attribute" && node.kind !== "text") {
    throw problem("bad-xml", `only an element, an attribute or text can be replaced, not a ${node.kind} node`);
  }
  const selfClosed = node.kind === "element" && source[node.start - 1] !== ">";
  return source.slice(0, node.start) + (selfClosed ? `>${markup}</${node.name}>` : markup) + source.slice(node.end);
}
