/** An XML document as XPath sees it. */

export type NodeKind = "document" | "element" | "attribute" | "text" | "comment" | "instruction" | "namespace";

export interface XmlNode {
  kind: NodeKind;
  /** As written, with its prefix. Empty for nodes that have none. */
  name: string;
  local: string;
  uri: string;
  /** Empty for elements and the document; see {@link stringValue}. */
  value: string;
  parent?: XmlNode;
  children: XmlNode[];
  attributes: XmlNode[];
  /** The prefixes that an element itself declares; `""` is the default namespace. */
  declared?: Map<string, string>;
  /** Rises in document order. */
  order: number;
  /** The position among the parent's children. */
  index: number;
  /** Where the node's content is written. For `<a/>` it is the `/>`. */
  start: number;
  end: number;
}

export const XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace";

/** What a prefix means at an element. */
export function namespaceOf(element: XmlNode | undefined, prefix: string): string | undefined {
  for (; element; element = element.parent) {
    const uri = element.declared?.get(prefix);
    if (uri !== undefined) return uri;
  }
  return prefix === "xml" ? XML_NAMESPACE : undefined;
}

/** Appends a node's descendants to `found`, in document order. */
export function descendants(node: XmlNode, found: XmlNode[] = []): XmlNode[] {
  for (const child of node.children) {
    found.push(child);
    descendants(child, found);
  }
  return found;
}

/** A node's own value, or all the text inside an element. */
export function stringValue(node: XmlNode): string {
  if (node.kind !== "element" && node.kind !== "document") return node.value;
  let text = "";
  for (const child of node.children) if (child.kind === "text" || child.kind === "element") text += stringValue(child);
  return text;
}
