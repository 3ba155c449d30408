/** Reads the escapes of URLs, JSON, HTML and XML all at once, so that a search can see through any of them. */
import { percentDecode } from "../text.ts";
import type { Range } from "./finder.ts";

const PERCENT = /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/;
const BACKSLASH = /\\u[\da-f]{4}|\\["'\\/nrtbf]/;
const ENTITY = /&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-f]{1,6});/;
const ESCAPE = new RegExp([PERCENT, BACKSLASH, ENTITY].map(({ source }) => source).join("|"), "gi");

const LETTERS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function meaningOf(escape: string): string {
  if (escape[0] === "%") return percentDecode(escape);
  if (escape[0] === "\\") {
    return escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : LETTERS[escape[1]] ?? escape[1];
  }
  const name = escape.slice(1, -1).toLowerCase();
  if (name[0] !== "#") return ENTITIES[name];
  const code = Number(name.replace("#", "0"));
  return code <= 0x10ffff ? String.fromCodePoint(code) : escape;
}

const ESCAPED_LETTER = /(?:%(?:25)*|(?:\\|%5c)u00)(?:3\d|[46][1-9a-f]|[57][\da])|#(?:x|\d)[\da-f]*;|%26%23/i;

/** Whether a letter or a digit may be written as an escape, which few encoders do. */
export function escapesLetters(text: string): boolean {
  return ESCAPED_LETTER.test(text);
}

/** As in a URL inside JSON inside JSON. */
const MOST_LAYERS = 3;

/** The text itself, and then with one layer of escapes after another read. */
export function layersOf(text: string): string[] {
  const layers = [text];
  while (layers.length <= MOST_LAYERS && /[%\\&]/.test(text)) {
    const read = text.replace(ESCAPE, meaningOf);
    if (read === text) break;
    layers.push(read);
    text = read;
  }
  return layers;
}

/** Turns ranges of the layer under `text` into ranges of `text`. They must be in order, and not overlap. */
export function rangesIn(text: string, ranges: readonly Range[]): Range[] {
  const escapes = text.matchAll(ESCAPE);
  let next = ranges.length > 0 ? escapes.next().value : undefined;
  /** How much longer the text is than its layer, up to the next escape. */
  let extra = 0;
  function offsetOf(offset: number): number {
    for (; next && next.index - extra < offset; next = escapes.next().value) {
      extra += next[0].length - meaningOf(next[0]).length;
    }
    return offset + extra;
  }
  return ranges.map(({ start, end }) => ({ start: offsetOf(start), end: offsetOf(end) }));
}
