/** Cuts an expression into tokens, and reads what its numbers and strings stand for. */
import { type JsonNumber, numberFromText } from "../core/json.ts";
import type { Located } from "./tree.ts";

export interface Token extends Located {
  type: "string" | "number" | "word" | "sign" | "end";
  text: string;
}

const RAW_STRING = /"[^"]*"|'[^']*'/;
const STRING = /[rR](?:"[^"]*"|'[^']*')|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s;
const NUMBER = /0[xX][\da-fA-F]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?/;
const WORD = /[\p{L}_][\p{L}\d_]*/u;
const SIGN = /&&|\|\||[=!<>]=|\S/u;

function tokenPattern(string: RegExp): RegExp {
  return new RegExp(`\\s*(?:(${string.source})|(${NUMBER.source})|(${WORD.source})|(${SIGN.source}))`, "suy");
}

const WITH_ESCAPES = tokenPattern(STRING);
const WITHOUT_ESCAPES = tokenPattern(RAW_STRING);
const TYPES = ["string", "number", "word", "sign"] as const;

/** A field's name may start with a digit, as in `errors.404`. */
const FIELD = /\.([\p{L}\d_]+)/uy;

/** The tokens of a part of `source`, followed by one of type `end`. */
export function tokensOf(source: string, { start, end }: Located, hasEscapes: boolean): Token[] {
  const pattern = hasEscapes ? WITH_ESCAPES : WITHOUT_ESCAPES;
  const text = source.slice(0, end);
  const tokens: Token[] = [];
  let at = start;
  const add = (type: Token["type"], written: string, until: number): void => {
    tokens.push({ type, text: written, start: until - written.length, end: until });
    at = until;
  };
  while (true) {
    const last = tokens.at(-1);
    FIELD.lastIndex = at;
    const field = last && (last.type === "word" || last.text === ")" || last.text === "]") && FIELD.exec(text);
    if (field) {
      add("sign", ".", at + 1);
      add("word", field[1], at + field[1].length);
      continue;
    }
    pattern.lastIndex = at;
    const groups = pattern.exec(text)?.slice(1);
    if (!groups) return [...tokens, { type: "end", text: "", start: at, end: at }];
    const index = groups.findIndex((group) => group !== undefined);
    add(TYPES[index], groups[index], pattern.lastIndex);
  }
}

export function numberOf(written: string): JsonNumber {
  if (/^0x/i.test(written)) return numberFromText(BigInt(written).toString());
  return numberFromText(written.replace(/^0+(?=\d)/, "").replace(/^\./, "0."));
}

const ESCAPES = new Map(Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }));
const ESCAPE = /\\(?:[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-3][0-7]{2}|.)/gs;

/** An escape that CEL lacks keeps its backslash, so that `"\d+"` is the pattern that it looks like. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, (escape) => {
    const letter = escape[1];
    if (escape.length === 2) return ESCAPES.get(letter) ?? ("\\\"'`?".includes(letter) ? letter : escape);
    const code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
    return String.fromCodePoint(code);
  });
}
