/** Puts values into XML text. */
import type { Json } from "../core/json.ts";
import { escapeXml } from "../query/xml/write.ts";
import { Writer } from "./writer.ts";

export class XmlWriter extends Writer {
  #inCdata = false;

  override literal(text: string): void {
    for (const [token] of text.matchAll(/<!\[CDATA\[|\]\]>/g)) this.#inCdata = token !== "]]>";
    super.literal(text);
  }

  override rawValue(value: Json): void {
    this.append(this.conventions.textOf(value));
  }

  protected override escape(value: Json): string {
    const text = this.conventions.textOf(value);
    // A CDATA section has no escapes, so it is closed and reopened in the middle of what would end it.
    return this.#inCdata ? text.replaceAll("]]>", "]]]]><![CDATA[>") : escapeXml(text);
  }
}
