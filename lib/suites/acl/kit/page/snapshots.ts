/** Snapshots of the page: by scope, in parts, and as the difference from an earlier one. */
import type { ContextSnapshot, Delta, Scope, SnapshotRequest } from "../../context/protocol.ts";
import { boxOf, elementOf, isMeaningful, sharedArea, walk } from "./elements.ts";
import { COMPONENT, componentIdOf, componentsAmong, factsOf, pageState } from "./markup.ts";
import { Describer } from "./nodes.ts";
import type { Revisions } from "./revisions.ts";

export const PROTOCOL = "a3s.test.page-context/1";
/** The version of Test Kit whose protocol this speaks. */
export const SDK_VERSION = "0.6.2";
export const CEILINGS = { nodes: 500, stringBytes: 4096, encodedBytes: 2 ** 20 };
const MOST_BASELINES = 24;

/** What a later diff compares with, each part as its JSON. */
interface Baseline {
  page: string;
  facts: string;
  nodes: Map<string, string>;
  components: Map<string, string>;
}

function inScope(scope: Scope, all: Element[]): Element[] {
  if (scope.kind === "page") return all;
  if (scope.kind === "node") {
    const element = elementOf(scope.nodeId);
    return element ? walk(element) : [];
  }
  if (scope.kind === "component") {
    const parts = all.filter((element) => element.matches(COMPONENT) && componentIdOf(element) === scope.componentId);
    return [...new Set(parts.flatMap((part) => walk(part)))];
  }
  if (scope.kind !== "region") throw new Error("the scope is not page, node, component or region");
  const region = scope.space === "document" ? { ...scope, x: scope.x - scrollX, y: scope.y - scrollY } : scope;
  return all.filter((element) => sharedArea(boxOf(element), region) > 0);
}

function baselineOf({ page, facts, nodes, components }: ContextSnapshot): Baseline {
  const byId = (items: { id: string }[]) => new Map(items.map((item) => [item.id, JSON.stringify(item)]));
  return { page: JSON.stringify(page), facts: JSON.stringify(facts), nodes: byId(nodes), components: byId(components) };
}

function changedIds(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((id) => before.get(id) !== after.get(id)).sort();
}

function difference(whole: ContextSnapshot, fromRevision: number, before: Baseline | undefined): ContextSnapshot {
  const head = { protocol: "a3s.test.page-context-diff/1", fromRevision, toRevision: whole.revision };
  if (!before) {
    const invalidated = { all: true, page: true, facts: true, ui: true, nodeIds: [], componentIds: [] };
    return { ...whole, delta: { ...head, status: "reset_required", invalidated } };
  }
  const after = baselineOf(whole);
  const nodeIds = changedIds(before.nodes, after.nodes);
  const componentIds = changedIds(before.components, after.components);
  const flags = { all: false, page: before.page !== after.page, facts: before.facts !== after.facts, ui: false };
  const delta: Delta = { ...head, status: "complete", invalidated: { ...flags, nodeIds, componentIds } };
  return {
    ...whole,
    nodes: whole.nodes.filter(({ id }) => before.nodes.get(id) !== after.nodes.get(id)),
    components: whole.components.filter(({ id }) => componentIds.includes(id)),
    removedNodeIds: nodeIds.filter((id) => !after.nodes.has(id)),
    delta,
  };
}

export class Snapshots {
  readonly #baselines = new Map<string, Baseline>();
  /** The snapshot that a cursor goes on in. */
  #paged?: { key: string; number: number; whole: ContextSnapshot };
  #taken = 0;

  constructor(readonly revisions: Revisions) {}

  take(
    { detail = "summary", scope = { kind: "page" }, sinceRevision, cursor, limits }: SnapshotRequest = {},
  ): ContextSnapshot {
    const revision = this.revisions.current;
    if ((detail === "diff") !== (sinceRevision !== undefined)) {
      throw new Error("sinceRevision goes with a diff, and only with one");
    }
    if (sinceRevision !== undefined && sinceRevision > revision) {
      throw new Error(`the page is only at revision ${revision}`);
    }
    const bound = (name: keyof typeof CEILINGS): number =>
      Math.max(1, Math.min(limits?.[name] ?? Infinity, CEILINGS[name]));
    const key = JSON.stringify([detail, scope, sinceRevision, bound("stringBytes")]);
    const [number, start = 0] = cursor?.split(".").map(Number) ?? [];
    if (cursor === undefined) {
      const whole = this.#whole(scope, detail === "forensic", bound("stringBytes"), sinceRevision);
      this.#paged = { key, number: ++this.#taken, whole };
    }
    const paged = this.#paged;
    // The parts come from one reading, so a page that never holds still can be read whole too.
    if (!paged || paged.key !== key || (cursor !== undefined && (paged.number !== number || !(start >= 0)))) {
      throw new Error("the cursor is from another request; start again without it");
    }
    let room = bound("encodedBytes");
    const nodes = paged.whole.nodes.slice(start, start + bound("nodes"))
      .filter((node, at) => (room -= JSON.stringify(node).length) >= 0 || at === 0);
    const truncated = start + nodes.length < paged.whole.nodes.length;
    return {
      ...paged.whole,
      nodes,
      truncated,
      nextCursor: truncated ? `${paged.number}.${start + nodes.length}` : null,
    };
  }

  #whole(scope: Scope, isForensic: boolean, longestText: number, sinceRevision?: number): ContextSnapshot {
    const all = walk();
    for (const { shadowRoot } of all) if (shadowRoot) this.revisions.watch(shadowRoot);
    const scoped = inScope(scope, all);
    const describer = new Describer({ isForensic, longestText });
    const listed = scoped.filter((element, at) =>
      isForensic || isMeaningful(element) || (scope.kind === "node" && at === 0)
    );
    const nodes = listed.map((element) => describer.describe(element));
    const componentIds = new Set(scope.kind === "page" ? [] : scoped.map(componentIdOf));
    const whole: ContextSnapshot = {
      protocol: PROTOCOL,
      sdkVersion: SDK_VERSION,
      revision: this.revisions.current,
      page: pageState(),
      components: componentsAmong(all).filter(({ id }) => scope.kind === "page" || componentIds.has(id)),
      nodes,
      facts: { ...factsOf(document.documentElement), ...factsOf(document.body) },
      removedNodeIds: [],
      truncated: false,
      nextCursor: null,
    };
    // A diff is never forensic, so such a snapshot is no baseline.
    if (isForensic) return whole;
    const keyAt = (revision: number): string => JSON.stringify([revision, scope, longestText]);
    const before = sinceRevision === undefined ? undefined : this.#baselines.get(keyAt(sinceRevision));
    this.#baselines.set(keyAt(whole.revision), baselineOf(whole));
    for (const key of [...this.#baselines.keys()].slice(0, -MOST_BASELINES)) this.#baselines.delete(key);
    return sinceRevision === undefined ? whole : difference(whole, sinceRevision, before);
  }
}
