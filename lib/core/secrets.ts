/** The credentials that a run knows of, and how to hide them in text, however they were encoded. */
import { percentDecode, utf8 } from "./text.ts";

export const REDACTED = "[REDACTED]";

/** Below this length a secret is hidden only where it is a whole value, or it would eat ordinary words. */
const SHORTEST_SEARCHED = 8;

const SENSITIVE_HEADER = /^(?:authorization|proxy-authorization|x-api-key|api-key|x-auth-token|cookie|set-cookie)$/i;
const SENSITIVE_NAME =
  /passw(?:or)?d|pwd|secret|token|authorization|apikey|cookie|session|credential|privatekey|jwt|^(?:pass|bearer|auth)$/i;

export function isSensitiveHeader(name: string): boolean {
  return SENSITIVE_HEADER.test(name);
}

/** Whether a field, parameter or variable is named like one that holds a credential. */
export function isSensitiveName(name: string): boolean {
  return SENSITIVE_NAME.test(name.replace(/[-_]/g, ""));
}

/** The password in a URL's `user:password@`, decoded. */
export function passwordIn(url: string): string | undefined {
  const written = url.includes("@") ? /^\w+:\/\/[^/@:]*:([^/]+)@/.exec(url)?.[1] : undefined;
  return written && percentDecode(written);
}

const JSON_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0").replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}

/** Matches one character as itself, or as a URL, a form, JSON (nested too), HTML or XML would write it. */
function anySpelling(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  const literal = units.map((unit) => `\\u${unit.toString(16).padStart(4, "0")}`).join("");
  const bytes = [...utf8(character)];
  const code = character.codePointAt(0)!;
  const spellings = [
    '"\\/'.includes(character) ? `\\\\{0,3}${literal}` : literal,
    bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    units.map((unit) => `\\\\{1,2}u${hex(unit, 4)}`).join(""),
    `&#(?:0*${code}|[xX]0*${hex(code, 1)});`,
  ];
  if (bytes.length > 1) spellings.push(bytes.map((byte) => `\\x${byte.toString(16)}`).join(""));
  if (character === " ") spellings.push("\\+");
  if (JSON_ESCAPES[character]) spellings.push(`\\\\{1,2}${JSON_ESCAPES[character]}`);
  if (ENTITIES[character]) spellings.push(`&${ENTITIES[character]};`);
  return `(?:${spellings.join("|")})`;
}

/** The base64 characters that the secret alone decides, at each of the three offsets it can have in a longer text. */
function base64Cores(secret: string): string[] {
  return [0, 1, 2].map((offset) => {
    const bytes = utf8(" ".repeat(offset) + secret);
    const core = bytes.toBase64().slice(Math.ceil(offset * 4 / 3), Math.floor(bytes.length * 4 / 3));
    return core.replace(/[+/]/g, (c) => (c === "+" ? "(?:[+-]|%2[bB])" : "(?:\\\\?/|_|%2[fF])"));
  });
}

/** A regular expression of a whole long token could pass the engine's size limit, so its end is matched loosely. */
const LONGEST_SPELLED = 512;

function patternOf(secret: string): string {
  const spelled = [...secret.slice(0, LONGEST_SPELLED)].map(anySpelling).join("");
  if (secret.length < SHORTEST_SEARCHED) return `(?<=^|["'=])${spelled}(?=$|&|\\\\?["'](?!\\s*:))`;
  const rest = secret.length > LONGEST_SPELLED ? `[^"'&<>]*` : "";
  return [spelled, ...base64Cores(secret.slice(0, LONGEST_SPELLED))].map((start) => start + rest).join("|");
}

export class Secrets {
  #values = new Set<string>();
  #pattern?: RegExp;

  get size(): number {
    return this.#values.size;
  }

  /** Registers a configured or fetched credential. */
  add(secret: string | undefined): void {
    if (!secret?.trim() || secret === REDACTED || this.#values.has(secret)) return;
    this.#values.add(secret);
    this.#pattern = undefined;
  }

  /** Registers a value that is only likely to be a credential. A short one, such as a cookie's `fi`, is left alone. */
  suspect(value: string): void {
    if (value.length >= SHORTEST_SEARCHED) this.add(value);
  }

  /** Registers what the sensitive ones among some request headers carry. */
  addHeaders(headers: Readonly<Record<string, string>>): void {
    for (const name in headers) {
      if (!isSensitiveHeader(name)) continue;
      if (!/cookie/i.test(name)) this.suspect(headers[name].replace(/^[A-Za-z]+ +/, ""));
      else for (const pair of headers[name].split(";")) this.suspect(pair.slice(pair.indexOf("=") + 1).trim());
    }
  }

  /** Registers the password in a URL's `user:password@`, if it has one. */
  addUrl(url: string): void {
    this.add(passwordIn(url));
  }

  hide(text: string): string {
    if (this.#values.size === 0) return text;
    this.#pattern ??= new RegExp([...this.#values].sort((a, b) => b.length - a.length).map(patternOf).join("|"), "g");
    return text.replace(this.#pattern, REDACTED).replace(/(?<=:\/\/[^/@:\s]{0,200}:)[^/@\s"]+(?=@)/g, REDACTED);
  }
}
