/** Puts values into JSON text. */
import type { Json } from "../core/json.ts";
import { isJsonText } from "../query/gjson/scan.ts";
import { QuotingWriter } from "./writer.ts";

/** `text` as it is written between the quotes of a JSON string. */
export function jsonStringContent(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export class JsonWriter extends QuotingWriter {
  protected readonly quotes = '"';
  protected readonly hasBackslashEscapes = true;

  override get takesNull(): boolean {
    return this.openQuote === "";
  }

  protected override escape(value: Json): string {
    const { textOf, allowsJsonFragments } = this.conventions;
    if (this.openQuote) return jsonStringContent(textOf(value));
    if (value === null) return "null";
    if (typeof value !== "string") return textOf(value);
    // Text that is one whole JSON value cannot disturb what is around it.
    return allowsJsonFragments || isJsonText(value) ? value : JSON.stringify(value);
  }
}
