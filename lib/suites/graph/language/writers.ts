/** Escaping by position. A writer follows the template's own text, so it knows where each value lands. */
import { plainDigits } from "../../../core/decimal.ts";
import { isNumber, type Json, sortedJson } from "../../../core/json.ts";
import { formEncode, percentEncode } from "../../../core/text.ts";
import { valueText } from "./values.ts";

/** Headers, and bodies of no known kind: values go in as text. */
export class TextWriter {
  text = "";

  literal(text: string): void {
    this.text += text;
  }

  /** `raw` marks a value that the plan asks to have sent untouched. */
  value(value: Json, _raw: boolean): void {
    this.text += valueText(value);
  }

  /** What goes between the copies of an iteration block, given the block's own text. */
  separator(_body: string): string {
    return ",";
  }
}

/** A path with its query, or with `inQuery` a form body. */
export class UrlWriter extends TextWriter {
  hasEmptySegment = false;

  constructor(private inQuery: boolean = false) {
    super();
  }

  override literal(text: string): void {
    this.inQuery ||= text.includes("?");
    this.text += text;
  }

  override value(value: Json): void {
    if (typeof value === "string" && /^[\w.~-]+$/.test(value)) return super.literal(value);
    const key = this.inQuery && Array.isArray(value) ? /([^?&=]+)=$/.exec(this.text)?.[1] : undefined;
    const items = (Array.isArray(value) ? value : [value]).map(valueText);
    this.hasEmptySegment ||= !this.inQuery && items.join("") === "";
    this.text += items.map(this.inQuery ? formEncode : percentEncode).join(key ? `&${key}=` : ",");
  }

  override separator(body: string): string {
    return !this.inQuery ? "," : body.startsWith("&") || body.endsWith("&") ? "" : body.includes("=") ? "&" : ",";
  }
}

export class JsonWriter extends TextWriter {
  #inString = false;

  override literal(text: string): void {
    for (let at = 0; at < text.length; at++) {
      if (text[at] === "\\") at++;
      else if (text[at] === '"') this.#inString = !this.#inString;
    }
    this.text += text;
  }

  /** Outside quotes a string goes in as it is, which is how a template takes a decimal or a piece of JSON. */
  override value(value: Json): void {
    if (this.#inString) this.text += JSON.stringify(valueText(value)).slice(1, -1);
    else this.text += typeof value === "string" ? value : isNumber(value) ? plainDigits(value) : sortedJson(value);
  }
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };

class XmlWriter extends TextWriter {
  #inCdata = false;

  override literal(text: string): void {
    for (const [token] of text.matchAll(/<!\[CDATA\[|\]\]>/g)) this.#inCdata = token !== "]]>";
    this.text += text;
  }

  override value(value: Json, raw: boolean): void {
    const text = valueText(value);
    if (raw) this.text += text;
    else if (this.#inCdata) this.text += text.replaceAll("]]>", "]]]]><![CDATA[>");
    else this.text += text.replace(/[&<>"']/g, (character) => ENTITIES[character]);
  }
}

/** The writer for a body, by its Content-Type, or by how its template starts when it has none. */
export function bodyWriter(contentType: string | undefined, template: string): TextWriter {
  if (contentType === undefined) return /^\s*[{[]/.test(template) ? new JsonWriter() : new TextWriter();
  if (/json/i.test(contentType)) return new JsonWriter();
  if (/x-www-form-urlencoded/i.test(contentType)) return new UrlWriter(true);
  return /[/+]xml\b/i.test(contentType) ? new XmlWriter() : new TextWriter();
}
