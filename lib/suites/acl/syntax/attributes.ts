/** Typed, strict reading of one block. Its errors have A3S Test's codes and paths, and the place in the file. */
import { positionOf, type Problem, problem, type Span } from "../../../core/diagnostic.ts";
import { displayPath } from "../../../core/path.ts";
import { suggestion } from "../../../core/suggest.ts";
import type { Block, Value } from "./parse.ts";

/** The middle of an error's code: `spec` for suites and settings, and `contract` for contracts. */
export type Family = "spec" | "contract";

/** Reads `<code> at <path>: <message>`. */
export function specProblem(
  code: string,
  path: string,
  message: string,
  span?: Span,
  advice?: string,
  family: Family = "spec",
): Problem {
  return problem(`test.${family}.${code}`, `test.${family}.${code} at ${path}: ${message}`, { span, advice });
}

export class Attributes {
  readonly #asked = new Set<string>();

  constructor(readonly block: Block, readonly path: string, readonly family: Family = "spec") {}

  /** Throws an error about an attribute, or with no key about the block. */
  refuse(code: string, key: string | undefined, message: string, advice?: string): never {
    const span = (key && this.block.attributes.get(key)?.value) || this.block;
    throw specProblem(code, key ? `${this.path}.${key}` : this.path, message, span, advice, this.family);
  }

  /** For a value that may be a credential: the error gives the number of its line, and does not quote it. */
  refuseUnquoted(code: string, key: string, message: string): never {
    const { file, line } = positionOf(this.value(key));
    const place = `${this.path}.${key} (${displayPath(file)}:${line})`;
    const advice = "keep a credential in an environment variable, and name that in authorization_env";
    throw specProblem(code, place, message, undefined, advice, this.family);
  }

  has(key: string): boolean {
    this.#asked.add(key);
    return this.block.attributes.has(key);
  }

  value(key: string): Value {
    this.#asked.add(key);
    const attribute = this.block.attributes.get(key);
    if (attribute) return attribute.value;
    const misspelt = this.#unread().find((other) => suggestion(other, [key]));
    if (misspelt) this.#unknown(misspelt);
    return this.refuse("attribute_required", key, `${this.block.name} needs "${key}"`);
  }

  /** `fallback` makes an attribute optional, here and below. */
  text(key: string, fallback?: string): string {
    const value = this.#scalar(key, fallback);
    return typeof value === "string" ? value : this.refuse("type", key, `${key} must be a string`);
  }

  /** A text that is not blank. */
  filledText(key: string): string {
    const text = this.text(key);
    return text.trim() ? text : this.refuse("text_empty", key, `${key} must not be empty`);
  }

  optionalText(key: string): string | undefined {
    return this.has(key) ? this.text(key) : undefined;
  }

  boolean(key: string, fallback?: boolean): boolean {
    const value = this.#scalar(key, fallback);
    return typeof value === "boolean" ? value : this.refuse("type", key, `${key} must be true or false`);
  }

  integer(key: string, least: number, most: number, fallback?: number): number {
    const value = this.#scalar(key, fallback);
    if (typeof value !== "number") this.refuse("type", key, `${key} must be a number`);
    if (Number.isInteger(value) && value >= least && value <= most) return value + 0;
    const range = most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`;
    return this.refuse("number_range", key, `${key} must be a whole number ${range}`);
  }

  texts(key: string, least: 0 | 1 = 0): string[] {
    const list = this.value(key);
    const wrong = (): never => this.refuse("type", key, `${key} must be a list of strings`);
    if (list.kind !== "list") return wrong();
    if (list.items.length < least) this.refuse("list_empty", key, `${key} must not be empty`);
    return list.items.map((item) => item.kind === "scalar" && typeof item.value === "string" ? item.value : wrong());
  }

  /** `noun` names the error: `<noun>_unknown`. */
  choice<T extends string>(key: string, words: readonly T[], noun: string, word: string = this.text(key)): T {
    if (words.includes(word as T)) return word as T;
    const message = `unknown ${noun.replace("_", " ")} "${word}"${suggestion(word, words, "valid")}`;
    return this.refuse(`${noun}_unknown`, key, message);
  }

  /** The one attribute among `keys` that is set. */
  condition<T extends string>(keys: readonly T[]): T {
    const found = keys.filter((key) => this.has(key));
    if (found.length === 1) return found[0];
    if (found.length > 1) this.refuse("condition_ambiguous", undefined, `give one of ${found.join(", ")}, not several`);
    const misspelt = this.#unread().find((other) => suggestion(other, keys));
    if (misspelt) this.#unknown(misspelt);
    return this.refuse("condition_required", undefined, `${this.block.name} needs one of ${keys.join(", ")}`);
  }

  /** Refuses whatever was never asked for. Those among `misplaced` exist, but not in this form of the block. */
  finish(misplaced: readonly string[] = []): void {
    const [key] = this.#unread();
    if (key === undefined) return;
    if (misplaced.includes(key)) this.refuse("attribute_unexpected", key, `"${key}" does not go with the rest here`);
    this.#unknown(key);
  }

  #scalar(key: string, fallback: unknown): unknown {
    if (fallback !== undefined && !this.has(key)) return fallback;
    const value = this.value(key);
    return value.kind === "scalar" ? value.value : undefined;
  }

  #unread(): string[] {
    return [...this.block.attributes.keys()].filter((key) => !this.#asked.has(key));
  }

  #unknown(key: string): never {
    const message = `unknown attribute "${key}" in ${this.block.name}${suggestion(key, this.#asked, "valid")}`;
    const span = this.block.attributes.get(key)?.key;
    throw specProblem("attribute_unknown", `${this.path}.${key}`, message, span, undefined, this.family);
  }
}
