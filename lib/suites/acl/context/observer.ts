/** Page context as steps and agents see it: snapshots whose nodes have `@c` refs, and the elements behind those. */
import { type Json, mapStrings } from "../../../core/json.ts";
import type { Redactor } from "../../../run/redaction.ts";
import { Refused, webProblem } from "../../../transport/browser/failure.ts";
import type { Tab } from "../../../transport/browser/tab.ts";
import { CONTEXT_PROTOCOL, PageBridge } from "./bridge.ts";
import type { ContextNode, ContextSnapshot, SnapshotRequest } from "./protocol.ts";

export interface PageContext {
  present: boolean;
  protocol: string | null;
  sdk_version: string | null;
  revision: number | null;
  snapshot: Omit<ContextSnapshot, "nodes"> & { nodes: (ContextNode & { ref?: string })[] } | null;
}

export interface Inspection extends SnapshotRequest {
  /** How long a diff waits for a change. */
  waitMs: number;
}

const ABSENT: PageContext = { present: false, protocol: null, sdk_version: null, revision: null, snapshot: null };

/** What a node is to a user. Moving, scrolling and focus leave that as it was. */
function meaningOf({ tag, role, name, text, testId, state }: ContextNode): string {
  return JSON.stringify([tag, role, name, text, testId, { ...state, visible: undefined, focused: undefined }]);
}

function asReset(snapshot: ContextSnapshot, fromRevision: number): ContextSnapshot {
  const invalidated = { all: true, page: true, facts: true, ui: true, nodeIds: [], componentIds: [] };
  const protocol = "a3s.test.page-context-diff/1";
  const toRevision = snapshot.revision;
  return { ...snapshot, delta: { protocol, fromRevision, toRevision, status: "reset_required", invalidated } };
}

export class ContextObserver {
  /** The nodes of the last snapshot, by ref, and the load of the page that they are from. */
  #last?: { nodes: Map<string, ContextNode>; loadedAt: number; revision: number };
  /** For each revision that was shown, the load of the page that it was last shown for. */
  readonly #loads = new Map<number, number>();

  constructor(readonly redactor: Redactor) {}

  /** Which state of the page the last snapshot was of. */
  get lastSeen(): { loadedAt: number; revision: number } | undefined {
    return this.#last;
  }

  /** The ref that the last snapshot gave a node. */
  refOf(nodeId: string): string | undefined {
    return this.#last?.nodes.entries().find(([, { id }]) => id === nodeId)?.[0];
  }

  /** Does `read` between two looks at the bridge, so that what both give is of one revision. */
  async around<T>(tab: Tab, read: () => Promise<T>): Promise<{ value: T; context: PageContext }> {
    this.#last = undefined;
    const bridge = tab.frame === tab.main ? await PageBridge.find(tab) : undefined;
    if (!bridge) return { value: await read(), context: ABSENT };
    let before = await bridge.revision();
    for (let tries = 1;; tries++) {
      const value = await read();
      const after = await bridge.snapshot();
      // A page with a clock or a ticker never holds still. Its refs are checked one by one when they are used.
      if (after.revision === before || tries === 2) return { value, context: this.#show(bridge, after) };
      before = after.revision;
    }
  }

  async inspect(tab: Tab, { waitMs, ...request }: Inspection): Promise<PageContext> {
    const bridge = await PageBridge.require(tab);
    if (request.scope?.kind === "node" && request.scope.nodeId.startsWith("@")) {
      request.scope = { kind: "node", nodeId: this.#nodeOf(request.scope.nodeId, bridge).id };
    }
    const { sinceRevision, ...plain } = request;
    if (sinceRevision === undefined) return this.#show(bridge, await bridge.snapshot(request));
    // Revisions start again after a reload, so the bridge would compare with the wrong one.
    if ((this.#loads.get(sinceRevision) ?? bridge.loadedAt) !== bridge.loadedAt) {
      return this.#show(bridge, asReset(await bridge.snapshot({ ...plain, detail: "scoped" }), sinceRevision));
    }
    const diff = await bridge.snapshot({ ...request, ui: false });
    if (diff.revision > sinceRevision || waitMs === 0) return this.#show(bridge, diff);
    await bridge.call("waitForChange", [sinceRevision, waitMs], waitMs);
    return this.#show(bridge, await bridge.snapshot({ ...request, ui: false }));
  }

  /** Lets the driver act on the very element behind a `@c` ref, unless that has changed since it was shown. */
  async hold(tab: Tab, ref: string): Promise<void> {
    const bridge = await PageBridge.find(tab);
    const node = this.#nodeOf(ref, bridge);
    const detail = node.computedStyles ? "forensic" : "scoped";
    const now = await bridge?.snapshot({ detail, scope: { kind: "node", nodeId: node.id }, ui: false });
    const isSame = now?.nodes.some((other) => other.id === node.id && meaningOf(other) === meaningOf(node));
    const element = isSame ? await bridge?.backendNodeId(node.id) : undefined;
    if (element === undefined) throw webProblem("page_context_stale", `${ref} has changed or gone; observe again`);
    tab.main.refs = new Map(tab.main.refs).set(ref, element);
  }

  #nodeOf(ref: string, bridge: PageBridge | undefined): ContextNode {
    const node = this.#last?.nodes.get(ref);
    if (!node) {
      const reason = "is not in the last page context";
      throw new Refused({ refused: "target_invalid", reason, locator: { type: "ref", value: ref } });
    }
    if (this.#last?.loadedAt === bridge?.loadedAt) return node;
    throw webProblem("page_context_stale", `${ref} is from before the page was loaded again; observe again`);
  }

  #show(bridge: PageBridge, snapshot: ContextSnapshot): PageContext {
    const { sdkVersion, revision } = snapshot;
    const nodes = snapshot.nodes.map((node, at) => ({
      ...node,
      ref: node.locators.length > 0 ? `@c${at + 1}` : undefined,
    }));
    const withRefs = nodes.flatMap((node) => node.ref ? [[node.ref, node] as const] : []);
    this.#last = { nodes: new Map(withRefs), loadedAt: bridge.loadedAt, revision };
    this.#loads.set(revision, bridge.loadedAt);
    const shown = {
      ...snapshot,
      nodes,
      facts: this.redactor.data(snapshot.facts),
      components: snapshot.components.map((one) => ({ ...one, facts: this.redactor.data(one.facts) })),
      ui: snapshot.ui && uiWithRefs(snapshot.ui as Json, new Map(withRefs.map(([ref, { id }]) => [id, ref]))),
    };
    return { present: true, protocol: CONTEXT_PROTOCOL, sdk_version: sdkVersion, revision, snapshot: shown };
  }
}

/** A node that has no `@c` ref gets a `@u` one, which is evidence and never a target. */
function uiWithRefs(ui: Json, refs: Map<string, string>): Json {
  let others = 0;
  return mapStrings(ui, (text) => {
    if (/^n\d+$/.test(text) && !refs.has(text)) refs.set(text, `@u${++others}`);
    return refs.get(text) ?? text;
  });
}
