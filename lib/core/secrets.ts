/** The secrets that a run knows of, and how to hide them in text, however they were encoded. */
import { escapesLetters, layersOf, rangesIn } from "./search/escapes.ts";
import { Finder, type Range, SHORTEST_FOUND } from "./search/finder.ts";
import { isReference, isSecretField, isSensitiveSetting } from "./sensitive/names.ts";
import { percentDecode, toByteString, utf8 } from "./text.ts";

export const REDACTED = "[REDACTED]";

/** Below this length a secret is hidden only where it is a whole value, or it would eat ordinary words. */
export const SHORTEST_SEARCHED = 8;
/** A whole value lies between the text's ends, quotes that are not a key's, or a form's separators. */
const BEFORE_VALUE = /["'=]/g;
const VALUE_END = /$|&|\\?["'](?!\s*:)/y;

/** From this length on, a text is first searched for anchors, as long as there are few. */
const LONG_TEXT = 65_536;
const MOST_ANCHORS = 48;

const URL_PASSWORD = /(:\/\/[^/@:\s]{0,200}:)[^/@\s"]+(?=@)/g;

/** The password in a URL's `user:password@`, decoded. */
export function passwordIn(url: string): string | undefined {
  const written = url.includes("@") ? /^\w+:\/\/[^/@:]*:([^/]+)@/.exec(url)?.[1] : undefined;
  return written && percentDecode(written);
}

/** The base64 characters that the secret alone decides, at each of the three offsets it can have in a longer text. */
function base64Forms(secret: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = utf8(" ".repeat(offset) + secret);
    const core = bytes.toBase64().slice(Math.ceil(offset * 4 / 3), Math.floor(bytes.length * 4 / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** How the secret may read in a layer of a text: as it is, as a form has it, as raw bytes, or with its own escapes read. */
function plainForms(secret: string): string[] {
  return [...layersOf(secret), secret.replaceAll(" ", "+"), toByteString(utf8(secret))];
}

/** The password in a Basic credential. */
function basicPassword(header: string): string | undefined {
  const encoded = /^Basic +((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)$/i.exec(header)?.[1];
  return encoded && /:(.*)/s.exec(new TextDecoder().decode(Uint8Array.fromBase64(encoded)))?.[1];
}

/** The longest run of letters and digits near the start of a form. Escaping leaves it as it is. */
function anchorOf(form: string): string {
  return form.slice(0, 32).split(/[^A-Za-z\d]/).reduce((longest, run) => (run.length > longest.length ? run : longest));
}

/** The ranges in order, with those that overlap made one. */
function merged(ranges: Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && range.start < last.end) last.end = Math.max(last.end, range.end);
    else result.push(range);
  }
  return result;
}

export class Secrets {
  #values = new Set<string>();
  #long?: Finder;
  #short = new Set<string>();
  #shortLengths = new Set<number>();
  #anchors = new Set<string>();
  /** In lower case. */
  #headerNames = new Set<string>();

  get size(): number {
    return this.#values.size;
  }

  /** Registers a configured or fetched credential. */
  add(secret: string | undefined): void {
    if (!secret?.trim() || secret.includes(REDACTED) || this.#values.has(secret)) return;
    this.#values.add(secret);
    const forms = plainForms(secret);
    if (secret.length >= SHORTEST_SEARCHED) {
      for (const packed of new Set([secret, encodeURIComponent(secret.toWellFormed())])) {
        forms.push(...base64Forms(packed));
      }
    }
    for (const form of new Set(forms)) {
      if (this.#anchors.size <= MOST_ANCHORS) this.#anchors.add(anchorOf(form));
      if (form.length < SHORTEST_FOUND || secret.length < SHORTEST_SEARCHED) {
        this.#short.add(form);
        this.#shortLengths.add(form.length);
      } else (this.#long ??= new Finder()).add(form);
    }
  }

  /**
   * Registers a value that is only likely to be a credential. One that is also ordinary text is left alone, such as a
   * cookie's `fi`, or the password `password`: hiding it everywhere would garble the record.
   */
  suspect(value: string): void {
    const isShort = value.length < SHORTEST_SEARCHED && !/^(?=.*\d)(?=.*[A-Za-z]).{6,}$/.test(value);
    const isFieldName = /^(?:password|(?:access|refresh|id)_token)$/i.test(value);
    if (!isShort && !isFieldName && !isReference(value)) this.add(value);
  }

  /** Says that this header carries a credential, whatever it is called. */
  addHeaderName(name: string | undefined): void {
    if (name) this.#headerNames.add(name.toLowerCase());
  }

  isCredentialHeader(name: string): boolean {
    return isSensitiveSetting(name) || (this.#headerNames.size > 0 && this.#headerNames.has(name.toLowerCase()));
  }

  /** Registers what the credential headers among these carry. */
  addHeaders(headers: Readonly<Record<string, string>> = {}): void {
    for (const name in headers) {
      if (!this.isCredentialHeader(name)) continue;
      const value = headers[name];
      if (/^(?:set-)?cookie$/i.test(name)) {
        // Attributes follow a cookie that is being set, and a comma starts the next one.
        const pairs = /^set/i.test(name) ? /(?:^|, )[^\s=;,]+=([^;,]*)/g : /(?:^|;)[^=;]*=([^;]*)/g;
        for (const [, cookie] of value.matchAll(pairs)) this.suspect(cookie.trim().replace(/^"(.*)"$/, "$1"));
      } else if (!isReference(value)) {
        this.suspect(value.replace(/^[A-Za-z]+ +/, ""));
        this.suspect(basicPassword(value) ?? "");
      }
    }
  }

  /** Registers the value of a variable or a setting, if its name says that it is a credential. */
  addSetting(name: string, value: string): void {
    this.addUrl(value);
    const isAddress = /^\w+:\/\/|^\/[a-z/]+$/.test(value);
    if (isAddress || isReference(value) || !isSensitiveSetting(name)) return;
    if (isSecretField(name, value) && !/^(?:true|false|none)$/i.test(value)) this.add(value);
    else this.suspect(value);
  }

  /** Registers the password in a URL's `user:password@`, if it has one. */
  addUrl(url: string): void {
    this.add(passwordIn(url));
  }

  /** Whether a known secret is anywhere in the text. */
  occurIn(text: string): boolean {
    return this.#mayOccurIn(text) && layersOf(text).some((layer) => this.#find(layer).length > 0);
  }

  /** The time is linear in the text, however many secrets there are. */
  hide(text: string): string {
    const ranges = !this.#mayOccurIn(text) ? [] : layersOf(text).reduceRight(
      (inner: Range[], layer) => merged([...rangesIn(layer, inner), ...this.#find(layer)]),
      [],
    );
    let hidden = "";
    let copied = 0;
    for (const { start, end } of ranges) {
      hidden += text.slice(copied, start) + REDACTED;
      copied = end;
    }
    hidden += text.slice(copied);
    return hidden.includes("@") ? hidden.replace(URL_PASSWORD, `$1${REDACTED}`) : hidden;
  }

  /** Rules out a long text by the engine's own search, which is many times quicker than reading its escapes. */
  #mayOccurIn(text: string): boolean {
    if (this.size === 0) return false;
    if (text.length < LONG_TEXT || this.#anchors.size > MOST_ANCHORS) return true;
    return this.#anchors.values().some((anchor) => text.includes(anchor)) || escapesLetters(text);
  }

  #find(text: string): Range[] {
    const found = this.#long?.find(text) ?? [];
    if (this.#short.size === 0) return found;
    const starts = [0, ...text.matchAll(BEFORE_VALUE).map(({ index }) => index + 1)];
    for (const start of starts) {
      for (const length of this.#shortLengths) {
        VALUE_END.lastIndex = start + length;
        if (VALUE_END.test(text) && this.#short.has(text.slice(start, start + length))) {
          found.push({ start, end: start + length });
        }
      }
    }
    return found;
  }
}
