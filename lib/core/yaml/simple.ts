/**
 * Reads the plain YAML that most files are, several times faster than the full parser: block mappings and lists, with
 * `|` blocks, and values and flow collections that fit on a line. At anything else, any mistake included, it gives up,
 * and the full parser decides. A property test holds the two to the same tree.
 */
import type { Source } from "../diagnostic.ts";
import type { YamlEntry, YamlNode, YamlScalar } from "./node.ts";

const GIVE_UP = Symbol("give up");
const DEEPEST = 40;

/** Tabs, carriage returns, control characters, and lines that start a directive or a document. */
const UNUSUAL = /[^\n -~\u00a1-\u2027\u202a-\ud7ff]|^(?:%|---|\.\.\.)/m;
/** Blank lines and comments, then the indent of the next line. */
const GAP = /(?: *(?:#.*)?\n)* *(?:#.*)?/y;
const LINE_END = new RegExp(`(?: +(?:#.*)?)?(?:\\n${GAP.source}|$)`, "y");
/** Of the escapes, only those that JSON has too. */
const QUOTED = /"(?:[^"\\\n]|\\["\\/nrt])*"|'(?:[^'\n]|'')*'(?!')/y;
/** The header, the first line, and the lines that are empty or indented as far. */
const LITERAL = /\|(-?)\n(( +)\S.*\n(?:(?:\3 *\S.*)?\n)*)/y;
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
    this.#toContent(GAP);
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

  /** Passes `gap`, if it is there, to the first character of a line's content. */
  #toContent(gap: RegExp): boolean {
    if (!this.#skip(gap)) return false;
    this.#indent = this.#at < this.#text.length ? this.#at - this.#text.lastIndexOf("\n", this.#at) - 1 : -1;
    return true;
  }

  #isItem(): boolean {
    return this.#text.startsWith("- ", this.#at);
  }

  #isColon(): boolean {
    return this.#text.startsWith(": ", this.#at) || this.#text.startsWith(":\n", this.#at);
  }

  #scalar(plainForm: RegExp): YamlScalar {
    const start = this.#at;
    const plain = this.#skip(plainForm);
    if (!plain && !this.#skip(QUOTED)) throw GIVE_UP;
    const written = this.#text.slice(start, this.#at);
    const text = plain
      ? written
      : written[0] === '"'
      ? JSON.parse(written)
      : written.slice(1, -1).replaceAll("''", "'");
    return { kind: "scalar", source: this.source, start, end: this.#at, text, plain };
  }

  /** A `|` or `|-` block, under a key in the column `indent`. */
  #literal(indent: number): YamlScalar {
    LITERAL.lastIndex = this.#at;
    const [, strip, lines, margin] = LITERAL.exec(this.#text) ?? [];
    if (!margin || margin.length <= indent) throw GIVE_UP;
    const end = this.#at = LITERAL.lastIndex;
    // What stopped the block may still belong to it: a line of spaces, or a last line with no line break.
    const spaces = this.#spaces();
    if (spaces >= margin.length || (spaces > 0 && (this.#text[this.#at] ?? "\n") === "\n")) throw GIVE_UP;
    this.#toContent(GAP);
    const body = lines.slice(margin.length).replaceAll(`\n${margin}`, "\n");
    let last = body.length;
    while (body[last - 1] === "\n") last--;
    const text = body.slice(0, strip ? last : last + 1);
    return { kind: "scalar", source: this.source, start: end - lines.length, end, text, plain: false };
  }

  #entry(entries: YamlEntry[], keys: Set<string> | undefined, key: YamlScalar, value: YamlNode): void {
    if (keys && keys.size === keys.add(key.text).size) throw GIVE_UP;
    for (let at = 0; !keys && at < entries.length; at++) if (entries[at].key.text === key.text) throw GIVE_UP;
    entries.push({ key, value });
  }

  #collection(start: number, items: YamlNode[] | undefined, entries: YamlEntry[]): YamlNode {
    const { source } = this;
    const end = (items ? items.at(-1) : entries.at(-1)?.value)?.end ?? start + 1;
    return items
      ? { kind: "list", source, start, end, items }
      : { kind: "map", source, start, end, entries, aliased: false };
  }

  /** A scalar or a flow collection. */
  #inline(plainForm: RegExp, depth: number): YamlNode {
    const start = this.#at;
    const opening = this.#text[start];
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
      if (key.kind !== "scalar" || !this.#isColon() || key.end - key.start > 1000) {
        if (entries.length === 0 && this.#toContent(LINE_END)) return key;
        throw GIVE_UP;
      }
      this.#at++;
      if (entries.length === 16) keys = new Set(entries.map((entry) => entry.key.text));
      this.#entry(entries, keys, key, this.#value(indent, depth + 1));
    } while (this.#indent === indent);
    if (this.#indent > indent) throw GIVE_UP;
    return this.#collection(start, undefined, entries);
  }

  /** What follows the colon of a key in the column `indent`. */
  #value(indent: number, depth: number): YamlNode {
    if (this.#toContent(LINE_END)) {
      if (this.#indent > indent || (this.#indent === indent && this.#isItem())) return this.#block(this.#indent, depth);
      throw GIVE_UP;
    }
    this.#spaces();
    if (this.#text[this.#at] === "|") return this.#literal(indent);
    const value = this.#inline(BLOCK_PLAIN, depth);
    if (!this.#toContent(LINE_END)) throw GIVE_UP;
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
