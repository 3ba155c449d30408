/** How a page, as its kit tells of it, differs from one variant of a contract. */
import type { ContextNode, PageState } from "../context/protocol.ts";
import { type ContractElement, type Severity, STATE_ATTRIBUTES, TEXT_ATTRIBUTES, type Variant } from "./model.ts";

export interface Difference {
  rule_id: string;
  severity: Severity;
  message: string;
  expected: unknown;
  actual: unknown;
  element_id?: string;
  observed_node_id?: string;
}

/** A difference, before it is known whose it is. */
type Breach = Pick<Difference, "message" | "expected" | "actual"> & { rule: string };

const quote = JSON.stringify;

function attributesOf({ testId: test_id, componentId: component_id, role, name, description, state }: ContextNode) {
  const { visible, checked, selected, expanded, readonly, invalid, required: form_required } = state;
  const states = { visible, enabled: !state.disabled, checked, selected, expanded, readonly, invalid, form_required };
  return { test_id, component_id, role, name, description, ...states };
}

/** The attributes by which an element is looked for. The first strategy that applies is the only one tried. */
export function strategyOf(element: ContractElement) {
  if (element.test_id !== undefined) return { strategy: "test_id", keys: ["test_id"] as const };
  const keys = (["component_id", "role", "name"] as const).filter((key) => element[key] !== undefined);
  if (element.component_id !== undefined) return { strategy: "component", keys };
  return { strategy: element.name === undefined ? "role" : "role_and_name", keys };
}

export function nodesFor(element: ContractElement, nodes: readonly ContextNode[]): ContextNode[] {
  const { keys } = strategyOf(element);
  return nodes.filter((node) => {
    const attributes = attributesOf(node);
    return keys.every((key) => attributes[key] === element[key]);
  });
}

/** For an element that was found `actual` times, and not once. */
function countBreaches(element: ContractElement, actual: number): Breach[] {
  const sought = strategyOf(element).keys.map((key) => `${key} ${quote(element[key])}`).join(", ");
  const ambiguous = {
    rule: "ambiguous",
    expected: 1,
    actual,
    message: `is ambiguous: ${actual} elements have ${sought}`,
  };
  const missing = { rule: "required", expected: true, actual: false, message: `is missing: nothing has ${sought}` };
  if (actual > 1) return [ambiguous];
  return element.required ? [missing] : [];
}

function nodeBreaches(element: ContractElement, node: ContextNode, parentNode: ContextNode | undefined): Breach[] {
  const attributes = attributesOf(node);
  const breaches: Breach[] = [];
  for (const rule of [...TEXT_ATTRIBUTES, ...STATE_ATTRIBUTES]) {
    const expected = element[rule];
    const actual = attributes[rule] ?? null;
    if (expected === undefined || expected === actual) continue;
    breaches.push({
      rule,
      expected,
      actual,
      message: `should have ${rule} ${quote(expected)}, and has ${quote(actual)}`,
    });
  }
  const { parent } = element;
  if (parent !== undefined && (!parentNode || parentNode.id !== node.parentId)) {
    const message = `should be a direct child of "${parent}"`;
    breaches.push({ rule: "parent", expected: parent, actual: node.parentId ?? null, message });
  }
  return breaches;
}

export interface Search {
  element: ContractElement;
  /** How many nodes answer to it. */
  count: number;
  /** The node, if there is just one. */
  node?: ContextNode;
}

/** `parentNode` is the one that was found for the element's parent. */
export function elementDifferences({ element, count, node }: Search, parentNode?: ContextNode): Difference[] {
  const { id: element_id, severity } = element;
  const breaches = node ? nodeBreaches(element, node, parentNode) : countBreaches(element, count);
  return breaches.map(({ rule, message, expected, actual }) => ({
    rule_id: `contract.element.${rule}`,
    severity,
    message: `"${element_id}" ${message}`,
    expected,
    actual,
    element_id,
    observed_node_id: node?.id,
  }));
}

export function pageDifferences(variant: Variant, page: PageState): Difference[] {
  const { min_width: min = null, max_width: max = null } = variant;
  const { width } = page.viewport;
  const breaches: Breach[] = [];
  const isNarrow = min !== null && width < min;
  if (isNarrow || (max !== null && width > max)) {
    const message = `a viewport of ${isNarrow ? `at least ${min}` : `at most ${max}`} pixels`;
    breaches.push({ rule: "viewport_width", expected: { min, max }, actual: width, message });
  }
  for (const rule of ["theme", "language"] as const) {
    const expected = variant[rule];
    if (expected === undefined || expected === page[rule]) continue;
    breaches.push({ rule, expected, actual: page[rule], message: `the ${rule} ${quote(expected)}` });
  }
  return breaches.map(({ rule, message, expected, actual }) => ({
    rule_id: `contract.variant.${rule}`,
    severity: "important",
    message: `the variant is for ${message}, not ${quote(actual)}`,
    expected,
    actual,
  }));
}
