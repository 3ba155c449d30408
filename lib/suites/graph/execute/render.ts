/** Fills a template's text with a step's inputs, in one pass, so that a value is never read as a template. */
import { problem, type Span } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { formEncode } from "../../../core/text.ts";
import { evaluate } from "../../../expr/evaluate.ts";
import { solePlaceholder } from "../../../expr/parse.ts";
import { type Context, dataScope } from "../../../expr/scope.ts";
import { namesElement, parseTemplate } from "../../../expr/template.ts";
import type { Expression, ExpressionOf, TextParts } from "../../../expr/tree.ts";
import { kindName, valueText } from "../../../expr/values.ts";
import { type Conventions, Writer } from "../../../request/writer.ts";

/** How AAT's templates spell values. */
export const TEMPLATE_CONVENTIONS: Conventions = {
  textOf: valueText,
  encodeQuery: formEncode,
  spreadsLists: true,
  allowsJsonFragments: true,
};

/** Set, not null and not `""`. So `false`, `0` and an empty list are present. */
export function isPresent(value: Json | undefined): value is NonNullable<Json> {
  return value !== undefined && value !== null && value !== "";
}

interface Element {
  value: Json;
  index: number;
}

export interface RenderOptions {
  /** The inputs that the plan asks to have sent untouched. */
  raw?: readonly string[];
  /** Whether a field that is only this placeholder may be left out when that has no value, or is null. */
  mayOmit?(name: string, isNull: boolean): boolean;
  /** The running step, for placeholders that are expressions. */
  context?: Context;
}

/** Renders all the parts of one request, and then reports their unresolved placeholders together. */
export class Renderer {
  #unresolved = new Set<string>();
  #items = 0;

  constructor(readonly inputs: JsonObject, readonly options: RenderOptions = {}) {}

  render(parts: TextParts, writer: Writer = new Writer(TEMPLATE_CONVENTIONS)): string {
    this.#write(parts, writer, undefined);
    return writer.finish();
  }

  /** The value of a text: of its placeholder if that is the whole of it, else as text. Only blocks may leave nothing. */
  value(parts: TextParts): Json | undefined {
    const sole = solePlaceholder(parts);
    if (sole) {
      const value = this.placeholder(sole);
      if (value === undefined) this.#noteOmitted(sole, false);
      return value;
    }
    const text = this.render(parts);
    const isAllBlocks = parts.length > 0 &&
      parts.every((part) => typeof part !== "string" && part.kind === "conditional");
    return isAllBlocks && text === "" ? undefined : text;
  }

  /** The value of a header or a form field, which is left out when its one placeholder is null or empty too. */
  field(parts: TextParts): Json | undefined {
    const sole = solePlaceholder(parts);
    const value = this.value(parts);
    if (sole && value === null) this.#noteOmitted(sole, true);
    return sole && !isPresent(value) ? undefined : value;
  }

  /** A YAML value with its strings filled in. An absent value drops its key, or its place in a list. */
  json(written: Json): Json | undefined {
    if (typeof written === "string") return written.includes("{{") ? this.value(parseTemplate(written).parts) : written;
    if (Array.isArray(written)) return written.map((item) => this.json(item)).filter((item) => item !== undefined);
    if (!isObject(written)) return written;
    const entries = Object.entries(written).map(([key, item]) => [key, this.json(item)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }

  placeholder(part: Expression, element?: Element): Json | undefined {
    if (part.kind === "input" && !part.offset) return this.#lookup(part.name, element);
    const { context } = this.options;
    return evaluate(part, dataScope({ ...this.inputs, inputs: this.inputs }, context), context);
  }

  /** Throws if any placeholder so far had no value. */
  finish(span?: Span): void {
    if (this.#unresolved.size === 0) return;
    const [first] = this.#unresolved;
    const advice = namesElement(first) ? "" : ` (give it a value, or wrap it in {{?${first}}}…{{/${first}}})`;
    const message = `unresolved placeholders: ${[...this.#unresolved].join(", ")}${advice}`;
    throw problem("unresolved-placeholder", message, { span });
  }

  #isRaw(part: Expression): boolean {
    return part.kind === "input" && (this.options.raw?.includes(part.name) ?? false);
  }

  #noteOmitted(part: Expression, isNull: boolean): void {
    if (part.kind !== "input" || this.#isRaw(part)) return;
    if (this.options.mayOmit?.(part.name, isNull) === false) this.#unresolved.add(part.name);
  }

  #lookup(name: string, element: Element | undefined): Json | undefined {
    if (!element || !namesElement(name)) return own(this.inputs, name);
    if (name === "." || name === "@index") return name === "." ? element.value : element.index;
    return isObject(element.value) ? own(element.value, name.slice(1)) : undefined;
  }

  #write(parts: TextParts, writer: Writer, element: Element | undefined): void {
    for (const part of parts) {
      if (typeof part === "string") writer.literal(part);
      else if (part.kind === "iteration") this.#iterate(part, writer, element);
      else if (part.kind !== "conditional") this.#fill(part, writer, element);
      else if (part.names.some((name) => isPresent(this.#lookup(name, element)))) {
        this.#write(part.parts, writer, element);
      }
    }
  }

  #fill(part: Expression, writer: Writer, element: Element | undefined): void {
    const value = this.placeholder(part, element);
    const name = part.kind === "input" ? part.name : "an expression";
    if (value !== undefined && this.#isRaw(part)) return writer.rawValue(value);
    // Only JSON has a way to write null. Anywhere else it would be sent as empty text.
    const isUnwritable = value === null && !namesElement(name) && !writer.takesNull;
    if (value === undefined || isUnwritable) this.#unresolved.add(name);
    else writer.value(value);
  }

  #iterate({ name, parts }: ExpressionOf<"iteration">, writer: Writer, element: Element | undefined): void {
    const list = this.#lookup(name, element) ?? undefined;
    if (list === undefined) {
      this.#unresolved.add(name);
      return;
    }
    if (!Array.isArray(list)) {
      throw problem("not-a-list", `{{#${name}}} needs a list, but ${name} is a ${kindName(list)}`);
    }
    this.#items += list.length;
    if (this.#items > limit("TEMPLATE_ITEMS")) throw overLimit("TEMPLATE_ITEMS", "the request");
    const piece = parts.map((part) => (typeof part === "string" ? part : "x")).join("");
    for (const [index, value] of list.entries()) {
      if (index > 0) writer.literal(writer.separator(piece));
      this.#write(parts, writer, { value, index });
    }
  }
}
