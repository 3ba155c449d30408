/** Location steps: the thirteen axes, name tests and predicates. */
import { KEPT } from "../budget.ts";
import { descendants, namespaceOf, XML_NAMESPACE, type XmlNode } from "../xml/node.ts";
import { asBoolean, type Context, type Evaluate } from "./values.ts";

const isChild = (node: XmlNode) => node.parent?.children[node.index] === node;
/** An attribute has a parent, but no siblings. */
const siblings = (node: XmlNode) => node.parent && isChild(node) ? node.parent.children : [];
const after = (node: XmlNode) => siblings(node).slice(node.index + 1);
const before = (node: XmlNode) => siblings(node).slice(0, node.index).reverse();
const subtree = (node: XmlNode) => descendants(node, [node]);

export function lineage(node: XmlNode | undefined): XmlNode[] {
  const found = [];
  for (; node; node = node.parent) found.push(node);
  return found;
}

function namespaces(element: XmlNode): XmlNode[] {
  if (element.kind !== "element") return [];
  const declared = lineage(element).reverse().flatMap((node) => [...node.declared ?? []]);
  const inScope = [...new Map([["xml", XML_NAMESPACE], ...declared])].filter(([, uri]) => uri !== "");
  return inScope.map(([name, value], i) => {
    const order = element.order + (i + 1) / (inScope.length + 1);
    const empty = { children: [], attributes: [], declared: undefined, uri: "" };
    return { ...element, ...empty, kind: "namespace", name, local: name, value, parent: element, order };
  });
}

/** Each axis lists its nodes nearest first, which is the order that positions count in. */
export const AXES: Record<string, (node: XmlNode) => XmlNode[]> = {
  "child": (node) => node.children,
  "attribute": (node) => node.attributes,
  "namespace": namespaces,
  "self": (node) => [node],
  "parent": (node) => node.parent ? [node.parent] : [],
  "descendant": (node) => descendants(node),
  "descendant-or-self": subtree,
  "ancestor": (node) => lineage(node.parent),
  "ancestor-or-self": lineage,
  "following-sibling": after,
  "preceding-sibling": before,
  "following": (node) =>
    [...(node.parent && !isChild(node) ? node.parent.children : []), ...lineage(node).flatMap(after)].flatMap(subtree),
  "preceding": (node) => lineage(node).flatMap(before).flatMap((sibling) => subtree(sibling).reverse()),
};

export type NodeTest = (node: XmlNode, document: XmlNode) => boolean;

/**
 * A name without a prefix matches in any namespace. A prefix means what the root element declares, and one that the
 * root does not declare matches the prefix as the document writes it.
 */
export function nameTest(axis: string, name: string): NodeTest {
  const kind = axis === "attribute" || axis === "namespace" ? axis : "element";
  const [local, prefix] = name.split(":").reverse();
  return (node, document) => {
    if (node.kind !== kind || (local !== "*" && node.local !== local)) return false;
    if (prefix === undefined) return true;
    const uri = namespaceOf(document.children.find((child) => child.kind === "element"), prefix);
    return uri === undefined ? node.name.startsWith(`${prefix}:`) : node.uri === uri;
  };
}

export function filtered(nodes: XmlNode[], predicates: Evaluate[], { document, spend }: Context): XmlNode[] {
  for (const predicate of predicates) {
    const size = nodes.length;
    spend(size);
    nodes = nodes.filter((node, index) => {
      const value = predicate({ node, position: index + 1, size, document, spend });
      return typeof value === "number" ? value === index + 1 : asBoolean(value);
    });
  }
  return nodes;
}

export function inDocumentOrder(nodes: XmlNode[]): XmlNode[] {
  return nodes.sort((a, b) => a.order - b.order).filter((node, i) => i === 0 || node.order !== nodes[i - 1].order);
}

export interface Step {
  axis: string;
  test: NodeTest;
  predicates: Evaluate[];
}

export function applyStep(nodes: XmlNode[], { axis, test, predicates }: Step, context: Context): XmlNode[] {
  return inDocumentOrder(nodes.flatMap((node) => {
    const reached = AXES[axis](node);
    const kept = filtered(reached.filter((each) => test(each, context.document)), predicates, context);
    context.spend(1 + reached.length + kept.length * KEPT);
    return kept;
  }));
}
