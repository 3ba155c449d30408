/** Patterns in the syntax of RE2, which Rust's engine shares. This respells what JavaScript writes differently. */
import { messageOf, problem } from "../core/diagnostic.ts";

/** Each as it is written inside brackets. */
export const POSIX_CLASSES: Record<string, string> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

function literal(text: string): string {
  return text.replace(/[^\w\u0080-\uffff]/g, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** JavaScript knows a category such as `Lu` or `Alphabetic` by its name alone, but not a script such as `Greek`. */
function propertyOf(name: string): string {
  try {
    new RegExp(`\\p{${name}}`, "u");
    return name;
  } catch {
    return `Script=${name}`;
  }
}

function respell(token: string): string {
  if (token.startsWith("[:")) return POSIX_CLASSES[token.slice(2, -2)] ?? token;
  if (token === "(?P<") return "(?<";
  const [, letter] = token;
  if (letter === "Q") return literal(token.slice(2).replace(/\\E$/, ""));
  if (letter === "x") return token.replace("x{", "u{");
  if (/[pP]/.test(letter)) return `\\${letter}{${propertyOf(token.slice(2).replace(/[{}]/g, ""))}}`;
  return letter === "A" ? "(?<![^])" : letter === "z" ? "(?![^])" : /\w/.test(letter) ? token : literal(letter);
}

/** Throws a `Problem` with the code `bad-pattern`. */
export function compileRe2(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length)
    .replace(/\\Q.*?(?:\\E|$)|\\[pP](?:\{[\w=]+\}|\w)|\\x\{\w+\}|\\.|\[:\w+:\]|\(\?P</gs, respell);
  try {
    // Only without the Unicode flag may a lone bracket or brace stand for itself.
    return new RegExp(source, /\\[pPu]\{|[\ud800-\udbff]/.test(source) ? `${flags}u` : flags);
  } catch (cause) {
    throw problem("bad-pattern", `invalid pattern "${pattern}": ${messageOf(cause).replace(/^.*: /s, "")}`, { cause });
  }
}
