/** Reads well-formed XML 1.0 with namespaces. */
import { positionOf, type Problem, problem } from "../../core/diagnostic.ts";
import { Cursor } from "../cursor.ts";
import { Entities } from "./entities.ts";
import { namespaceOf, type NodeKind, type XmlNode } from "./node.ts";

/** A name without a colon, as the source of a pattern. */
export const NC_NAME = "[A-Za-z_\\u00c0-\\ufffd][\\w.\\-\\u00b7\\u00c0-\\ufffd]*";
const NAME = new RegExp(`${NC_NAME}(?::${NC_NAME})?`, "y");

const withNewlines = (text: string) => text.replace(/\r\n?/g, "\n");

class Reader extends Cursor {
  #entities = new Entities(this);
  #count = 0;

  override fail(reason: string): Problem {
    const { line, column } = positionOf({ source: { path: "", text: this.text }, start: this.at, end: this.at });
    return problem(this.code, `invalid XML at line ${line}, column ${column}: ${reason}`);
  }

  #node(kind: NodeKind, parent: XmlNode | undefined, name = "", value = "", start = this.at): XmlNode {
    const siblings = (kind === "attribute" ? parent?.attributes : parent?.children) ?? [];
    const local = name.slice(name.indexOf(":") + 1);
    const order = this.#count++;
    const index = siblings.length;
    const end = this.at;
    siblings.push({
      kind,
      name,
      local,
      uri: "",
      value,
      parent,
      children: [],
      attributes: [],
      order,
      index,
      start,
      end,
    });
    return siblings[index];
  }

  #name(): string {
    const name = this.match(NAME);
    if (!name) throw this.expected("a name");
    return name;
  }

  #until(close: string): string {
    const end = this.text.indexOf(close, this.at);
    if (end < 0) throw this.fail(`the closing ${close} is missing`);
    const text = this.text.slice(this.at, end);
    this.at = end + close.length;
    return withNewlines(text);
  }

  #commentOrInstruction(parent: XmlNode): boolean {
    if (this.eat("<!--")) this.#node("comment", parent, "", this.#until("-->"));
    else if (this.eat("<?")) {
      const name = this.#name();
      const value = this.#until("?>").trimStart();
      if (name !== "xml") this.#node("instruction", parent, name, value);
    } else return false;
    return true;
  }

  #attributes(element: XmlNode): void {
    const seen = new Set<string>();
    while (this.space() && this.next !== ">" && this.next !== "/") {
      const name = this.#name();
      if (seen.has(name)) throw this.fail(`the attribute ${name} appears twice`);
      seen.add(name);
      const quote = this.match(/\s*=\s*["']/y)?.at(-1);
      if (!quote) throw this.expected("= and a quoted value");
      const start = this.at;
      const raw = this.#until(quote);
      if (raw.includes("<")) throw this.fail('"<" in an attribute must be written "&lt;"');
      const value = this.#entities.expand(raw.replace(/[\t\n]/g, " "));
      if (/^xmlns(:|$)/.test(name)) (element.declared ??= new Map()).set(name.slice("xmlns:".length), value);
      else this.#node("attribute", element, name, value, start).end--;
    }
    for (const node of [element, ...element.attributes]) {
      const prefix = node.name === node.local ? "" : node.name.split(":")[0];
      const uri = prefix === "" && node !== element ? "" : namespaceOf(element, prefix);
      if (prefix !== "" && !uri) throw this.fail(`the prefix "${prefix}" is not declared`);
      node.uri = uri ?? "";
    }
  }

  /** Adjacent text and CDATA make one node. */
  #characters(parent: XmlNode): void {
    const start = this.at;
    const plain = this.match(/[^<]+/y);
    if (plain === undefined) this.expect("<![CDATA[");
    const value = plain === undefined ? this.#until("]]>") : this.#entities.expand(withNewlines(plain));
    const last = parent.children.at(-1);
    if (last?.kind === "text") {
      last.value = last.value + value;
      last.end = this.at;
    } else if (value !== "") this.#node("text", parent, "", value, start);
  }

  #element(parent: XmlNode): void {
    this.expect("<");
    const element = this.#node("element", parent, this.#name());
    this.#attributes(element);
    element.start = this.at;
    element.end = this.at + 2;
    if (this.eat("/>")) return;
    this.expect(">");
    element.start = this.at;
    while (!this.sees("</")) {
      if (this.done) throw this.fail(`<${element.name}> is not closed`);
      if (this.next !== "<" || this.sees("<![CDATA[")) this.#characters(element);
      else if (!this.#commentOrInstruction(element)) this.nested(() => this.#element(element));
    }
    element.end = this.at;
    this.at += 2;
    const closed = this.#name();
    if (closed !== element.name) throw this.fail(`<${element.name}> is closed by </${closed}>`);
    this.space();
    this.expect(">");
  }

  document(): XmlNode {
    const document = this.#node("document", undefined);
    const miscellany = () => {
      do this.space(); while (this.#commentOrInstruction(document));
    };
    this.eat("\ufeff");
    miscellany();
    if (this.eat("<!DOCTYPE")) this.#entities.readDoctype();
    miscellany();
    this.#element(document);
    miscellany();
    if (!this.done) throw this.expected("nothing after the root element");
    return document;
  }
}

/** The document node. External entities are never loaded. */
export function parseXml(text: string): XmlNode {
  return new Reader(text, "XML", "bad-xml").document();
}
