/** Reads an XML document as the JSON value that its schema describes, by the schema's `xml` keywords. */
import type { Json } from "../../core/json.ts";
import { stringValue, type XmlNode } from "../../query/xml/node.ts";
import { parseXml } from "../../query/xml/read.ts";
import { typedBy } from "./form.ts";
import type { SpecNode } from "./node.ts";
import { alternativesOf, factsOf, partsOf } from "./schema.ts";

interface XmlForm {
  name?: string;
  /** OpenAPI 3.2's `nodeType`, which also covers the earlier `attribute` and `wrapped`. */
  nodeType: string;
}

function formOf(schema: SpecNode): XmlForm {
  const hints = partsOf(schema).map((part) => part.get("xml"));
  const text = (key: string) => hints.map((hint) => hint.text(key)).find(Boolean);
  const flag = (key: string) => hints.some((hint) => hint.flag(key));
  const isBareList = factsOf(schema).type === "array" && !flag("wrapped");
  const usual = flag("attribute") ? "attribute" : isBareList ? "none" : "element";
  return { name: text("name"), nodeType: text("nodeType") ?? usual };
}

function elementsIn(node: XmlNode): XmlNode[] {
  return node.children.filter(({ kind }) => kind === "element");
}

function objectFrom(element: XmlNode, schema: SpecNode | undefined): Json {
  const alternatives = schema ? alternativesOf(schema) : [];
  const properties = new Map(alternatives.flatMap((facts) => [...facts.properties]));
  const unclaimed = Map.groupBy(elementsIn(element), ({ local }) => local);
  const members = new Map<string, Json>();
  for (const [key, property] of properties) {
    const { name = key, nodeType } = formOf(property);
    const { items, type } = factsOf(property);
    if (nodeType === "attribute") {
      const attribute = element.attributes.find(({ local }) => local === name);
      if (attribute) members.set(key, typedBy(property, attribute.value));
    } else if (nodeType === "text" || nodeType === "cdata") {
      const text = element.children.filter(({ kind }) => kind === "text").map(({ value }) => value).join("");
      members.set(key, typedBy(property, text.trim()));
    } else if (nodeType === "none" && type === "array") {
      // The items of a list with no wrapper stand among their siblings, and an empty list leaves no trace.
      const itemName = (items && formOf(items).name) ?? key;
      const found = unclaimed.get(itemName) ?? [];
      const isRequired = alternatives.some(({ required }) => required.has(key));
      if (found.length > 0 || isRequired) members.set(key, found.map((item) => valueFrom(item, items)));
      unclaimed.delete(itemName);
    } else {
      // Writers differ on whether a referred schema's own name replaces the property's.
      const used = unclaimed.has(name) ? name : key;
      const values = unclaimed.get(used)?.map((child) => valueFrom(child, property));
      if (values) members.set(key, values.length === 1 ? values[0] : values);
      unclaimed.delete(used);
    }
  }
  const additional = alternatives.find((facts) => facts.additional)?.additional;
  for (const [name, children] of unclaimed) {
    const values = children.map((child) => valueFrom(child, additional));
    if (!properties.has(name)) members.set(name, values.length === 1 ? values[0] : values);
  }
  return Object.fromEntries(members);
}

function valueFrom(element: XmlNode, schema: SpecNode | undefined): Json {
  if (element.attributes.some(({ local, value }) => local === "nil" && value === "true")) return null;
  const alternatives = schema ? alternativesOf(schema) : [];
  const list = alternatives.find(({ type }) => type === "array");
  if (list) return elementsIn(element).map((item) => valueFrom(item, list.items));
  const isObject = alternatives.some(({ type }) => type === "object") || elementsIn(element).length > 0;
  if (isObject) return objectFrom(element, schema);
  const text = stringValue(element);
  return typedBy(schema, alternatives.some(({ type }) => type === "string") ? text : text.trim());
}

/** Throws a `Problem` if the text is not XML. The root element's name and namespaces are not compared. */
export function xmlValue(text: string, schema: SpecNode): Json {
  const [root] = elementsIn(parseXml(text));
  return valueFrom(root, schema);
}
