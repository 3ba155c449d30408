/** A schema's `pattern`: reading it, and making up text that matches it. */
import { boundedTest } from "../../core/deadline.ts";

const FLAGS = /^\(\?([ims]+)\)/;

/** Compiles a pattern, or gives `undefined` for one that JavaScript cannot read. A leading `(?i)` is understood. */
export function compilePattern(pattern: string): RegExp | undefined {
  const [prefix = "", flags = ""] = FLAGS.exec(pattern) ?? [];
  for (const unicode of ["u", ""]) {
    try {
      return new RegExp(pattern.slice(prefix.length), flags + unicode);
    } catch { /* escapes such as `\_` are legal only without the flag */ }
  }
}

/** An unreadable pattern matches everything. */
export function matches(pattern: string, text: string): boolean {
  const compiled = compilePattern(pattern);
  return !compiled || boundedTest(compiled, text);
}

const ATOM =
  /\[(?:\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\.|\((?:\?(?:<\w+>|<?[=!]|:))?|./sy;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(?:,(\d*))?\})\??/y;
const CANDIDATES = [..."a1A", ...Array.from({ length: 95 }, (_, index) => String.fromCharCode(126 - index))];
const LONGEST = 10_000;

/**
 * Text built from the first alternative of each choice, with open-ended parts repeated `repeats` times.
 * Lookarounds and back-references are not solved, so test the result.
 */
export function textMatching(pattern: string, repeats: number): string {
  let at = FLAGS.exec(pattern)?.[0].length ?? 0;
  const take = (token: RegExp) => {
    token.lastIndex = at;
    const match = token.exec(pattern);
    if (match) at = token.lastIndex;
    return match;
  };
  const one = (atom: string): string => {
    if (atom.startsWith("(")) {
      const inner = sequence();
      return /[=!]$/.test(atom) ? "" : inner;
    }
    if (["^", "$", "\\b", "\\B"].includes(atom)) return "";
    const test = compilePattern(`^${atom}$`);
    return CANDIDATES.find((character) => test?.test(character)) ?? atom;
  };
  const sequence = (): string => {
    const alternatives = [""];
    for (let atom = take(ATOM)?.[0]; atom && atom !== ")"; atom = take(ATOM)?.[0]) {
      if (atom === "|") {
        alternatives.push("");
        continue;
      }
      const text = one(atom);
      const [, sign, least, most] = take(QUANTIFIER) ?? [];
      const ceiling = sign === "?" ? 0 : sign || most === "" ? Infinity : Number(most ?? least ?? 1);
      const times = Math.min(Math.max(Number(least ?? 0), repeats, 1), ceiling, LONGEST / (text.length || 1));
      alternatives[alternatives.length - 1] += text.repeat(times);
    }
    return alternatives[0];
  };
  return sequence();
}
