/** Writes a structured payload as a form, as multipart, or as XML, following the operation's description. */
import type { SpecNode } from "../../../contract/openapi/node.ts";
import { problem } from "../../../core/diagnostic.ts";
import { isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { asText, formEncode } from "../../../core/text.ts";
import { escapeXml } from "../../../query/xml/write.ts";
import type { Part } from "../../../transport/multipart.ts";
import { pairsOf } from "./styles.ts";

const present = (fields: JsonObject) => Object.entries(fields).filter(([, value]) => value !== null);
const propertyOf = (schema: SpecNode | undefined, name: string) => schema?.follow().get("properties").get(name);

/** `encoding` is the media type's. A nested object goes as JSON unless it is given a style. */
export function formText(fields: JsonObject, encoding?: SpecNode): string {
  return present(fields).flatMap(([name, value]) => {
    const rule = encoding?.get(name);
    const styled = rule?.get("style").exists || rule?.get("explode").exists;
    const style = rule?.text("style") ?? "form";
    const explode = rule?.get("explode").exists ? rule.flag("explode") : style === "form";
    return pairsOf(name, isObject(value) && !styled ? asText(value) : value, { style, explode }, formEncode);
  }).join("&");
}

/** A list gives one part for each item, an object goes as JSON, and a binary property as a file. */
export function partsOf(fields: JsonObject, schema?: SpecNode, encoding?: SpecNode): Part[] {
  return present(fields).flatMap(([name, value]) => {
    const property = propertyOf(schema, name)?.follow();
    const item = Array.isArray(value) ? property?.get("items").follow() : property;
    const isFile = item?.text("format") === "binary" || item?.text("type") === "file" ||
      item?.get("contentMediaType").exists;
    return (Array.isArray(value) ? value : [value]).map((each) => {
      const contentType = encoding?.get(name).text("contentType")?.split(",")[0] ??
        (isObject(each) ? "application/json" : isFile ? "application/octet-stream" : undefined);
      return { name, content: asText(each), contentType, filename: isFile ? name : undefined };
    });
  });
}

function xmlName(key: string, schema?: SpecNode): string {
  const xml = schema?.follow().get("xml");
  const name = (xml?.text("prefix") ? `${xml.text("prefix")}:` : "") + (xml?.text("name") ?? key);
  if (/^[\p{L}_][\p{L}\p{N}_.:-]*$/u.test(name)) return name;
  throw problem("invalid-request-body", `"${name}" cannot be the name of an XML element or attribute`);
}

function element(key: string, value: Json, schema?: SpecNode): string {
  const name = xmlName(key, schema);
  const xml = schema?.follow().get("xml");
  if (Array.isArray(value)) {
    const items = value.map((item) => element(key, item, schema?.follow().get("items"))).join("");
    return xml?.flag("wrapped") ? `<${name}>${items}</${name}>` : items;
  }
  const uri = xml?.text("namespace");
  const prefix = xml?.text("prefix");
  let attributes = uri ? ` xmlns${prefix ? `:${prefix}` : ""}="${escapeXml(uri)}"` : "";
  let content = isObject(value) ? "" : escapeXml(asText(value));
  for (const [child, item] of isObject(value) ? present(value) : []) {
    const property = propertyOf(schema, child);
    if (!property?.follow().get("xml").flag("attribute")) content += element(child, item, property);
    else attributes += ` ${xmlName(child, property)}="${escapeXml(asText(item))}"`;
  }
  return `<${name}${attributes}>${content}</${name}>`;
}

/** The root is named by the schema, else by the payload's only key. */
export function xmlText(fields: JsonObject, schema?: SpecNode): string {
  const name = schema?.follow().get("xml").text("name") ?? schema?.text("$ref")?.split("/").at(-1);
  const [first, ...others] = Object.keys(fields);
  const wrapped = first !== undefined && others.length === 0 && (name === undefined || name === first);
  if (wrapped) return element(first, fields[first], name ? schema : propertyOf(schema, first));
  if (name) return element(name, fields, schema);
  throw problem("invalid-request-body", "an XML payload needs one key as its root element, or a schema that names one");
}
