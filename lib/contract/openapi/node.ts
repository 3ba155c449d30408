/** A position in an API description: its value, the way to its children, and where a `$ref` leads. */
import { type Problem, problem, type Source, type Span } from "../../core/diagnostic.ts";
import { isNumber, isObject, type Json, type JsonNumber, own } from "../../core/json.ts";
import { formatPointer } from "../../query/pointer.ts";

/** Which rules a file's schemas follow. `3.1` is plain JSON Schema. */
export type Dialect = "2.0" | "3.0" | "3.1";

/** One file of a description. */
export interface SpecFile {
  readonly source: Source;
  readonly dialect: Dialect;
  /** The top of the file that the user named, from which this one was reached. */
  readonly entry: SpecNode;
  /** Where `ref`, written at `from`, leads. Throws a `Problem` when that is nowhere. */
  resolve(ref: string, from: SpecNode): SpecNode;
  /** The schemas with a `$dynamicAnchor`, by name, in the resource that holds `node`: its nearest `$id`, or the file. */
  dynamicAnchors(node: SpecNode): ReadonlyMap<string, readonly SpecNode[]>;
  /** The value at `keys` with every digit that was written, at the cost of a second parse of a JSON file. */
  exactAt(keys: readonly (string | number)[]): Json | undefined;
  spanAt(keys: readonly (string | number)[]): Span | undefined;
}

export class SpecNode {
  constructor(
    readonly file: SpecFile,
    readonly value: Json | undefined,
    readonly parent?: SpecNode,
    readonly key: string | number = "",
  ) {}

  get exists(): boolean {
    return this.value !== undefined;
  }

  /** The keys that lead here from the top of the file. */
  get keys(): (string | number)[] {
    return this.parent ? [...this.parent.keys, this.key] : [];
  }

  /** The JSON Pointer to here, such as `/paths/~1pets/get`. */
  get pointer(): string {
    return formatPointer(this.keys);
  }

  /** Costs a second parse of a JSON file, so ask only in order to report something. */
  get span(): Span | undefined {
    return this.file.spanAt(this.keys);
  }

  /** A child, which need not exist. */
  get(key: string | number): SpecNode {
    const { value } = this;
    if (Array.isArray(value)) {
      return new SpecNode(this.file, /^\d+$/.test(String(key)) ? value[Number(key)] : undefined, this, Number(key));
    }
    return new SpecNode(this.file, isObject(value) ? own(value, String(key)) : undefined, this, key);
  }

  /** A value that the file implies at this position but does not spell out. */
  holding(value: Json): SpecNode {
    return new SpecNode(this.file, value, this.parent, this.key);
  }

  entries(): [string, SpecNode][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)]) : [];
  }

  items(): SpecNode[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.get(index)) : [];
  }

  raw(key: string): Json | undefined {
    return isObject(this.value) ? own(this.value, key) : undefined;
  }

  /** A child as text. Numbers count, since `version: 1.0` is seldom quoted. */
  text(key: string): string | undefined {
    const value = this.raw(key);
    return typeof value === "string" || isNumber(value) ? String(value) : undefined;
  }

  texts(key: string): string[] {
    const { value } = this.get(key).follow();
    return Array.isArray(value) ? value.filter((item) => typeof item === "string" || isNumber(item)).map(String) : [];
  }

  /** The value, with all the digits of a number, or of a list's numbers, that a double cannot hold. */
  get exactValue(): Json | undefined {
    const { value } = this;
    const isRounded = [value].flat().some((one) => typeof one === "number" && Math.abs(one) > Number.MAX_SAFE_INTEGER);
    return isRounded ? this.file.exactAt(this.keys) ?? value : value;
  }

  number(key: string): JsonNumber | undefined {
    const value = this.get(key).exactValue;
    return isNumber(value) ? value : undefined;
  }

  flag(key: string): boolean {
    return this.raw(key) === true;
  }

  /** What this node's own `$ref` names, if it has one. */
  refTarget(key = "$ref"): SpecNode | undefined {
    const ref = this.raw(key);
    return typeof ref === "string" ? this.file.resolve(ref, this) : undefined;
  }

  /** Like {@link refTarget}, but it also follows a `$dynamicRef`, as if that were a plain `$ref`. */
  referent(): SpecNode | undefined {
    return this.refTarget() ?? this.refTarget("$dynamicRef");
  }

  /** What this node's `$ref` leads to, then what that one's leads to, and so on. */
  #referents(): SpecNode[] {
    const referents: SpecNode[] = [];
    const seen = new Set<unknown>([this.value]);
    for (let next = this.referent(); next; next = next.referent()) {
      if (seen.has(next.value)) {
        throw this.refusal("ref-cycle", `$ref "${this.text("$ref")}" only leads back to itself`);
      }
      seen.add(next.value);
      referents.push(next);
    }
    return referents;
  }

  /** The end of the chain of `$ref`s that starts here. */
  follow(): SpecNode {
    return this.#referents().at(-1) ?? this;
  }

  /** Like {@link get}, but a child that is not written here is looked for behind this node's `$ref`. */
  field(key: string): SpecNode {
    const own = this.get(key);
    if (own.exists) return own;
    return this.#referents().map((node) => node.get(key)).find((child) => child.exists) ?? own;
  }

  /** Like {@link entries}, with those behind this node's `$ref`. Of two with one key, the nearer wins. */
  fields(): [string, SpecNode][] {
    const referents = this.#referents();
    if (referents.length === 0) return this.entries();
    const all = new Map([this, ...referents].reverse().flatMap((node) => node.entries()));
    all.delete("$ref");
    return [...all];
  }

  /** An error that points at this node, or at its `$ref` if it has one. */
  refusal(code: string, message: string, advice?: string): Problem {
    const ref = this.get("$ref");
    return problem(code, message, { span: (ref.exists ? ref : this).span, advice });
  }
}
