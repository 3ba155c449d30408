/** A request or response body. It is decoded, checked and parsed at most once, and only if something asks. */
import { type Json, withAllDigits } from "../core/json.ts";
import { utf8 } from "../core/text.ts";
import { isJsonText } from "../query/gjson/mod.ts";

const STRICT = new TextDecoder("utf-8", { fatal: true });
/** Up to this length, parsing is a quicker check than a scan that builds nothing. */
const SMALL = 16_384;

export class Body {
  #bytes?: Uint8Array<ArrayBuffer>;
  #text?: string;
  #isText = true;
  #isJson?: boolean;
  #json?: Json;
  /** What `JSON.parse` made of a small body, with its numbers rounded. */
  #plain?: Json;
  #size?: number;

  /** `size` is the size on the wire, for a body read back from an archive, where JSON loses its spacing. */
  constructor(content: string | Uint8Array<ArrayBuffer>, size?: number) {
    this.#size = size;
    if (typeof content === "string") this.#text = content;
    else this.#bytes = content;
  }

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes ??= utf8(this.#text!);
  }

  /** In bytes. */
  get size(): number {
    return this.#size ??= this.bytes.length;
  }

  /** As UTF-8, without a byte order mark. Bytes that are not UTF-8 read as U+FFFD. */
  get text(): string {
    if (this.#text === undefined) {
      try {
        this.#text = STRICT.decode(this.#bytes);
      } catch {
        this.#isText = false;
        this.#text = new TextDecoder().decode(this.#bytes);
      }
    }
    return this.#text;
  }

  /** Whether the bytes are valid UTF-8. */
  get isText(): boolean {
    return this.text === "" || this.#isText;
  }

  get isJson(): boolean {
    if (this.#isJson !== undefined) return this.#isJson;
    if (this.text.length > SMALL || this.text[0] !== "{") return this.#isJson = isJsonText(this.text);
    try {
      this.#plain = JSON.parse(this.text);
    } catch {
      // It only starts as JSON does.
    }
    return this.#isJson = this.#plain !== undefined;
  }

  /** The parsed body, or `undefined` if it is not JSON. Callers share the value and must not change it. */
  get json(): Json | undefined {
    if (this.#json === undefined && this.isJson) {
      this.#json = withAllDigits(this.text, this.#plain ?? JSON.parse(this.text));
    }
    return this.#json;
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
    return this.isText ? (this.shallowJson === undefined ? this.text : this.json!) : this.bytes.toBase64();
  }
}
