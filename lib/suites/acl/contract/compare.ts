/** Holds what a page's kit tells against one variant of a contract. */
import type { ContextNode, ContextSnapshot, PageState } from "../context/protocol.ts";
import { type Contract, type ContractElement, type Severity, stableId, type Variant } from "./model.ts";
import { STATE_ATTRIBUTES, TEXT_ATTRIBUTES } from "./model.ts";

interface Difference {
  rule_id: string;
  severity: Severity;
  message: string;
  expected: unknown;
  actual: unknown;
  element_id?: string;
  observed_node_id?: string;
}

export interface Report {
  contract: string;
  variant: string;
  state: string;
  outcome: "passed" | "failed" | "inconclusive";
  observation_revision: number | null;
  matches: { element_id: string; node_id: string; strategy: string }[];
  findings: (Difference & { id: string; dimension: "design_conformance"; confidence: 100 })[];
}

const quote = JSON.stringify;

function attributesOf({ testId, componentId, role, name, description, state }: ContextNode) {
  const { visible, checked, selected, expanded, readonly, invalid } = state;
  const states = { visible, enabled: !state.disabled, checked, selected, expanded, readonly, invalid };
  return {
    test_id: testId,
    component_id: componentId,
    role,
    name,
    description,
    ...states,
    form_required: state.required,
  };
}

/** The attributes by which an element is looked for. The first strategy that applies is the only one tried. */
function strategyOf({ test_id, component_id, name }: ContractElement) {
  if (test_id !== undefined) return { strategy: "test_id", keys: ["test_id"] as const };
  if (component_id !== undefined) return { strategy: "component", keys: ["component_id", "role", "name"] as const };
  return { strategy: name === undefined ? "role" : "role_and_name", keys: ["role", "name"] as const };
}

function nodesFor(element: ContractElement, nodes: readonly ContextNode[]): ContextNode[] {
  const keys = strategyOf(element).keys.filter((key) => element[key] !== undefined);
  return nodes.filter((node) => {
    const attributes = attributesOf(node);
    return keys.every((key) => attributes[key] === element[key]);
  });
}

/** `found` has the nodes for each element of the variant. */
function elementDifferences(element: ContractElement, found: Map<string, ContextNode[]>): Difference[] {
  const { id, severity, required, parent } = element;
  const nodes = found.get(id) ?? [];
  const differs = (rule: string, expected: unknown, actual: unknown, message: string): Difference => {
    const observed_node_id = nodes.length === 1 ? nodes[0].id : undefined;
    return {
      rule_id: `contract.element.${rule}`,
      severity,
      message,
      expected,
      actual,
      element_id: id,
      observed_node_id,
    };
  };
  const sought = strategyOf(element).keys.flatMap((key) => element[key] ? `${key} ${quote(element[key])}` : []).join(
    ", ",
  );
  if (nodes.length === 0) {
    return required ? [differs("required", true, false, `"${id}" is missing: nothing has ${sought}`)] : [];
  }
  if (nodes.length > 1) {
    return [differs("ambiguous", 1, nodes.length, `"${id}" is ambiguous: ${nodes.length} elements have ${sought}`)];
  }
  const [node] = nodes;
  const attributes = attributesOf(node);
  const differences = [...TEXT_ATTRIBUTES, ...STATE_ATTRIBUTES].flatMap((key) => {
    const expected = element[key];
    const actual = attributes[key] ?? null;
    if (expected === undefined || expected === actual) return [];
    return differs(key, expected, actual, `"${id}" should have ${key} ${quote(expected)}, and has ${quote(actual)}`);
  });
  const parents = parent === undefined ? undefined : found.get(parent);
  if (parents && !(parents.length === 1 && parents[0].id === node.parentId)) {
    differences.push(
      differs("parent", parent, node.parentId ?? null, `"${id}" should be a direct child of "${parent}"`),
    );
  }
  return differences;
}

function pageDifferences({ min_width, max_width, theme, language }: Variant, page: PageState): Difference[] {
  const { width } = page.viewport;
  const widths = `${min_width ?? 0} to ${max_width ?? "any"} pixels wide`;
  const checks = [
    [
      "viewport_width",
      width >= (min_width ?? 0) && width <= (max_width ?? Infinity),
      { min: min_width ?? null, max: max_width ?? null },
      width,
      widths,
    ],
    ["theme", theme === undefined || theme === page.theme, theme, page.theme, `in the theme ${quote(theme)}`],
    [
      "language",
      language === undefined || language === page.language,
      language,
      page.language,
      `in ${quote(language)}`,
    ],
  ] as const;
  return checks.filter(([, holds]) => !holds).map(([rule, , expected, actual, wanted]) => {
    const message = `the variant is for a page ${wanted}, not ${quote(actual)}`;
    return { rule_id: `contract.variant.${rule}`, severity: "important", message, expected, actual };
  });
}

function doubt(rule: string, message: string): Difference {
  return { rule_id: `contract.observation.${rule}`, severity: "blocking", message, expected: true, actual: false };
}

function byElementAndRule(a: Difference, b: Difference): number {
  const keyOf = ({ element_id = "", rule_id }: Difference): string => `${element_id} ${rule_id}`;
  return keyOf(a) < keyOf(b) ? -1 : 1;
}

/** `snapshot` is missing if the page has no kit. */
export function compare({ name }: Contract, variant: Variant, snapshot: ContextSnapshot | undefined): Report {
  function report(outcome: Report["outcome"], differences: Difference[], matches: Report["matches"] = []): Report {
    const findings = differences.sort(byElementAndRule).map((difference) => {
      const id = stableId("finding", name, variant.id, variant.state, difference.rule_id, difference.element_id ?? "");
      return { id, dimension: "design_conformance", ...difference, confidence: 100 } as const;
    });
    const observation_revision = snapshot?.revision ?? null;
    return {
      contract: name,
      variant: variant.id,
      state: variant.state,
      outcome,
      observation_revision,
      matches,
      findings,
    };
  }
  if (!snapshot) {
    return report("inconclusive", [
      doubt("page_context_required", "the page has no Test Kit; embed it, or run with --kit bridge"),
    ]);
  }
  if (snapshot.truncated) return report("inconclusive", [doubt("truncated", "the page's kit left some elements out")]);
  const found = new Map(variant.elements.map((element) => [element.id, nodesFor(element, snapshot.nodes)]));
  const matches = variant.elements.flatMap((element) => {
    const [node, ...others] = found.get(element.id) ?? [];
    return node && others.length === 0
      ? { element_id: element.id, node_id: node.id, strategy: strategyOf(element).strategy }
      : [];
  });
  const differences = [
    ...pageDifferences(variant, snapshot.page),
    ...variant.elements.flatMap((element) => elementDifferences(element, found)),
  ];
  return report(
    differences.some(({ severity }) => severity === "blocking") ? "failed" : "passed",
    differences,
    matches,
  );
}
