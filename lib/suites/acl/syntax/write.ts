/** Writes ACL text that the parser reads back as it was given. */

export interface WrittenCall {
  call: string;
  items: Written[];
}

export type Written = string | number | boolean | Written[] | WrittenCall;
/** An attribute that is `undefined` is left out. */
export type WrittenAttributes = Record<string, Written | undefined>;

export interface WrittenBlock {
  name: string;
  label?: string;
  attributes: WrittenAttributes;
  blocks?: WrittenBlock[];
}

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", '"': '\\"' };

export function valueText(value: Written): string {
  if (typeof value === "string") return `"${value.replace(/[\n\r\t\\"]/g, (character) => ESCAPES[character])}"`;
  if (typeof value !== "object") return String(value);
  const items = (Array.isArray(value) ? value : value.items).map(valueText).join(", ");
  return Array.isArray(value) ? `[${items}]` : `${value.call}(${items})`;
}

export function blockText({ name, label, attributes, blocks = [] }: WrittenBlock, indent: string = ""): string {
  const inner = `${indent}    `;
  const lines = Object.entries(attributes)
    .flatMap(([key, value]) => value === undefined ? [] : [`${inner}${key} = ${valueText(value)}\n`]).join("");
  const body = [lines, ...blocks.map((block) => blockText(block, inner))].filter(Boolean).join("\n");
  return `${indent}${name}${label === undefined ? "" : ` ${valueText(label)}`} {\n${body}${indent}}\n`;
}
