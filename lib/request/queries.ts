/** Puts values into queries: JSONPath, XPath, CSS selectors and regular expressions. */
import type { Json } from "../core/json.ts";
import { jsonStringContent } from "./json.ts";
import { QuotingWriter, Writer } from "./writer.ts";

export class JsonPathWriter extends QuotingWriter {
  protected readonly quotes = `"'`;
  protected readonly hasBackslashEscapes = true;

  protected override escape(value: Json): string {
    const text = this.conventions.textOf(value);
    if (this.openQuote === "") return text;
    if (this.openQuote === '"') return jsonStringContent(text);
    // Between single quotes a double quote must be bare, and a single one escaped.
    return text.split('"').map(jsonStringContent).join('"').replaceAll("'", "\\'");
  }
}

/** Stands for a quote inside an XPath literal until `finish`. No XML text can hold this character. */
const QUOTE_MARK = "\0";

export class XPathWriter extends QuotingWriter {
  protected readonly quotes = `"'`;
  protected readonly hasBackslashEscapes = false;

  protected override escape(value: Json): string {
    const text = this.conventions.textOf(value);
    return this.openQuote ? text.replaceAll(this.openQuote, QUOTE_MARK) : text;
  }

  /** XPath has no escapes, so a literal that holds its own kind of quote becomes a call of `concat`. */
  override finish(): string {
    return this.text.replace(/"[^"]*"|'[^']*'/g, (literal) => {
      if (!literal.includes(QUOTE_MARK)) return literal;
      const joint = literal[0] === '"' ? `", '"', "` : `', "'", '`;
      return `concat(${literal.replaceAll(QUOTE_MARK, joint)})`;
    });
  }
}

/** Spells each ASCII character but the letters by its code, which is safe inside quotes and outside. */
function escapedByCode(text: string, spell: (hex: string) => string): string {
  return text.replace(/[^A-Za-z\x80-\uffff]/g, (sign) => spell(sign.charCodeAt(0).toString(16).padStart(2, "0")));
}

export class CssWriter extends Writer {
  protected override escape(value: Json): string {
    return escapedByCode(this.conventions.textOf(value), (hex) => `\\${hex} `);
  }
}

export class RegexWriter extends Writer {
  protected override escape(value: Json): string {
    return escapedByCode(this.conventions.textOf(value), (hex) => `\\x${hex}`);
  }
}
