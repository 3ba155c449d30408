/** Fills templates so that each value stays text in the position where it lands. */
import type { Json } from "../../../core/json.ts";
import { checkBuilt } from "../../../core/limits.ts";
import { asText, formEncode } from "../../../core/text.ts";
import { isJsonText } from "../../../query/gjson/scan.ts";
import { escapeXml } from "../../../query/xml/write.ts";
import { evaluate, type Scope } from "./scope.ts";
import type { Template } from "./syntax.ts";

/** Writes a value, given the literal text of the template so far. */
export type Position = (value: Json | undefined, before: string) => string;

/** The quote that is open at the end of `text`, if one is. */
function openQuote(text: string, quotes: string, escapes: boolean): string {
  let open = "";
  for (let at = 0; at < text.length; at++) {
    if (open && escapes && text[at] === "\\") at++;
    else if (open ? text[at] === open : quotes.includes(text[at])) open = open ? "" : text[at];
  }
  return open;
}

const stringContent = (value: Json | undefined) => JSON.stringify(asText(value)).slice(1, -1);

export const POSITIONS = {
  text: asText,
  form: (value) => formEncode(asText(value)),
  json(value, before) {
    if (openQuote(before, '"', true)) return stringContent(value);
    // Text that is one whole JSON value cannot disturb what is around it.
    return typeof value === "string" && isJsonText(value) ? value : JSON.stringify(value ?? null);
  },
  xml: (value, before) =>
    before.lastIndexOf("<![CDATA[") > before.lastIndexOf("]]>")
      ? asText(value).replaceAll("]]>", "]]]]><![CDATA[>")
      : escapeXml(asText(value)),
  jsonpath(value, before) {
    const quote = openQuote(before, `"'`, true);
    if (quote === "'") return stringContent(value).replace(/\\.|'/g, (c) => c === '\\"' ? '"' : c === "'" ? "\\'" : c);
    return quote ? stringContent(value) : asText(value);
  },
  xpath(value, before) {
    const quote = openQuote(before, `"'`, false);
    return quote ? asText(value).replaceAll(quote, QUOTE_MARK) : asText(value);
  },
} satisfies Record<string, Position>;

/** Stands for a quote inside an XPath literal, which has no escapes. No XML text can hold this character. */
const QUOTE_MARK = "\0";

/** Turns the literals that got a quote of their own kind from `POSITIONS.xpath` into calls of `concat`. */
export function withXPathQuotes(text: string): string {
  return text.replace(/"[^"]*"|'[^']*'/g, (literal) => {
    const [quote, other] = literal[0] === '"' ? `"'` : `'"`;
    const joint = `${quote}, ${other}${quote}${other}, ${quote}`;
    return literal.includes(QUOTE_MARK) ? `concat(${literal.replaceAll(QUOTE_MARK, joint)})` : literal;
  });
}

export function fill(template: Template, scope: Scope, position: Position = asText): string {
  let text = "";
  let literal = "";
  for (const part of template) {
    if (typeof part === "string") literal += part;
    text += typeof part === "string" ? part : position(evaluate(part, scope), literal);
    checkBuilt(text.length);
  }
  return text;
}
