/** The report on a page that was held to one variant of a contract. */
import { compareText } from "../../../core/text.ts";
import type { ContextSnapshot } from "../context/protocol.ts";
import {
  type Difference,
  elementDifferences,
  nodesFor,
  pageDifferences,
  type Search,
  strategyOf,
} from "./differences.ts";
import { type Contract, stableId, type Variant } from "./model.ts";

export interface Report {
  contract: string;
  variant: string;
  state: string;
  outcome: "passed" | "failed" | "inconclusive";
  observation_revision: number | null;
  matches: { element_id: string; node_id: string; strategy: string }[];
  findings: (Difference & { id: string; dimension: "design_conformance"; confidence: 100 })[];
}

type Judgement = Pick<Report, "outcome" | "matches"> & { differences: Difference[] };

function inconclusive(rule: string, message: string): Judgement {
  const rule_id = `contract.observation.${rule}`;
  const doubt: Difference = { rule_id, severity: "blocking", message, expected: true, actual: false };
  return { outcome: "inconclusive", matches: [], differences: [doubt] };
}

function judge(variant: Variant, snapshot: ContextSnapshot | undefined): Judgement {
  if (!snapshot) {
    return inconclusive("page_context_required", "the page has no Test Kit; embed it, or run with --kit bridge");
  }
  if (snapshot.truncated) return inconclusive("truncated", "the page's kit left some elements out");
  const searches = variant.elements.map((element): Search => {
    const nodes = nodesFor(element, snapshot.nodes);
    return { element, count: nodes.length, node: nodes.length === 1 ? nodes[0] : undefined };
  });
  const nodeOf = new Map<string | undefined, Search["node"]>(searches.map(({ element, node }) => [element.id, node]));
  const differences = [
    ...pageDifferences(variant, snapshot.page),
    ...searches.flatMap((search) => elementDifferences(search, nodeOf.get(search.element.parent))),
  ];
  const matches = searches.flatMap(({ element, node }) => {
    return node ? { element_id: element.id, node_id: node.id, strategy: strategyOf(element).strategy } : [];
  });
  const isBlocked = differences.some(({ severity }) => severity === "blocking");
  return { outcome: isBlocked ? "failed" : "passed", matches, differences };
}

function byElementAndRule(a: Difference, b: Difference): number {
  const keyOf = ({ element_id = "", rule_id }: Difference): string => `${element_id} ${rule_id}`;
  return compareText(keyOf(a), keyOf(b));
}

/** `snapshot` is missing if the page has no kit. */
export function compare({ name }: Contract, variant: Variant, snapshot: ContextSnapshot | undefined): Report {
  const { outcome, matches, differences } = judge(variant, snapshot);
  const findings = differences.sort(byElementAndRule).map((difference) => {
    const id = stableId("finding", name, variant.id, variant.state, difference.rule_id, difference.element_id ?? "");
    return { id, dimension: "design_conformance", ...difference, confidence: 100 } as const;
  });
  const subject = { contract: name, variant: variant.id, state: variant.state };
  return { ...subject, outcome, observation_revision: snapshot?.revision ?? null, matches, findings };
}
