/** Finds the values of sensitively named fields in text: JSON, a URL, a form, XML or a multipart body. */
import { percentDecode } from "../text.ts";
import {
  describesSecret,
  holdsSecrets,
  isReference,
  isSecretField,
  isSecretNumber,
  isSensitiveName,
  isSensitiveSetting,
  NAME_HINT,
} from "./names.ts";

export interface SecretField {
  /** The range of the value as it is written, without its quotes. */
  start: number;
  end: number;
  /** The value with its escapes read. */
  value: string;
  /** It is a JSON number, so what replaces it needs quotes. */
  isNumber?: boolean;
}

const LONGEST_NAME = 80;
/** In a query, `key=…` is taken for a credential from this length on. A shorter one is more likely a lookup. */
const SHORTEST_QUERY_KEY = 16;

const NAME_CHARACTER = /[\w.[\]%-]/;
const JSON_COLON = /(\\?")\s*:\s*/y;
const JSON_NUMBER = /-?\d[\d.eE+-]*/y;
const JSON_STRUCTURE = /["[\]{}]/g;
const FORM_VALUE = /=([^=&#\s"'\\<>][^&#\s"'\\<>]*)/y;
const ATTRIBUTE_VALUE = /=(\\?["'])([^,:}\]"'\\<>][^"'\\<>]*)\1/y;
const XML_CONTENT = /(?:\s[^<>]{0,500})?>(?:<!\[CDATA\[)?([^<>]+?)(?:\]\]>)?<\//dy;
const PART_CONTENT = /"[^\r\n]{0,500}\r\n(?:[^\r\n]{1,500}\r\n){0,5}\r\n/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where the JSON string that starts at `start` closes. `quote` is `\"` for JSON that lies inside a JSON string. */
function closingQuote(text: string, start: number, quote: string): number {
  for (let at = text.indexOf('"', start); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (at - backslashes > start && text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
    if (quote !== '"' && backslashes % 4 === 1) return at - 1;
  }
  return text.length;
}

function unescaped(written: string): string {
  try {
    return written.includes("\\") ? JSON.parse(`"${written}"`) : written;
  } catch {
    return written;
  }
}

class FieldScanner {
  readonly found: SecretField[] = [];

  constructor(readonly text: string) {}

  scan(): SecretField[] {
    const { text } = this;
    const hints = new RegExp(NAME_HINT, "gi");
    for (let hint; (hint = hints.exec(text));) {
      let start = hint.index;
      let end = hints.lastIndex;
      while (start > 0 && end - start < LONGEST_NAME && NAME_CHARACTER.test(text[start - 1])) start--;
      while (end < text.length && end - start < LONGEST_NAME && NAME_CHARACTER.test(text[end])) end++;
      const valueEnd = this.#jsonMember(start, end) ?? this.#assignment(start, end) ?? this.#element(start, end) ??
        this.#part(start, end);
      hints.lastIndex = valueEnd ?? end;
    }
    return this.found;
  }

  // Each of the next four methods takes the range of a name. It gives where the value ends, if the name has one.

  /** `"name": value` */
  #jsonMember(nameStart: number, nameEnd: number): number | undefined {
    const { text } = this;
    const colon = matchAt(JSON_COLON, text, nameEnd);
    if (!colon) return undefined;
    // A key may hold spaces, as in "API key".
    const before = text[nameStart - 1] === '"' ? "" : text.slice(Math.max(0, nameStart - LONGEST_NAME), nameStart);
    const name = before.slice(before.lastIndexOf('"') + 1) + text.slice(nameStart, nameEnd);
    if (!isSensitiveName(name)) return nameEnd;
    const [separator, quote] = colon;
    const at = nameEnd + separator.length;
    if (text.startsWith(quote, at)) {
      const start = at + quote.length;
      const end = closingQuote(text, start, quote);
      const written = unescaped(text.slice(start, end));
      const value = quote === '"' ? written : unescaped(written);
      if (isSecretField(name, value)) this.found.push({ start, end, value });
      return end;
    }
    if (quote !== '"') return at;
    if (text[at] === "[" || text[at] === "{") return holdsSecrets(name) ? this.#container(at) : at;
    const digits = matchAt(JSON_NUMBER, text, at)?.[0] ?? "";
    const end = at + digits.length;
    if (isSecretNumber(name, digits)) this.found.push({ start: at, end, value: digits, isNumber: true });
    return end;
  }

  /** Takes the strings of a JSON list or object that holds secrets, but for those that only describe one. */
  #container(opening: number): number {
    const { text } = this;
    const outer: boolean[] = [];
    let isInSecret = true;
    let isSecret = true;
    for (let at = opening, token; (token = matchAt(JSON_STRUCTURE, text, at));) {
      at = token.index + 1;
      if (token[0] === "[" || token[0] === "{") {
        outer.push(isInSecret);
        isInSecret = isSecret;
      } else if (token[0] !== '"') {
        isInSecret = outer.pop() ?? false;
        isSecret = isInSecret;
        if (outer.length === 0) return at;
      } else {
        const end = closingQuote(text, at, '"');
        const value = unescaped(text.slice(at, end));
        if (matchAt(JSON_COLON, text, end)) {
          isSecret = isSensitiveName(value) || (isInSecret && !describesSecret(value));
        } else if (isSecret && value !== "" && !isReference(value)) this.found.push({ start: at, end, value });
        at = end + 1;
      }
    }
    return text.length;
  }

  /** `name=value` in a query or a form, or `name="value"` in a tag. */
  #assignment(nameStart: number, nameEnd: number): number | undefined {
    const { text } = this;
    if (text[nameEnd] !== "=") return undefined;
    const name = text.slice(nameStart, nameEnd);
    const before = text[nameStart - 1] ?? "";
    const isInQuery = (before === "?" || before === "&") && isSensitiveSetting(name);
    if (!isInQuery && !isSensitiveName(name)) return nameEnd;
    const attribute = /\s/.test(before) ? matchAt(ATTRIBUTE_VALUE, text, nameEnd) : null;
    const written = attribute?.[2] ?? matchAt(FORM_VALUE, text, nameEnd)?.[1];
    if (written === undefined) return nameEnd;
    const value = attribute ? written : percentDecode(written.replaceAll("+", " "));
    const start = nameEnd + 1 + (attribute?.[1].length ?? 0);
    const end = start + written.length;
    const isQueryKey = isInQuery && value.length >= SHORTEST_QUERY_KEY && !isReference(value);
    if (isQueryKey || isSecretField(name, value)) this.found.push({ start, end, value });
    return end;
  }

  /** `<name>value</name>` */
  #element(nameStart: number, nameEnd: number): number | undefined {
    const { text } = this;
    if (text[nameStart - 1] !== "<" && text[nameStart - 1] !== ":") return undefined;
    const name = text.slice(nameStart, nameEnd);
    if (!isSensitiveName(name) || !/<(?:[\w.-]+:)?$/.test(text.slice(Math.max(0, nameStart - 30), nameStart))) {
      return undefined;
    }
    const range = matchAt(XML_CONTENT, text, nameEnd)?.indices?.[1];
    if (!range) return undefined;
    const [start, end] = range;
    const value = text.slice(start, end).trim();
    if (isSecretField(name, value)) this.found.push({ start, end, value });
    return end;
  }

  /** A part of a multipart body: `; name="name"`, its other headers, and its content. */
  #part(nameStart: number, nameEnd: number): number | undefined {
    const { text } = this;
    const name = text.slice(nameStart, nameEnd);
    if (!text.endsWith('; name="', nameStart) || !isSensitiveName(name)) return undefined;
    const headers = matchAt(PART_CONTENT, text, nameEnd);
    if (!headers) return undefined;
    const start = nameEnd + headers[0].length;
    const boundary = text.indexOf("\r\n--", start);
    const end = boundary < 0 ? text.length : boundary;
    const value = text.slice(start, end);
    if (isSecretField(name, value)) this.found.push({ start, end, value });
    return end;
  }
}

/** In order, and without overlap. The time is linear in the text. */
export function findSecretFields(text: string): SecretField[] {
  return NAME_HINT.test(text) ? new FieldScanner(text).scan() : [];
}
