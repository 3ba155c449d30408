/** A schema's `pattern`: reading it, and making up text that matches it. */
import { boundedTest } from "../../core/deadline.ts";
import { toJavaScript, tryRegExp } from "./dialects.ts";

/** Flags for the whole pattern, such as `(?i)`, at its start or just after its `^`. */
const LEADING_FLAGS = /(?<=^\^?)\(\?([imsu]+)\)/;

const compiled = new Map<string, RegExp | undefined>();

/** Compiles a pattern written for JavaScript or for another common language. Gives `undefined` if it cannot be read. */
export function compilePattern(pattern: string): RegExp | undefined {
  if (!compiled.has(pattern)) {
    const flags = [...new Set(`u${LEADING_FLAGS.exec(pattern)?.[1] ?? ""}`)].join("");
    const source = pattern.replace(LEADING_FLAGS, "");
    compiled.set(pattern, tryRegExp(source, flags) ?? tryRegExp(toJavaScript(source), flags));
  }
  return compiled.get(pattern);
}

/** An unreadable pattern matches everything. */
export function matches(pattern: string, text: string): boolean {
  const regex = compilePattern(pattern);
  return !regex || boundedTest(regex, text);
}

const ATOM =
  /\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\.|\((?:\?(?:<\w+>|<?[=!]|:))?|./sy;
const QUANTIFIER = /(?:([*+?])|\{(\d+)(?:,(\d*))?\})\??/y;
const CANDIDATES = [..."a1A", ...Array.from({ length: 95 }, (_, index) => String.fromCharCode(126 - index))];
const LONGEST = 10_000;

/**
 * Text built from the first alternative of each choice, with open-ended parts repeated `repeats` times.
 * Lookarounds and back-references are not solved, so test the result.
 */
export function textMatching(written: string, repeats: number): string {
  const pattern = compilePattern(written)?.source ?? "";
  let at = 0;
  const take = (token: RegExp) => {
    token.lastIndex = at;
    const match = token.exec(pattern);
    if (match) at = token.lastIndex;
    return match;
  };
  const textOf = (atom: string): string => {
    if (atom.startsWith("(")) {
      const inner = sequence();
      return /[=!]$/.test(atom) ? "" : inner;
    }
    if (["^", "$", "\\b", "\\B"].includes(atom)) return "";
    const regex = compilePattern(`^${atom}$`);
    return CANDIDATES.find((character) => regex?.test(character)) ?? atom;
  };
  const sequence = (): string => {
    const alternatives = [""];
    for (let atom = take(ATOM)?.[0]; atom && atom !== ")"; atom = take(ATOM)?.[0]) {
      if (atom === "|") {
        alternatives.push("");
        continue;
      }
      const text = textOf(atom);
      const [, sign, least, most] = take(QUANTIFIER) ?? [];
      const ceiling = sign === "?" ? 0 : sign || most === "" ? Infinity : Number(most ?? least ?? 1);
      const times = Math.min(Math.max(Number(least ?? 0), repeats, 1), ceiling, LONGEST / (text.length || 1));
      alternatives[alternatives.length - 1] += text.repeat(times);
    }
    return alternatives[0];
  };
  return sequence();
}
