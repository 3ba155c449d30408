/** A request or response body. It is decoded, checked and parsed at most once, and only if something asks. */
import { type Json, withAllDigits } from "../core/json.ts";
import { utf8 } from "../core/text.ts";
import { PartFinder } from "../query/gjson/parts.ts";
import { isJsonText } from "../query/gjson/scan.ts";

const UTF8 = new TextDecoder();
/** Up to this length, parsing is a quicker check than a scan that builds nothing. */
const SMALL = 16_384;

export class Body {
  readonly #content: string | Uint8Array<ArrayBuffer>;
  #bytes?: Uint8Array<ArrayBuffer>;
  #text?: string;
  #isText?: boolean;
  #isJson?: boolean;
  #json?: Json;
  /** What `JSON.parse` made of a small body, with its numbers rounded. */
  #rounded?: Json;
  #size?: number;
  #parts?: PartFinder;

  /**
   * `size` is the size on the wire, for a body read back from an archive that kept no spacing. `charset` is
   * that of the bytes, if it is not UTF-8.
   */
  constructor(content: string | Uint8Array<ArrayBuffer>, size?: number, readonly charset?: string) {
    this.#content = content;
    this.#size = size;
  }

  /** Whether it was given as a string, and so has no bytes of its own. */
  get isMadeOfText(): boolean {
    return typeof this.#content === "string";
  }

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes ??= typeof this.#content === "string" ? utf8(this.#content) : this.#content;
  }

  /** In bytes. */
  get size(): number {
    return this.#size ??= this.bytes.length;
  }

  /** Without a byte order mark. Bytes that are not valid in the charset read as U+FFFD. */
  get text(): string {
    if (typeof this.#content === "string") return this.#content;
    return this.#text ??= (this.charset ? new TextDecoder(this.charset) : UTF8).decode(this.#content);
  }

  /** Whether the bytes are valid in the charset. */
  get isText(): boolean {
    return this.#isText ??= this.isMadeOfText || !this.text.includes("\uFFFD") || this.#decodesStrictly();
  }

  /** Whether {@link text} in UTF-8 gives back the very bytes: they have no other charset and no byte order mark. */
  get isPlainUtf8(): boolean {
    if (this.isMadeOfText) return true;
    const hasMark = this.bytes[0] === 0xef && this.bytes[1] === 0xbb && this.bytes[2] === 0xbf;
    return this.isText && !this.charset && !hasMark;
  }

  get isJson(): boolean {
    return this.#isJson ??= this.text.length > SMALL || this.text[0] !== "{" ? isJsonText(this.text) : this.#parses();
  }

  /** The parsed body, or `undefined` if it is not JSON. Callers share the value and must not change it. */
  get json(): Json | undefined {
    if (this.#json === undefined && this.isJson) {
      this.#json = withAllDigits(this.text, this.#rounded ?? JSON.parse(this.text));
    }
    return this.#json;
  }

  /** The value under some keys of a large JSON body, read without building the rest. Given nothing, use {@link json}. */
  shortcutTo(keys: readonly string[]): Json | undefined {
    if (this.text.length <= SMALL || this.#json !== undefined || keys.length === 0 || !this.isJson) return undefined;
    return (this.#parts ??= new PartFinder(this.text)).find(keys);
  }

  /** Like {@link json}, for callers that must not fail: JSON that is too deep to parse counts as text. */
  get shallowJson(): Json | undefined {
    try {
      return this.json;
    } catch {
      return undefined;
    }
  }

  /** JSON as itself, other text as a string, and anything else as base64. */
  toJSON(): Json {
    if (!this.isText) return this.bytes.toBase64();
    const json = this.shallowJson;
    return json === undefined ? this.text : json;
  }

  #decodesStrictly(): boolean {
    try {
      new TextDecoder(this.charset, { fatal: true }).decode(this.bytes);
      return true;
    } catch {
      return false;
    }
  }

  #parses(): boolean {
    try {
      this.#rounded = JSON.parse(this.text);
      return true;
    } catch {
      return false;
    }
  }
}
