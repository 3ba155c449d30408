/** The inputs and the request template of an OpenAPI operation. */
import {
  bodyKind,
  factsOf,
  type Media,
  type Operation,
  type Parameter,
  pathNames,
  preferredMedia,
  RESERVED_HEADERS,
  type SchemaFacts,
} from "../../contract/openapi/mod.ts";
import type { Encoding } from "../../contract/openapi/parts.ts";
import { DELIMITERS } from "../../contract/openapi/styles.ts";
import { acceptedBy } from "../../contract/resources/mod.ts";
import { isObject, own } from "../../core/json.ts";
import { commaItems, percentEncode } from "../../core/text.ts";
import { joinPieces, type Piece } from "../draft/blocks.ts";
import { freeName, type InputDraft } from "../draft/model.ts";
import { type Declared, inputFor } from "./typing.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function queryKey(name: string): string {
  return percentEncode(name).replace(/%5B|%5D/g, decodeURIComponent);
}

/** A list as one text, with its style's delimiter between the items. */
function joined(piece: Omit<Piece, "text">, style: string): string {
  const list = piece.input.includes("-") ? `inputs["${piece.input}"]` : piece.input;
  return joinPieces([{ ...piece, text: `{{${list}.join(${JSON.stringify(DELIMITERS.get(style) ?? ",")})}}` }], "");
}

export class RequestDraft {
  readonly inputs: InputDraft[] = [];
  readonly warnings: string[] = [];
  readonly template: Record<string, unknown>;
  #placed = new Map<string, InputDraft>();
  /** The template's `query`. */
  #pairs = new Map<string, string>();

  /** @param pathInputs Names to use for path parameters in place of their own. */
  constructor(private readonly operation: Operation, pathInputs: ReadonlyMap<string, { name: string }> = new Map()) {
    const route = this.#path(pathInputs);
    const query = [
      ...this.#in("query").flatMap((parameter) => this.#query(parameter)),
      ...this.#in("querystring").flatMap((parameter) => this.#wholeQuery(parameter)),
    ];
    const path = route + joinPieces(query, "&", "?");
    const headers = this.#headers();
    const media = preferredMedia(operation.body?.content ?? []);
    const carriesBody = !["GET", "HEAD"].includes(operation.method);
    if (media && !carriesBody) {
      this.warnings.push(`its body is left out, since aat cannot send one with ${operation.method}`);
    }
    const body = media && carriesBody ? this.#body(media, headers) : {};
    this.template = {
      method: operation.method,
      path,
      query: this.#pairs.size ? Object.fromEntries(this.#pairs) : undefined,
      headers: headers.size ? Object.fromEntries(headers) : undefined,
      ...body,
    };
  }

  /** The input that fills a parameter or a body property. A body sent whole has the name "". */
  inputAt(place: string, name: string): InputDraft | undefined {
    return this.#placed.get(`${place} ${name}`);
  }

  #add(place: string, name: string, declared: Declared, called = name): Omit<Piece, "text"> {
    let input = this.inputAt(place, name);
    if (!input) {
      const clashes = this.inputs.some((other) => other.name === called);
      input = inputFor(freeName(this.inputs, clashes ? `${place} ${called}` : called, place), declared);
      this.inputs.push(input);
      this.#placed.set(`${place} ${name}`, input);
    }
    return { input: input.name, optional: input.optional };
  }

  #in(place: Parameter["in"]): Parameter[] {
    return this.operation.parameters.filter((parameter) => parameter.in === place);
  }

  #path(names: ReadonlyMap<string, { name: string }>): string {
    const { path, node } = this.operation;
    const fixed = path.split(/\{[^{}]+\}/).map((text) => text.replace(/[{}?\s]/g, percentEncode));
    const filled = pathNames(path).map((name) => {
      const declared = this.#in("path").find((parameter) => parameter.name === name);
      const { schema = node.get("schema"), description, example, style } = declared ?? {};
      const { input } = this.#add(
        "path",
        name,
        { schema, description, example, required: true, neverAssume: true },
        names.get(name)?.name,
      );
      return `${style === "label" ? "." : style === "matrix" ? `;${percentEncode(name)}=` : ""}{{${input}}}`;
    });
    // A fragment only tells apart two operations on one path, and is never sent.
    return fixed.map((text, index) => text + (filled[index] ?? "")).join("").replace(/#.*/s, "").replace(
      /^(?!\/)/,
      "/",
    );
  }

  /** Puts a parameter under `query` if that can spell it. Otherwise gives the piece that goes in the path. */
  #query(parameter: Parameter): Piece[] {
    const { name, style, explode, required, mediaType } = parameter;
    const facts = factsOf(parameter.schema);
    if (facts.properties.size > 0 && !mediaType && (style === "deepObject" || explode)) {
      for (const [property, schema] of facts.properties) {
        const spelled = style === "deepObject" ? `${name}[${property}]` : property;
        const { input } = this.#add("query", spelled, { schema, required: required && facts.required.has(property) });
        this.#pairs.set(spelled, `{{${input}}}`);
      }
      return [];
    }

    const piece = this.#add("query", name, parameter);
    const { input } = piece;
    const inPath = (value: string): Piece[] => [{ ...piece, text: `${queryKey(name)}=${value}` }];
    if (mediaType) return inPath(`{{${input}}}`);
    const isJoined = facts.type === "array" && !explode;
    // A block leaves the commas between items as they are, where `query` would escape them.
    if (isJoined && style === "form") return inPath(`{{#${input}}}{{.}}{{/${input}}}`);
    if (facts.type === "object" && !(style === "form" && explode)) {
      this.warnings.push(`write the query parameter "${name}" by hand: its style, ${style}, has no template form`);
    }
    this.#pairs.set(name, isJoined ? joined(piece, style) : `{{${input}}}`);
    return [];
  }

  /** OpenAPI 3.2's `querystring`: a form whose fields are the query's pairs, or one value that is all of it. */
  #wholeQuery(parameter: Parameter): Piece[] {
    const { name, media, schema, required } = parameter;
    const facts = factsOf(schema);
    if (bodyKind(media?.type ?? "") !== "form" || facts.properties.size === 0) {
      const piece = this.#add("querystring", name, parameter);
      return [{ ...piece, text: `{{${piece.input}}}` }];
    }
    return [...facts.properties].flatMap(([property, fieldSchema]) =>
      this.#query({
        ...parameter,
        ...media?.encoding.get(property)?.styled ?? { style: "form", explode: true },
        name: property,
        schema: fieldSchema,
        required: required && facts.required.has(property),
        description: undefined,
        example: undefined,
        mediaType: undefined,
      })
    );
  }

  #headers(): Map<string, string> {
    const headers = new Map<string, string>();
    const accepted = preferredMedia(this.operation.success?.content ?? [])?.type;
    if (accepted && bodyKind(accepted) === "json" && !accepted.includes("*")) headers.set("Accept", accepted);
    for (
      const header of this.#in("header").filter(({ name }) => HEADER_NAME.test(name) && !RESERVED_HEADERS.test(name))
    ) {
      headers.set(header.name, `{{${this.#add("header", header.name, header).input}}}`);
    }
    const cookies = this.#in("cookie").map((cookie) => {
      const piece = this.#add("cookie", cookie.name, cookie);
      return { ...piece, text: `${percentEncode(cookie.name)}={{${piece.input}}}` };
    });
    if (cookies.length > 0) headers.set("Cookie", joinPieces(cookies, "; "));
    return headers;
  }

  #body(media: Media, headers: Map<string, string>): Record<string, unknown> {
    const isRange = media.type.includes("*");
    const kind = /^(\*|application)\/\*$/.test(media.type) ? "json" : bodyKind(media.type);
    const { properties, required } = acceptedBy(this.operation);
    const usual = kind === "json" ? "application/json" : "application/octet-stream";
    const type = isRange ? usual : media.type.replaceAll("{", "");
    if (type !== "application/json") headers.set("Content-Type", type);
    if (kind === "other" || properties.size === 0) {
      const schema = media.schema.holding(kind === "json" ? media.schema.value ?? {} : { type: "string" });
      const whole = this.#add(
        "body",
        "",
        { schema, required: this.operation.body?.required === true, example: media.example },
        "body",
      );
      const text = `{{${whole.input}}}`;
      if (kind === "json") return { json: text };
      this.warnings.push(`the input "${whole.input}" takes the whole ${media.type} body as text`);
      return { body: joinPieces([{ ...whole, text }], "") };
    }
    if (factsOf(media.schema).variants.length > 0) {
      this.warnings.push("the body has alternatives, and the template sends the first");
    }
    const sample = [media.example, factsOf(media.schema).example].find(isObject);
    const neverAssume = this.operation.method === "PATCH";
    const fields = [...properties].map(([key, schema]) => {
      const declared = { schema, required: required.has(key), example: own(sample, key), neverAssume };
      return { ...this.#add("body", key, declared), key, facts: factsOf(schema) };
    });
    if (kind === "json") return { json: Object.fromEntries(fields.map(({ key, input }) => [key, `{{${input}}}`])) };
    headers.delete("Content-Type");
    const entries = fields.map((field) => [
      field.key.replaceAll("{{", "{"),
      this.#formField(kind, field, field.facts, media.encoding.get(field.key)),
    ]);
    return { [kind]: Object.fromEntries(entries) };
  }

  #formField(
    kind: "form" | "multipart",
    field: Omit<Piece, "text">,
    facts: SchemaFacts,
    encoding: Encoding = {},
  ): unknown {
    const { input } = field;
    const { styled } = encoding;
    const isJoined = facts.type === "array" && styled?.explode === false;
    const value = isJoined ? joined(field, styled.style) : `{{${input}}}`;
    if (kind === "form") return value;
    const contentType = commaItems(encoding.contentType).find((type) => !type.includes("*") && !type.includes("{"));
    const isFile = (facts.items ? factsOf(facts.items) : facts).format === "binary";
    if (!isFile && !contentType) return value;
    return { value, filename: isFile ? `${input}.txt` : undefined, contentType };
  }
}
