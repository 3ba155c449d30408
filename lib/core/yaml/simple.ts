/**
 * Reads the plain YAML that most files are, several times faster than the full parser: block mappings and lists, with
 * values and flow collections that fit on a line. At anything else, any mistake included, it gives up, and the full
 * parser decides. A property test holds the two to the same tree.
 */
import type { Source } from "../diagnostic.ts";
import type { YamlEntry, YamlNode, YamlScalar } from "./node.ts";

const GIVE_UP = Symbol("give up");
const DEEPEST = 40;

/** Tabs, carriage returns, control characters, and lines that start a directive or a document. */
const UNUSUAL = /[^\n -~\u00a1-\u2027\u202a-\ud7ff]|^(?:%|---|\.\.\.)/m;
const BLANK_LINES = /(?: *(?:#.*)?\n)*(?: *(?:#.*)?$)?/y;
const LINE_END = /(?: +(?:#.*)?)?(?:\n|$)/y;
const QUOTED = /"[^"\\\n]*"|'[^'\n]*'(?!')/y;
const BLOCK_PLAIN = /(?:[^\s\-?:,[\]{}#&*!|>'"%@`<]|-(?=\w))(?:[^\s:]|:(?=\S)| +(?=[^\s#:]))*/y;
const FLOW_PLAIN = /(?:[^\s\-?:,[\]{}#&*!|>'"%@`<]|-(?=\w))(?:[^\s:,[\]{}]|:(?=[^\s,[\]{}])| +(?=[^\s#:,[\]{}]))*/y;

class Reader {
  readonly #text: string;
  #at = 0;
  /** Of the line that `#at` is on; -1 at the end of the text. */
  #indent = 0;

  constructor(readonly source: Source) {
    this.#text = source.text;
  }

  document(): YamlNode {
    this.#toContent();
    const root = this.#block(this.#indent, 0);
    if (this.#indent >= 0) throw GIVE_UP;
    return root;
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text) && (this.#at = pattern.lastIndex) >= 0;
  }

  #spaces(): number {
    const start = this.#at;
    while (this.#text[this.#at] === " ") this.#at++;
    return this.#at - start;
  }

  #toContent(): void {
    this.#skip(BLANK_LINES);
    this.#indent = this.#at < this.#text.length ? this.#spaces() : -1;
  }

  #nextLine(): boolean {
    return this.#skip(LINE_END) && (this.#toContent(), true);
  }

  #isItem(): boolean {
    return this.#text.startsWith("- ", this.#at);
  }

  #isColon(): boolean {
    return this.#text[this.#at] === ":" && /[ \n]/.test(this.#text[this.#at + 1] ?? "");
  }

  #scalar(plainForm: RegExp): YamlScalar {
    const start = this.#at;
    const plain = this.#skip(plainForm);
    if (!plain && !this.#skip(QUOTED)) throw GIVE_UP;
    const text = plain ? this.#text.slice(start, this.#at) : this.#text.slice(start + 1, this.#at - 1);
    return { kind: "scalar", source: this.source, start, end: this.#at, text, plain };
  }

  #entry(entries: YamlEntry[], keys: Set<string> | undefined, key: YamlScalar, value: YamlNode): void {
    if (keys ? keys.size === keys.add(key.text).size : entries.some((entry) => entry.key.text === key.text)) {
      throw GIVE_UP;
    }
    entries.push({ key, value });
  }

  #collection(start: number, items: YamlNode[] | undefined, entries: YamlEntry[]): YamlNode {
    const [source, end] = [this.source, (items ? items.at(-1) : entries.at(-1)?.value)?.end ?? start + 1];
    return items
      ? { kind: "list", source, start, end, items }
      : { kind: "map", source, start, end, entries, aliased: false };
  }

  /** A scalar or a flow collection. */
  #inline(plainForm: RegExp, depth: number): YamlNode {
    const [start, opening] = [this.#at, this.#text[this.#at]];
    if (opening !== "[" && opening !== "{") return this.#scalar(plainForm);
    if (depth > DEEPEST) throw GIVE_UP;
    const [closing, entries, items] = opening === "["
      ? ["]", [], [] as YamlNode[]]
      : ["}", [] as YamlEntry[], undefined];
    const keys = items ? undefined : new Set<string>();
    for (this.#at++, this.#spaces(); this.#text[this.#at] !== closing; this.#spaces()) {
      if (items) items.push(this.#inline(FLOW_PLAIN, depth + 1));
      else {
        const key = this.#scalar(FLOW_PLAIN);
        if (!this.#isColon()) throw GIVE_UP;
        this.#at++;
        this.#spaces();
        this.#entry(entries, keys, key, this.#inline(FLOW_PLAIN, depth + 1));
      }
      this.#spaces();
      if (this.#text[this.#at] === ",") this.#at++;
      else if (this.#text[this.#at] !== closing) throw GIVE_UP;
    }
    this.#at++;
    return this.#collection(start, items, entries);
  }

  /** Whatever starts here, in the column `indent`. It leaves `#at` on the next line that it does not own. */
  #block(indent: number, depth: number): YamlNode {
    if (depth > DEEPEST) throw GIVE_UP;
    const start = this.#at;
    if (this.#isItem()) {
      const items: YamlNode[] = [];
      do {
        this.#at++;
        items.push(this.#block(indent + 1 + this.#spaces(), depth + 1));
      } while (this.#indent === indent && this.#isItem());
      if (this.#indent > indent) throw GIVE_UP;
      return this.#collection(start, items, []);
    }
    const entries: YamlEntry[] = [];
    let keys: Set<string> | undefined;
    do {
      const key = this.#inline(BLOCK_PLAIN, depth);
      if (entries.length === 0 && this.#nextLine()) return key;
      if (key.kind !== "scalar" || !this.#isColon() || key.end - key.start > 1000) throw GIVE_UP;
      this.#at++;
      if (entries.length === 16) keys = new Set(entries.map((entry) => entry.key.text));
      this.#entry(entries, keys, key, this.#value(indent, depth + 1));
    } while (this.#indent === indent);
    if (this.#indent > indent) throw GIVE_UP;
    return this.#collection(start, undefined, entries);
  }

  /** What follows the colon of a key in the column `indent`. */
  #value(indent: number, depth: number): YamlNode {
    if (this.#nextLine()) {
      if (this.#indent > indent || (this.#indent === indent && this.#isItem())) return this.#block(this.#indent, depth);
      throw GIVE_UP;
    }
    this.#spaces();
    const value = this.#inline(BLOCK_PLAIN, depth);
    if (!this.#nextLine()) throw GIVE_UP;
    return value;
  }
}

/** The tree of a simple file whose root is a mapping or a list, or `undefined`. */
export function parseSimpleYaml(source: Source): YamlNode | undefined {
  try {
    const root = UNUSUAL.test(source.text) ? undefined : new Reader(source).document();
    return root?.kind === "scalar" ? undefined : root;
  } catch (thrown) {
    // A line of many megabytes can overflow a regular expression's stack.
    if (thrown === GIVE_UP || thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}
