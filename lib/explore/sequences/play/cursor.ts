/** Finds where a response says whether another page follows, and its cursor. */
import { accessor } from "../../../author/draft/model.ts";
import type { Page } from "../../../contract/resources/mod.ts";
import { wordsOf } from "../../../contract/resources/mod.ts";
import { isObject, type Json } from "../../../core/json.ts";
import { percentDecode } from "../../../core/text.ts";
import type { Response } from "../../../transport/message.ts";
import { isBlank, lastKey, leavesOf } from "../model/fields.ts";

export interface Cursor {
  value: Json;
  /** Gives the same in a plan, and null on the last page. */
  expression: string;
}

const NEXT = /next|continu|^(?:end ?)?cursor$|^after$|^marker$| (?:end )?cursor$| after$/;

const MORE = /^(?:has|is)?(?:more|next)(?:page|pages|items|results)?$/;

/** A flag such as `has_more`. A client stops where it is false, even if there is a cursor. */
export function moreFlag({ body }: Response): Cursor | undefined {
  const leaf = leavesOf(body?.json ?? null).find((one) =>
    typeof one.value === "boolean" && MORE.test(wordsOf(lastKey(one)).join(""))
  );
  return leaf && { value: leaf.value, expression: accessor("body", leaf.keys) };
}

/** `source` is an expression for the link. */
function inLink(link: string, source: string, pattern: string): Cursor | undefined {
  const found = new RegExp(pattern).exec(link)?.[1];
  const quoted = JSON.stringify(pattern);
  const decoded = `capture(${source}, ${quoted}).split("%3D").join("=")`;
  const expression = `string(${source}).matches(${quoted}) ? ${decoded} : null`;
  return found ? { value: percentDecode(found), expression } : undefined;
}

export function nextCursor({ headers, body }: Response, page: Page, parameter: string): Cursor | undefined {
  const inQuery = `[?&]${parameter.replace(/\W/g, "\\$&")}=([^&>]+)`;
  const leaves = leavesOf(body?.json ?? null).filter(({ keys, value }) =>
    NEXT.test(keys.flatMap(wordsOf).join(" ")) && !/prev/i.test(keys.join()) && typeof value !== "boolean"
  );
  const leaf = leaves.find(({ keys }) => /next/i.test(keys.join())) ?? leaves.at(0);
  if (leaf && !isBlank(leaf.value)) {
    const query = `$${leaf.keys.map((key) => `[${JSON.stringify(key)}]`).join("")}`;
    const source = `(jsonpath(body, '${query}') + [null])[0]`;
    const isLink = typeof leaf.value === "string" && /^(?:https?:|\/|\?).*=/.test(leaf.value);
    return isLink ? inLink(String(leaf.value), source, inQuery) : { value: leaf.value, expression: source };
  }
  for (const [name, value] of Object.entries(headers)) {
    const header = `headers[${JSON.stringify(name)}]`;
    const source = `(has(${header}) ? ${header} : "")`;
    if (/^link$/i.test(name)) return inLink(value, source, `${inQuery}[^>]*>;[^,]*rel=.?next`);
    if (/next|cursor/i.test(name) && value) return { value, expression: source };
  }
  const last = page.items.at(-1);
  if (leaf || !/after|marker/i.test(parameter) || !isObject(last) || last.id === undefined) return undefined;
  const items = accessor("body", page.keys);
  return { value: last.id, expression: `size(${items}) > 0 ? ${items}[size(${items}) - 1].id : null` };
}
