/** The places where a value can be put into text, each with the writer that escapes it there. */
import { FormWriter } from "./form.ts";
import { JsonWriter } from "./json.ts";
import { CssWriter, JsonPathWriter, RegexWriter, XPathWriter } from "./queries.ts";
import { AddressWriter, UrlWriter } from "./url.ts";
import { type Conventions, Writer } from "./writer.ts";
import { XmlWriter } from "./xml.ts";

const WRITERS = {
  text: Writer,
  path: UrlWriter,
  address: AddressWriter,
  form: FormWriter,
  json: JsonWriter,
  xml: XmlWriter,
  jsonpath: JsonPathWriter,
  xpath: XPathWriter,
  css: CssWriter,
  regex: RegexWriter,
};

export type Position = keyof typeof WRITERS;

export function writerAt(position: Position, conventions?: Conventions): Writer {
  return new WRITERS[position](conventions);
}

/** The position of the values in a body: by its Content-Type, or with none by how the author's text starts. */
export function bodyPosition(contentType: string | undefined, authorsText: string = ""): Position {
  if (contentType === undefined) return /^\s*[{[]/.test(authorsText) ? "json" : "text";
  const [type] = contentType.split(";");
  if (/json/i.test(type)) return "json";
  if (/x-www-form-urlencoded/i.test(type)) return "form";
  return /[/+]xml\b/i.test(type) ? "xml" : "text";
}
