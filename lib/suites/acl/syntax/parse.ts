/** Reads ACL text into blocks, attributes and values, each of which knows where it was written. */
import {
  type Diagnostic,
  error,
  positionOf,
  problem,
  type Source,
  type Span,
  throwErrors,
  warning,
} from "../../../core/diagnostic.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { displayPath } from "../../../core/path.ts";
import { utf8 } from "../../../core/text.ts";
import { strayText, type Token, tokenize } from "./tokens.ts";

export type Value =
  & Span
  & (
    | { kind: "scalar"; value: string | number | boolean | null }
    | { kind: "list"; items: Value[] }
    | { kind: "object" }
    | { kind: "call"; name: string; items: Value[] }
  );

export interface Attribute {
  key: Span;
  value: Value;
}

/** Its span is its name and labels. The file itself is a block without a name. */
export interface Block extends Span {
  name: string;
  labels: string[];
  attributes: Map<string, Attribute>;
  blocks: Block[];
}

const WORDS = new Map([["true", true], ["false", false], ["null", null]]);

function scalarOf({ kind, text }: Token): string | number | boolean | null {
  if (kind === "number") return Number(text);
  const word = kind === "name" ? WORDS.get(text) : undefined;
  return word === undefined ? text : word;
}

class Parser {
  #at = 0;

  constructor(readonly tokens: Token[], readonly problems: Diagnostic[]) {}

  get #next(): Token {
    return this.tokens[this.#at];
  }

  #take(...marks: string[]): boolean {
    const taken = this.#next.kind === "mark" && marks.includes(this.#next.text);
    if (taken) this.#at++;
    return taken;
  }

  #from({ source, start }: Span): Span {
    return { source, start, end: this.tokens[this.#at - 1].end };
  }

  #expected(what: string): never {
    const span = this.#next;
    const found = span.kind === "end" ? "the end of the file" : span.kind === "string" ? "a string" : `"${span.text}"`;
    const message = `test.spec.syntax at line ${positionOf(span).line}: expected ${what}, found ${found}`;
    throw problem("test.spec.syntax", message, { span });
  }

  #bound(depth: number, count: number): void {
    if (depth > limit("ACL_NESTING")) throw overLimit("ACL_NESTING", "this", this.#next);
    if (count >= limit("ACL_ITEMS")) throw overLimit("ACL_ITEMS", "this", this.#next);
  }

  body(block: Block, depth: number): Block {
    while (depth === 0 || !this.#take("}")) {
      const first = this.#next;
      if (first.kind === "end") {
        if (depth > 0) this.problems.push(warning("test.spec.syntax", `this ${block.name} has no closing "}"`, block));
        break;
      }
      this.#bound(depth, block.blocks.length + block.attributes.size);
      if (first.kind !== "name" && depth === 0) this.#expected("a block");
      this.#at++;
      if (first.kind !== "name") this.problems.push(strayText(first));
      else if (this.#take("=", ":")) this.#attribute(block, first, depth);
      else this.#block(block, first, depth);
    }
    return block;
  }

  #attribute({ attributes }: Block, key: Token, depth: number): void {
    if (attributes.has(key.text)) {
      this.problems.push(error("test.spec.syntax", `"${key.text}" is set twice`, key));
    }
    attributes.set(key.text, { key, value: this.#value(depth + 1) });
  }

  #block(parent: Block, name: Token, depth: number): void {
    const labels: string[] = [];
    while (this.#next.kind === "string") labels.push(this.tokens[this.#at++].text);
    const head = this.#from(name);
    if (this.#take("{")) {
      parent.blocks.push(this.body({ ...head, name: name.text, labels, attributes: new Map(), blocks: [] }, depth + 1));
    } else if (labels.length > 0 || depth === 0) this.#expected(`"{" or "=" after ${name.text}`);
    else this.problems.push(strayText(head));
  }

  #value(depth: number): Value {
    this.#bound(depth, 0);
    const first = this.#next;
    if (this.#take("[")) {
      const items: Value[] = [];
      while (!this.#take("]")) {
        this.#bound(depth, items.length);
        items.push(this.#value(depth + 1));
        this.#take(",");
      }
      return { ...this.#from(first), kind: "list", items };
    }
    if (this.#take("{")) {
      this.body({ ...first, name: "object", labels: [], attributes: new Map(), blocks: [] }, depth);
      return { ...this.#from(first), kind: "object" };
    }
    if (first.kind === "mark" || first.kind === "end") this.#expected("a value");
    this.#at++;
    const { kind, text } = first;
    if (kind === "name" && this.#take("(")) {
      const items = this.#arguments(depth);
      return { ...this.#from(first), kind: "call", name: text, items };
    }
    return { ...this.#from(first), kind: "scalar", value: scalarOf(first) };
  }

  #arguments(depth: number): Value[] {
    const items: Value[] = [];
    if (this.#take(")")) return items;
    do {
      this.#bound(depth, items.length);
      items.push(this.#value(depth + 1));
    } while (this.#take(","));
    return this.#take(")") ? items : this.#expected('"," or ")"');
  }
}

/** Throws the syntax errors. What is skipped or repaired, and cannot change the meaning, goes into `warnings`. */
export function parseAcl(source: Source, warnings: Diagnostic[] = []): Block {
  if (utf8(source.text).length > limit("ACL_BYTES")) throw overLimit("ACL_BYTES", displayPath(source.path));
  const file = { source, start: 0, end: 0, name: "", labels: [], attributes: new Map(), blocks: [] };
  const problems: Diagnostic[] = [];
  try {
    const block = new Parser(tokenize(source, problems), problems).body(file, 0);
    throwErrors(problems.filter(({ severity }) => severity === "error"));
    return block;
  } finally {
    for (const found of problems) if (found.severity === "warning") warnings.push(found);
  }
}
