/** What a person has pointed at, in a form that outlasts a reload. */
import type { Draft, Finding, Marked } from "../../../context/findings.ts";
import type { ContextNode, Rect } from "../../../context/protocol.ts";
import { boxOf, dom, elementOf, idOf, isMeaningful, locate, sharedArea, walk } from "../elements.ts";
import { Describer } from "../nodes.ts";
import type { Suggestion } from "../suggestions.ts";

const MOST_IN_AN_AREA = 50;
const LONGEST_NAME = 60;

export interface Mark extends Omit<Marked, "nodeIds"> {
  nodes: ContextNode[];
  url: string;
  markedAt: number;
}

/** A finding that is not sent yet. */
export interface Note extends Omit<Draft, "target"> {
  mark: Mark;
}

export function describe(element: Element): ContextNode {
  return new Describer({ isForensic: false, longestText: LONGEST_NAME }).describe(element);
}

export function markOf(kind: Mark["kind"], elements: readonly Element[], more: Partial<Mark> = {}): Mark {
  return { kind, nodes: elements.map(describe), url: location.href, markedAt: Date.now(), ...more };
}

/** It is about the elements that lie mostly inside it. */
export function areaMark(region: Rect): Mark {
  const inside = walk().filter((element) => {
    const box = boxOf(element);
    return isMeaningful(element) && sharedArea(box, region) > box.width * box.height / 2;
  });
  return markOf("region", inside.slice(0, MOST_IN_AN_AREA), { region, regionScroll: { x: scrollX, y: scrollY } });
}

export function suggestedMark({ nodeId, region }: Suggestion): Mark {
  const element = nodeId === undefined ? null : elementOf(nodeId);
  if (element) return markOf("node", [element]);
  const { x = 0, y = 0, width = 1, height = 1 } = region ?? {};
  return areaMark({ x: x * innerWidth, y: y * innerHeight, width: width * innerWidth, height: height * innerHeight });
}

export function markIn({ target, context, url, submittedAt }: Finding): Mark {
  return { ...target, nodes: context.nodes, url, markedAt: Date.parse(submittedAt) };
}

function elementsOf({ nodes, url, markedAt }: Mark): Element[] {
  if (url !== location.href) return [];
  return nodes.flatMap((node) => locate(node, markedAt >= performance.timeOrigin) ?? []);
}

/** Where it lies in the viewport now. It has no box on another page. */
export function boxesOf(mark: Mark): Rect[] {
  const { region, regionScroll = { x: 0, y: 0 } } = mark;
  if (!region) return elementsOf(mark).filter(dom.isRendered).map(boxOf);
  if (mark.url !== location.href) return [];
  return [{ ...region, x: region.x + regionScroll.x - scrollX, y: region.y + regionScroll.y - scrollY }];
}

export function reveal(mark: Mark): void {
  if (mark.url !== location.href) return location.assign(mark.url);
  const [box] = boxesOf(mark);
  if (mark.region) scrollBy(0, box.y + box.height / 2 - innerHeight / 2);
  else elementsOf(mark).at(0)?.scrollIntoView({ block: "center" });
}

/** Gives nothing if what was marked is no longer in the page. */
export function draftOf({ mark, ...words }: Note): Draft | undefined {
  const { kind, selectedText, region, regionScroll } = mark;
  const elements = elementsOf(mark);
  if (mark.url !== location.href || (!region && elements.length < mark.nodes.length)) return undefined;
  return { ...words, target: { kind, nodeIds: elements.map(idOf), selectedText, region, regionScroll } };
}

/** Such as `button “Pay now”`. */
export function nodeName({ role, tag, name, text }: ContextNode): string {
  const words = (name ?? text)?.slice(0, LONGEST_NAME);
  return words ? `${role ?? tag} “${words}”` : role ?? tag;
}

export function markName({ kind, nodes, region, selectedText }: Mark): string {
  if (region) return `area ${Math.round(region.width)} × ${Math.round(region.height)}`;
  if (kind === "text") return `text “${selectedText?.slice(0, LONGEST_NAME)}”`;
  return nodes.length === 1 ? nodeName(nodes[0]) : `${nodes.length} elements`;
}
