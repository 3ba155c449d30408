/** Finds where values start and end in JSON text without building them. Malformed text ends a scan early. */

const QUOTE = 34;
const COMMA = 44;
const COLON = 58;
const BACKSLASH = 92;
const OPEN_ARRAY = 91;
const CLOSE_ARRAY = 93;
const OPEN_OBJECT = 123;
const CLOSE_OBJECT = 125;

export function skipSpace(text: string, at: number): number {
  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (code !== 32 && code !== 10 && code !== 13 && code !== 9) break;
    at++;
  }
  return at;
}

/** The offset after the string that opens at `at`. */
export function skipString(text: string, at: number): number {
  while ((at = text.indexOf('"', at + 1)) >= 0) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return text.length;
}

/** Up to the next bracket outside a string. The count keeps the engine's backtracking stack small. */
const FLAT_RUN = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*){0,200}/y;

/** The offset after the value that starts at `at`; always past `at`. */
export function skipValue(text: string, at: number): number {
  let code = text.charCodeAt(at);
  if (code === QUOTE) return skipString(text, at);
  if (code !== OPEN_ARRAY && code !== OPEN_OBJECT) {
    do {
      code = text.charCodeAt(++at);
    } while (code > 32 && code !== COMMA && code !== CLOSE_ARRAY && code !== CLOSE_OBJECT);
    return at;
  }
  for (let depth = 0; at < text.length;) {
    code = text.charCodeAt(at++);
    if (code === QUOTE) at = skipString(text, at - 1);
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) depth++;
    else if ((code === CLOSE_ARRAY || code === CLOSE_OBJECT) && --depth === 0) break;
    FLAT_RUN.lastIndex = at;
    FLAT_RUN.test(text);
    at = FLAT_RUN.lastIndex;
  }
  return at;
}

/** The start of the next element, key or member value at or after `at`, or -1 when the container closes. */
export function nextItem(text: string, at: number): number {
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) break;
    if (code > 32 && code !== COMMA && code !== COLON) return at;
  }
  return -1;
}

/** The texts directly inside a container: an array's elements, or an object's keys and values in turn. */
export function items(raw: string): string[] {
  const found: string[] = [];
  for (let at = nextItem(raw, 1); at >= 0;) {
    const end = skipValue(raw, at);
    found.push(raw.slice(at, end));
    at = nextItem(raw, end);
  }
  return found;
}

/** An object's members as raw key and raw value. */
export function members(raw: string): [string, string][] {
  const all = items(raw);
  return Array.from({ length: all.length >> 1 }, (_, i) => [all[2 * i], all[2 * i + 1]]);
}

/** The content of a quoted string. A bad escape leaves the content as it is written. */
export function unquote(raw: string): string {
  if (!raw.includes("\\")) return raw.slice(1, -1);
  try {
    return JSON.parse(raw);
  } catch {
    return raw.slice(1, -1);
  }
}

const ESCAPE = /["\\/bfnrt]|u[\da-fA-F]{4}/y;

/** The offset after a well-formed string, or -1. */
function checkString(text: string, at: number): number {
  if (text.charCodeAt(at) !== QUOTE) return -1;
  for (at++; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at + 1;
    if (code < 32) break;
    if (code !== BACKSLASH) continue;
    ESCAPE.lastIndex = ++at;
    if (!ESCAPE.test(text)) break;
  }
  return -1;
}

const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** Below this length, compiling {@link shallowValue} would cost more than it saves. */
const LONG_TEXT = 100_000;
let shallow: RegExp | undefined;

/** Matches a small value of at most two levels, faster than a loop can. Counts bound its backtracking. */
function shallowValue(): RegExp {
  const space = "[ \\t\\r\\n]*";
  const plain = '[^"\\\\\\x00-\\x1f]*';
  const string = `"${plain}(?:\\\\(?:${ESCAPE.source})${plain}){0,100}"`;
  const list = (open: string, item: string, close: string) =>
    `\\${open}${space}(?:${item}${space}(?:,${space}(?!\\${close})|(?=\\${close}))){0,100}\\${close}`;
  const value = (depth: number): string => {
    const inner = depth > 0 && value(depth - 1);
    const containers = inner ? `|${list("[", inner, "]")}|${list("{", `${string}${space}:${space}${inner}`, "}")}` : "";
    return `(?:${string}|${LITERAL.source}${containers})`;
  };
  return new RegExp(value(2), "y");
}

/** Whether `JSON.parse` would accept the text. Builds no value. */
export function isJsonText(text: string): boolean {
  const closers: number[] = [];
  const shortcut = text.length >= LONG_TEXT ? shallow ??= shallowValue() : undefined;
  let at = 0;
  while (true) {
    // The bracket that closes the innermost open container, if there is one.
    const closer = closers.at(-1);
    at = skipSpace(text, at);
    if (closer === CLOSE_OBJECT) {
      at = checkString(text, at);
      if (at < 0) return false;
      at = skipSpace(text, at);
      if (text.charCodeAt(at) !== COLON) return false;
      at = skipSpace(text, at + 1);
    }
    const code = text.charCodeAt(at);
    if (shortcut) shortcut.lastIndex = at;
    if (shortcut?.test(text)) at = shortcut.lastIndex;
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      at = skipSpace(text, at + 1);
      // Each closing bracket is two code points after its opening one.
      if (text.charCodeAt(at) !== code + 2) {
        closers.push(code + 2);
        continue;
      }
      at++;
    } else if (code === QUOTE) {
      at = checkString(text, at);
      if (at < 0) return false;
    } else {
      LITERAL.lastIndex = at;
      if (!LITERAL.test(text)) return false;
      at = LITERAL.lastIndex;
    }
    for (;;) {
      at = skipSpace(text, at);
      if (closers.length === 0) return at === text.length;
      const next = text.charCodeAt(at++);
      if (next === COMMA) break;
      if (next !== closers.pop()) return false;
    }
  }
}
