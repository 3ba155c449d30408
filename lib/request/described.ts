/** Writes a structure as a form, as multipart, or as XML, following the operation's description. */
import type { SpecNode } from "../contract/openapi/node.ts";
import type { Encoding } from "../contract/openapi/parts.ts";
import { problem } from "../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { asText, formEncode } from "../core/text.ts";
import { escapeXml } from "../query/xml/write.ts";
import type { Part } from "./multipart.ts";
import { EXPLODED_FORM, pairsOf } from "./styles.ts";

/** By field name. */
type Encodings = ReadonlyMap<string, Encoding>;

/** None of these formats can carry a null. */
function presentFields(fields: JsonObject): [string, Json][] {
  return Object.entries(fields).filter(([, value]) => value !== null);
}

function propertyOf(schema: SpecNode | undefined, name: string): SpecNode | undefined {
  return schema?.follow().get("properties").get(name);
}

/** `encoding` is the media type's. A nested object goes as JSON unless it is given a style. */
export function describedForm(fields: JsonObject, encoding?: Encodings): string {
  return presentFields(fields).flatMap(([name, value]) => {
    const style = encoding?.get(name)?.styled;
    return pairsOf(name, isObject(value) && !style ? asText(value) : value, style ?? EXPLODED_FORM, formEncode);
  }).join("&");
}

function isFileSchema(schema: SpecNode | undefined): boolean {
  if (!schema) return false;
  return schema.text("format") === "binary" || schema.text("type") === "file" || schema.get("contentMediaType").exists;
}

/**
 * A list gives one part for each item, an object goes as JSON, and a binary property as a file. `bytesOf` gives the
 * bytes that a value was read from, which a file part then holds unchanged.
 */
export function describedParts(
  fields: JsonObject,
  schema?: SpecNode,
  encoding?: Encodings,
  bytesOf?: (value: Json) => Uint8Array | undefined,
): Part[] {
  return presentFields(fields).flatMap(([name, value]) => {
    const property = propertyOf(schema, name)?.follow();
    const isFileProperty = isFileSchema(property) || isFileSchema(property?.get("items").follow());
    // The description may list several types, and a range such as `image/*` is no type to send.
    const declaredType = encoding?.get(name)?.contentType?.split(",").find((type) => !type.includes("*"))
      ?.trim();
    return (Array.isArray(value) && !(isFileProperty && bytesOf?.(value)) ? value : [value]).map((item) => {
      const bytes = isFileProperty || typeof item === "string" ? bytesOf?.(item) : undefined;
      const isFile = isFileProperty || bytes !== undefined;
      const usualType = isObject(item) ? "application/json" : isFile ? "application/octet-stream" : undefined;
      return {
        name,
        content: bytes ?? asText(item),
        contentType: declaredType ?? usualType,
        filename: isFile ? name : undefined,
      };
    });
  });
}

function xmlName(key: string, schema?: SpecNode): string {
  const xml = schema?.follow().get("xml");
  const prefix = xml?.text("prefix");
  const name = (prefix ? `${prefix}:` : "") + (xml?.text("name") ?? key);
  if (/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(name)) return name;
  throw problem("unsendable", `"${name}" cannot be the name of an XML element or attribute`);
}

function element(key: string, value: Json, schema?: SpecNode): string {
  const name = xmlName(key, schema);
  const xml = schema?.follow().get("xml");
  if (Array.isArray(value)) {
    const items = value.map((item) => element(key, item, schema?.follow().get("items"))).join("");
    return xml?.flag("wrapped") || xml?.text("nodeType") === "element" ? `<${name}>${items}</${name}>` : items;
  }
  const namespace = xml?.text("namespace");
  const prefix = xml?.text("prefix");
  let attributes = namespace ? ` xmlns${prefix ? `:${prefix}` : ""}="${escapeXml(namespace)}"` : "";
  let content = isObject(value) ? "" : escapeXml(asText(value));
  for (const [child, item] of isObject(value) ? presentFields(value) : []) {
    const property = propertyOf(schema, child);
    const hints = property?.follow().get("xml");
    const nodeType = hints?.text("nodeType") ?? (hints?.flag("attribute") ? "attribute" : "element");
    if (nodeType === "attribute") attributes += ` ${xmlName(child, property)}="${escapeXml(asText(item))}"`;
    else if (nodeType === "text" || nodeType === "cdata") content += escapeXml(asText(item));
    else content += element(child, item, property);
  }
  return `<${name}${attributes}>${content}</${name}>`;
}

/** The root is named by the schema, else by the only key of `fields`. */
export function describedXml(fields: JsonObject, schema?: SpecNode): string {
  const name = schema?.follow().get("xml").text("name") ?? schema?.text("$ref")?.split("/").at(-1);
  const [first, ...others] = Object.keys(fields);
  const holdsRoot = first !== undefined && others.length === 0 && (name === undefined || name === first);
  if (holdsRoot) return element(first, fields[first], name ? schema : propertyOf(schema, first));
  if (name) return element(name, fields, schema);
  throw problem("unsendable", "an XML payload needs one key as its root element, or a schema that names one");
}
