/** Character and entity references. Nothing outside the document is ever read, and expansion is bounded. */
import { limit, overLimit } from "../../core/limits.ts";
import type { Cursor } from "../cursor.ts";

const PREDEFINED = new Map([["lt", "<"], ["gt", ">"], ["amp", "&"], ["quot", '"'], ["apos", "'"]]);

export class Entities {
  /** `undefined` marks an external entity. */
  #declared = new Map<string, string | undefined>();
  #added = 0;

  constructor(private readonly cursor: Cursor) {}

  /** Reads what follows `<!DOCTYPE`, keeping its general entities and passing over the rest. */
  readDoctype(): void {
    const { cursor } = this;
    for (let inSubset = false; inSubset || !cursor.eat(">");) {
      const entity = cursor.match(/<!ENTITY\s+[^\s%"'>]+\s+/y)?.split(/\s+/)[1];
      const token = cursor.match(/"[^"]*"|'[^']*'|<!--[^]*?-->|<\?[^]*?\?>|(?!<!--|<\?)[^"']/y);
      if (token === undefined) throw cursor.fail("the DOCTYPE is not closed");
      if (entity && !this.#declared.has(entity)) {
        this.#declared.set(entity, /^["']/.test(token) ? token.slice(1, -1) : undefined);
      }
      inSubset = token === "[" || (inSubset && token !== "]");
    }
  }

  expand(text: string): string {
    if (!text.includes("&")) return text;
    return text.replace(/&([^\s&;<]*)(;?)/g, (_, name: string, closed: string) => {
      if (!closed) throw this.cursor.fail('a bare "&" must be written "&amp;"');
      return PREDEFINED.get(name) ?? (name[0] === "#" ? this.#character(name) : this.#entity(name));
    });
  }

  #character(name: string): string {
    const code = /^#(?:\d+|x[\da-fA-F]+)$/.test(name) ? Number(name.replace("#", "0")) : 0;
    if (code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
      throw this.cursor.fail(`&${name}; is not a character`);
    }
    return String.fromCodePoint(code);
  }

  #entity(name: string): string {
    const text = this.#declared.get(name);
    if (text === undefined || text.includes("<")) {
      const reason = text ? "holds markup, which is not supported" : "is external, and those are never loaded";
      throw this.cursor.fail(`the entity &${name}; ${this.#declared.has(name) ? reason : "is not declared"}`);
    }
    // Each reference counts as 20 characters more, so that entities which expand to nothing reach the limit too.
    this.#added += text.length + 20;
    if (this.#added > limit("XML_ENTITY_CHARACTERS")) throw overLimit("XML_ENTITY_CHARACTERS", `the entity &${name};`);
    return this.cursor.nested(() => this.expand(text));
  }
}
