/** Fills template text with a step's inputs, in one pass, so that a value is never read as a template. */
import { problem, type Span } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject, own } from "../../../core/json.ts";
import { limit, overLimit } from "../../../core/limits.ts";
import { formEncode } from "../../../core/text.ts";
import { type Conventions, Writer } from "../../../request/mod.ts";
import { type Pattern, solePlaceholder } from "./pattern.ts";
import { kindName, valueText } from "./values.ts";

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

/** Renders all the parts of one request, and then reports their unresolved placeholders together. */
export class Renderer {
  #unresolved = new Set<string>();
  #items = 0;

  /** `raw` names the inputs that the plan asks to have sent untouched. */
  constructor(readonly inputs: JsonObject, readonly raw: readonly string[] = []) {}

  render(pattern: Pattern, writer: Writer = new Writer(TEMPLATE_CONVENTIONS)): string {
    this.#write(pattern, writer, undefined);
    return writer.finish();
  }

  /**
   * The value of a header or form field: the input itself when the text is one placeholder. It is `undefined`, and the
   * field is left out, when that input has no value or when the text is only conditionals that render to nothing.
   */
  field(pattern: Pattern): Json | undefined {
    const name = solePlaceholder(pattern);
    const value = name === undefined ? this.render(pattern) : own(this.inputs, name);
    const mayVanish = name !== undefined ||
      (pattern.length > 0 && pattern.every((piece) => typeof piece !== "string" && piece.kind === "conditional"));
    return mayVanish && !isPresent(value) ? undefined : value;
  }

  /** Throws if any placeholder so far had no value. */
  finish(span?: Span): void {
    if (this.#unresolved.size === 0) return;
    const [first] = this.#unresolved;
    const advice = /^[.@]/.test(first) ? "" : ` (give it a value, or wrap it in {{?${first}}}…{{/${first}}})`;
    throw problem("unresolved-placeholder", `unresolved placeholders: ${[...this.#unresolved].join(", ")}${advice}`, {
      span,
    });
  }

  #lookup(name: string, element: Element | undefined): Json | undefined {
    if (!element || !/^[.@]/.test(name)) return own(this.inputs, name);
    if (name === "." || name === "@index") return name === "." ? element.value : element.index;
    return isObject(element.value) ? own(element.value, name.slice(1)) : undefined;
  }

  #write(pattern: Pattern, writer: Writer, element: Element | undefined): void {
    for (const piece of pattern) {
      if (typeof piece === "string") writer.literal(piece);
      else if (piece.kind === "conditional") {
        const shown = piece.name.split("|").some((name) => isPresent(this.#lookup(name, element)));
        if (shown) this.#write(piece.body, writer, element);
      } else {
        const value = this.#lookup(piece.name, element);
        if (value === undefined) this.#unresolved.add(piece.name);
        else if (piece.kind === "placeholder" && this.raw.includes(piece.name)) writer.rawValue(value);
        else if (piece.kind === "placeholder") writer.value(value);
        else if (!Array.isArray(value)) {
          throw problem("not-a-list", `{{#${piece.name}}} needs a list, but ${piece.name} is a ${kindName(value)}`);
        } else {
          if ((this.#items += value.length) > limit("TEMPLATE_ITEMS")) throw overLimit("TEMPLATE_ITEMS", "the request");
          const body = piece.body.map((part) => (typeof part === "string" ? part : "x")).join("");
          value.forEach((item, index) => {
            if (index > 0) writer.literal(writer.separator(body));
            this.#write(piece.body, writer, { value: item, index });
          });
        }
      }
    }
  }
}
