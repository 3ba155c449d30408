/** Splits ACL text into tokens. */
import { type Diagnostic, error, type Source, type Span, warning } from "../../../core/diagnostic.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { shorten, utf8 } from "../../../core/text.ts";

export interface Token extends Span {
  readonly kind: "name" | "string" | "number" | "mark" | "end";
  /** A string's text has its escapes read. */
  readonly text: string;
}

const BLANK = /\s+|[#/][^\r\n]*/y;
const PLAIN = [
  ["name", /[\p{L}_][\p{L}\p{N}_]*/uy],
  ["number", /[+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y],
  ["mark", /[{}[\](),=:]/y],
] as const;
const ESCAPES: Record<string, Record<string, string>> = {
  '"': { n: "\n", r: "\r", t: "\t", "\\": "\\", '"': '"' },
  "'": { "'": "'" },
};

/** A3S Test passes over all of it in silence, even the `!` of `text != "x"`. Only separators are harmless. */
export function strayText(span: Span): Diagnostic {
  const text = shorten(span.source.text.slice(span.start, span.end), 40);
  const advice = "delete it, or put # before it";
  if (/^[;,]+$/.test(text)) return warning("test.spec.syntax", `stray "${text}" is ignored`, span, advice);
  return error("test.spec.syntax", `stray ${JSON.stringify(text)}`, span, advice);
}

function stringAt(source: Source, start: number, problems: Diagnostic[]): Token {
  const { text: all } = source;
  const quote = all[start];
  let text = "";
  let at = start + 1;
  while (at < all.length && all[at] !== quote && all[at] !== "\n" && all[at] !== "\r") {
    const escaped = all[at] === "\\" ? ESCAPES[quote][all[at + 1]] : undefined;
    text += escaped ?? all[at];
    at += escaped ? 2 : 1;
  }
  const token = { kind: "string", text, source, start, end: all[at] === quote ? at + 1 : at } as const;
  if (all[at] !== quote) problems.push(warning("test.spec.syntax", "this string has no closing quote", token));
  return token;
}

function tokenAt(source: Source, start: number, problems: Diagnostic[]): Token | undefined {
  if (source.text[start] in ESCAPES) return stringAt(source, start, problems);
  for (const [kind, pattern] of PLAIN) {
    pattern.lastIndex = start;
    const text = pattern.exec(source.text)?.[0];
    if (text) return { kind, text, source, start, end: start + text.length };
  }
}

/** The last token is always of the kind `end`. */
export function tokenize(source: Source, problems: Diagnostic[]): Token[] {
  const { text } = source;
  const tokens: Token[] = [];
  let strayFrom: number | undefined;
  const endStray = (end: number): void => {
    if (strayFrom !== undefined) problems.push(strayText({ source, start: strayFrom, end }));
    strayFrom = undefined;
  };
  for (let at = 0; at < text.length;) {
    BLANK.lastIndex = at;
    const blank = BLANK.test(text);
    const token = blank ? undefined : tokenAt(source, at, problems);
    if (!blank && !token) {
      strayFrom ??= at;
      at++;
      continue;
    }
    endStray(at);
    at = token?.end ?? BLANK.lastIndex;
    if (!token) continue;
    const most = limit("ACL_TOKEN_BYTES");
    if (token.text.length * 3 > most && utf8(token.text).length > most) {
      throw overLimit("ACL_TOKEN_BYTES", `this ${token.kind}`, token);
    }
    tokens.push(token);
  }
  endStray(text.length);
  const end = text.trimEnd().length;
  return [...tokens, { kind: "end", text: "", source, start: end, end }];
}
