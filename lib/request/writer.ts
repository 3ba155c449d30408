/** A writer is given the author's text and the values in turn, so it knows where each value lands. */
import type { Json } from "../core/json.ts";
import { checkBuilt } from "../core/limits.ts";
import { asText, percentEncode } from "../core/text.ts";

/** The few points on which the languages spell a value differently. */
export interface Conventions {
  textOf(value: Json): string;
  /** Escapes a value in a URL's query. The choice is whether a space is `+` or `%20`. */
  encodeQuery(text: string): string;
  /** In a URL or form, a list is written item by item instead of as one text. */
  spreadsLists: boolean;
  /** Outside quotes in JSON, any string goes in as it is. Otherwise only one that is a whole JSON value does. */
  allowsJsonFragments: boolean;
}

export const USUAL_CONVENTIONS: Conventions = {
  textOf: asText,
  encodeQuery: percentEncode,
  spreadsLists: false,
  allowsJsonFragments: false,
};

/** Escapes nothing, which suits headers and bodies of no known kind. Every other writer extends it. */
export class Writer {
  protected text = "";

  constructor(protected readonly conventions: Conventions = USUAL_CONVENTIONS) {}

  /** Whether null can be written here as itself. */
  get takesNull(): boolean {
    return false;
  }

  /** Adds text that the author wrote. It may move the writer to another place, such as inside quotes. */
  literal(text: string): void {
    this.append(text);
  }

  /** Adds a value, which stays text in the place where it lands. */
  value(value: Json): void {
    this.append(this.escape(value));
  }

  /** Adds a value that the author asks to have sent untouched: as markup in XML, or empty in a path. */
  rawValue(value: Json): void {
    this.value(value);
  }

  /** What goes between the copies of a repeated piece, given the piece's own text. */
  separator(_piece: string): string {
    return ",";
  }

  /** The whole text. Throws if the values have changed what it means. */
  finish(): string {
    return this.text;
  }

  protected escape(value: Json): string {
    return this.conventions.textOf(value);
  }

  protected append(text: string): void {
    this.text += text;
    checkBuilt(this.text.length);
  }
}

/** For a language with quoted strings, in which a value is escaped one way inside quotes and another outside. */
export abstract class QuotingWriter extends Writer {
  /** The quote that is open at the end of the text, or `""`. */
  protected openQuote = "";
  protected abstract readonly quotes: string;
  protected abstract readonly hasBackslashEscapes: boolean;

  override literal(text: string): void {
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (this.openQuote === "") this.openQuote = this.quotes.includes(character) ? character : "";
      else if (character === "\\" && this.hasBackslashEscapes) at++;
      else if (character === this.openQuote) this.openQuote = "";
    }
    super.literal(text);
  }
}
