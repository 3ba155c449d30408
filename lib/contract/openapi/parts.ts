/** The parts of an operation: parameters, bodies and responses, as OpenAPI 3 has them. */
import type { Json } from "../../core/json.ts";
import type { SpecNode } from "./node.ts";

/** How a list or an object is written as text. */
export interface Style {
  /** OpenAPI 3's `style`, defaults applied. Swagger's `tsv` reads as `tabDelimited`. */
  style: string;
  explode: boolean;
}

/** `querystring` is the whole query, as one value. */
export const LOCATIONS = ["path", "query", "querystring", "header", "cookie"] as const;

/** A request's parameter, or a response's header. */
export interface Parameter extends Style {
  name: string;
  in: typeof LOCATIONS[number];
  required: boolean;
  description?: string;
  schema: SpecNode;
  allowReserved: boolean;
  allowEmptyValue: boolean;
  /** Set when the value is sent serialised, as with `content: {application/json: …}`. */
  mediaType?: string;
  /** The whole entry of that media type. */
  media?: Media;
  example?: Json;
}

/** How one field of a form or multipart body is written. */
export interface Encoding {
  /** Absent unless the description gives one. */
  styled?: Style;
  contentType?: string;
}

export interface Media {
  /** As declared, so perhaps a range such as `image/*`. */
  type: string;
  /** `schema.exists` is false when none is declared. */
  schema: SpecNode;
  /** For each item of a sequence, such as JSON Lines or an event stream. */
  itemSchema?: SpecNode;
  /** By field name. */
  encoding: ReadonlyMap<string, Encoding>;
  example?: Json;
}

export interface RequestBody {
  required: boolean;
  content: Media[];
}

export interface DeclaredResponse {
  /** `200`, `2XX` or `default`. */
  status: string;
  description?: string;
  content: Media[];
  headers: Parameter[];
  /** For its `links`. */
  node: SpecNode;
}

function exampleAt(node: SpecNode): Json | undefined {
  const given = node.raw("example") ?? node.raw("x-example");
  if (given !== undefined) return given;
  const named = node.get("examples").fields().at(0)?.[1].follow();
  return named?.raw("dataValue") ?? named?.raw("value");
}

function styleAt(node: SpecNode, usual: string): Style {
  const style = node.text("style") ?? usual;
  const explode = node.get("explode").exists ? node.flag("explode") : style === "form" || style === "cookie";
  return { style, explode };
}

function encodingAt(node: SpecNode): Encoding {
  const isStyled = ["style", "explode", "allowReserved"].some((key) => node.get(key).exists);
  return isStyled ? { styled: styleAt(node, "form") } : { contentType: node.text("contentType") };
}

/** The media types under a node's `content`. */
export function contentAt(node: SpecNode): Media[] {
  return node.get("content").fields().map(([type, written]) => {
    const media = written.follow();
    const itemSchema = media.get("itemSchema");
    return {
      type,
      schema: media.get("schema"),
      itemSchema: itemSchema.exists ? itemSchema : undefined,
      encoding: new Map(media.get("encoding").fields().map(([name, one]) => [name, encodingAt(one.follow())])),
      get example() {
        return exampleAt(media);
      },
    };
  });
}

const SWAGGER_STYLES = new Map([["ssv", "spaceDelimited"], ["pipes", "pipeDelimited"], ["tsv", "tabDelimited"]]);

/** Swagger 2.0 says with `collectionFormat` how a list is written. */
export function swaggerStyleAt(node: SpecNode, usual: string): Style {
  const format = node.text("collectionFormat") ?? "csv";
  const isList = node.text("type") === "array";
  return { style: SWAGGER_STYLES.get(format) ?? usual, explode: isList ? format === "multi" : usual === "form" };
}

export function parameterAt(node: SpecNode, name: string, location: Parameter["in"]): Parameter {
  const media = contentAt(node).at(0);
  const usualStyle = location === "query" || location === "cookie" ? "form" : "simple";
  const isSwagger = node.file.dialect === "2.0";
  // A Swagger parameter is its own schema.
  const schema = isSwagger && !node.get("schema").exists ? node : node.get("schema");
  return {
    name,
    in: location,
    required: location === "path" || node.flag("required"),
    description: node.text("description"),
    schema: media?.schema ?? schema,
    ...isSwagger ? swaggerStyleAt(node, usualStyle) : styleAt(node, usualStyle),
    allowReserved: node.flag("allowReserved"),
    allowEmptyValue: node.flag("allowEmptyValue"),
    mediaType: media?.type,
    media,
    get example() {
      return exampleAt(node) ?? media?.example;
    },
  };
}
