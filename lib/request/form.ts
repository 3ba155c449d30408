/** Puts values into `name=value` pairs, as a form body and a URL's query hold them. */
import { isObject, type Json } from "../core/json.ts";
import { formEncode } from "../core/text.ts";
import { type Conventions, USUAL_CONVENTIONS, Writer } from "./writer.ts";

export class FormWriter extends Writer {
  /** The name of the pair whose `=` ends the text, or `""`. */
  #openName = "";

  override literal(text: string): void {
    if (text === "") return;
    const nameStart = Math.max(text.lastIndexOf("&"), text.lastIndexOf("?"), text.lastIndexOf("=", text.length - 2));
    this.#openName = text.endsWith("=") ? text.slice(nameStart + 1, -1) : "";
    super.literal(text);
  }

  override value(value: Json): void {
    super.value(value);
    this.#openName = "";
  }

  override separator(piece: string): string {
    if (piece.startsWith("&") || piece.endsWith("&")) return "";
    return piece.includes("=") ? "&" : ",";
  }

  protected override escape(value: Json): string {
    return this.pairValue(value, formEncode);
  }

  /** The texts that a value is written as: one, or one for each item of a list. */
  protected textsOf(value: Json): string[] {
    const { spreadsLists, textOf } = this.conventions;
    return spreadsLists && Array.isArray(value) ? value.map(textOf) : [textOf(value)];
  }

  /** A list right after `name=` repeats the pair, and elsewhere is joined by commas. */
  protected pairValue(value: Json, encode: (text: string) => string): string {
    return this.textsOf(value).map(encode).join(this.#openName ? `&${this.#openName}=` : ",");
  }
}

function bracketedPairs(key: string, value: Json | undefined, conventions: Conventions): string[] {
  if (value === undefined || value === null) return [];
  const stem = key.replace(/\[\]$/, "");
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      bracketedPairs(isObject(item) ? `${stem}[${index}]` : key, item, conventions)
    );
  }
  if (isObject(value)) {
    return Object.keys(value).sort().flatMap((name) => bracketedPairs(`${stem}[${name}]`, value[name], conventions));
  }
  const name = formEncode(key).replace(/%5[BD]/g, decodeURIComponent);
  return [`${name}=${formEncode(conventions.textOf(value))}`];
}

/**
 * A form as Rails and PHP read one: a list repeats its key, a map adds bracketed keys, and a map in a list adds its
 * position too. A field with no value is left out.
 */
export function bracketedForm(
  fields: readonly { key: string; value: Json | undefined }[],
  conventions: Conventions = USUAL_CONVENTIONS,
): string {
  return fields.flatMap(({ key, value }) => bracketedPairs(key, value, conventions)).join("&");
}
