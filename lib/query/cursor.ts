/** A position in the text of a small language, for the hand-written parsers. */
import { type Problem, problem } from "../core/diagnostic.ts";
import { limit, overLimit } from "../core/limits.ts";

export class Cursor {
  at = 0;
  #depth = 0;

  /** @param language Names the text in errors: "invalid LANGUAGE syntax". */
  constructor(readonly text: string, readonly language: string, readonly code: string) {}

  get done(): boolean {
    return this.at >= this.text.length;
  }

  /** The next character, or `""` at the end. */
  get next(): string {
    return this.text[this.at] ?? "";
  }

  /** Skips blanks, and says whether there were any. */
  space(): boolean {
    const start = this.at;
    while (!this.done && " \t\r\n".includes(this.next)) this.at++;
    return this.at > start;
  }

  sees(word: string): boolean {
    return this.text.startsWith(word, this.at);
  }

  eat(word: string): boolean {
    if (!this.sees(word)) return false;
    this.at += word.length;
    return true;
  }

  /** Takes what a sticky pattern matches here. */
  match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return undefined;
    const start = this.at;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  expect(word: string): void {
    if (!this.eat(word)) throw this.expected(`"${word}"`);
  }

  expected(what: string): Problem {
    const code = this.text.codePointAt(this.at);
    const found = code === undefined ? "the end" : JSON.stringify(String.fromCodePoint(code));
    return this.fail(`expected ${what}, found ${found}`);
  }

  fail(reason: string): Problem {
    const shown = this.text.length > 120 ? `${this.text.slice(0, 120)}…` : this.text;
    return problem(this.code, `invalid ${this.language} syntax at character ${this.at + 1} of \`${shown}\`: ${reason}`);
  }

  /** Runs one level of a recursive rule, within the nesting limit. */
  nested<T>(rule: () => T): T {
    if (++this.#depth > limit("NESTING")) throw overLimit("NESTING", `the ${this.language} text`);
    const result = rule();
    this.#depth--;
    return result;
  }
}
